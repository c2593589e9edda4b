package machine

import "fwkit/internal/simulate/locate"

// The landmarks. The files in builds/ and standins.go explain them.
const (
	bootStart   locate.Landmark = "boot_start"
	bootStop    locate.Landmark = "boot_stop"
	pciStart    locate.Landmark = "pci_start"
	pciStop     locate.Landmark = "pci_stop"
	linksStart  locate.Landmark = "links_start"
	linksStop   locate.Landmark = "links_stop"
	portsStart  locate.Landmark = "ports_start"
	portsStop   locate.Landmark = "ports_stop"
	queuesStart locate.Landmark = "queues_start"
	queuesStop  locate.Landmark = "queues_stop"

	portsFindHandler  locate.Landmark = "ports_find_handler"
	queuesFindHandler locate.Landmark = "queues_find_handler"
	pciRequest        locate.Landmark = "pci_request"
	finishInfiniBand  locate.Landmark = "finish_infiniband"
	finishEthernet    locate.Landmark = "finish_ethernet"
	serdesOfLane      locate.Landmark = "serdes_of_lane"
	moduleTask        locate.Landmark = "module_task"
	readSetting       locate.Landmark = "read_setting"
	nextSectionGetter locate.Landmark = "next_section_getter"

	fatalError      locate.Landmark = "fatal_error"
	addToCRC        locate.Landmark = "add_to_crc"
	readFlash       locate.Landmark = "read_flash"
	loadCode        locate.Landmark = "load_code"
	unpackCode      locate.Landmark = "unpack_code"
	launchProcessor locate.Landmark = "launch_processor"
	haltProcessor   locate.Landmark = "halt_processor"
	resetI2C        locate.Landmark = "reset_i2c"
	selectModule    locate.Landmark = "select_module"
	modulePresent   locate.Landmark = "module_present"
	portsClear      locate.Landmark = "ports_clear"
	queuesClear     locate.Landmark = "queues_clear"
)

// essential lists the landmarks without which nothing runs.
var essential = []locate.Landmark{
	bootStart, bootStop, linksStart, linksStop, portsStart, portsStop, queuesStart, queuesStop,
	portsFindHandler, queuesFindHandler, nextSectionGetter, fatalError, addToCRC, readFlash, loadCode,
	launchProcessor, resetI2C, selectModule, modulePresent, portsClear, queuesClear,
}

// Topic is a kind of question that may stay open while the others are answered.
type Topic string

// The topics.
const (
	Wiring         Topic = "lane wiring"
	ModulePower    Topic = "module power"
	PCI            Topic = "PCI"
	StoredSettings Topic = "stored settings"
)

// needs lists the landmarks of a topic. A wrong guess about those in unchanged could give a wrong answer
// without a sign, so their routines must be those of the listed build.
type needs struct{ found, unchanged []locate.Landmark }

var needsOf = map[Topic]needs{
	Wiring:      {unchanged: []locate.Landmark{finishInfiniBand, finishEthernet, serdesOfLane}},
	ModulePower: {unchanged: []locate.Landmark{moduleTask, modulePresent, selectModule}},
	PCI: {
		found:     []locate.Landmark{pciStart, unpackCode, haltProcessor},
		unchanged: []locate.Landmark{pciStop, pciRequest},
	},
	StoredSettings: {unchanged: []locate.Landmark{readSetting}},
}
