// Package simcard is a simulated ConnectX-3 for tests, with stand-ins for mstflint and
// mstconfig. They follow what the source of the real tools does; none of it was compared
// with a real card. They use neither fwimage's writer nor fwkit's rules for port types, so
// that a mistake there cannot cancel itself out.
//
// A card is a folder that holds its flash and its state. Create makes one, Card.Update
// injects faults, Card.Plug shows it in a simulated sysfs, and Card.PowerCycle boots it.
// Mstflint and Mstconfig are the programs' main functions. They read these variables:
//
//	SIMCARD_DIR             the folder of all cards; each is named after its device
//	SIMCARD_RELEASE         the release of both programs; 4.21.0 if it is not set
//	SIMCARD_CONFIG_RELEASE  another release for mstconfig alone
package simcard

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"

	"fwkit/fwimage"
)

// Step is a point at which a Fault can strike.
type Step string

// The steps of mstflint, in the order of a flash.
const (
	AtQuery      Step = "query"
	AtHardware   Step = "hardware"
	AtFirstRead  Step = "read1"
	AtSecondRead Step = "read2"
	AtBurnStart  Step = "burn-start"
	AtBurnMiddle Step = "burn-middle"
	AtMagic      Step = "magic"     // the new image is whole, except for its magic
	AtOldMagic   Step = "old-magic" // both images have their magic
	AtBurnEnd    Step = "burn-end"
	AtReadBack   Step = "read3"
)

// The steps of mstconfig. It writes settings in records, and counts them over all calls.
const (
	AtSettings         Step = "settings"
	AtFirstRecord      Step = "record1"
	AtSecondRecord     Step = "record2"
	AtReset            Step = "reset"
	AtSettingsReadBack Step = "settings-read-back" // any query after a write
)

// Fault is a way to fail.
type Fault string

// The faults.
const (
	Fail     Fault = "fail"      // reports an error and ends cleanly
	Crash    Fault = "crash"     // dies, and leaves the semaphore taken if it has it
	Hang     Fault = "hang"      // waits until a file named go appears in the card's folder
	PowerCut Fault = "power-cut" // the card no longer answers
	Flip     Fault = "flip"      // one bit is read or written wrong
	Lie      Fault = "lie"       // does not do the step, and reports success
	DiskFull Fault = "disk-full" // a read is saved in part, with no error
)

// State is all of a card except its flash.
type State struct {
	Hardware fwimage.Hardware
	// PCIDevice is the device id with which the card has booted.
	PCIDevice uint16
	// Running is the version that the card has booted, or "" in flash recovery.
	Running string
	// Locked says that the flash semaphore is taken.
	Locked         bool
	PowerOff       bool
	WriteProtected bool
	// Stored holds what mstconfig has stored, such as LINK_TYPE_P1: 1.
	Stored map[string]int
	// Sysfs and Address say where Plug has put the card.
	Sysfs, Address string
	// NoCable leaves the ports without a link at the next boot.
	NoCable bool

	// Composer is the real mstflint that composes a burnt image. With "", the stand-in does.
	Composer string
	Faults   map[Step]Fault

	Calls   [][]string
	Reads   int
	Burns   int
	Records int // written or tried by mstconfig
	// AtWriting lists what WatchDir held when the last burn began to write.
	WatchDir  string
	AtWriting []string
}

// Card is a simulated card's folder.
type Card struct{ Dir string }

// Create makes a card that holds image and has booted it. Its chip is the first that the
// image is for. With nil it is a ConnectX-3 Pro with an erased flash.
func Create(dir string, image []byte) Card {
	card := Card{dir}
	must(os.MkdirAll(dir, 0o777))
	flash := bytes.Repeat([]byte{0xff}, flashSize)
	state := State{Hardware: fwimage.Hardware{ID: proHardwareID}}
	if parsed, err := fwimage.Parse(image); err == nil {
		chunk := parsed.ChunkSize()
		for at, b := range image {
			flash[physical(at, chunk, 0)] = b
		}
		if chips := parsed.Info().Hardware; len(chips) > 0 && chips[0].Chip().Supported() {
			state.Hardware = chips[0]
		}
	}
	if path, err := exec.LookPath("mstflint"); err == nil {
		state.Composer = path
	}
	must(os.WriteFile(card.path("flash"), flash, 0o666))
	card.save(state)
	card.PowerCycle()
	return card
}

// State returns the card's state.
func (c Card) State() State {
	text, err := os.ReadFile(c.path("state.json"))
	must(err)
	var state State
	must(json.Unmarshal(text, &state))
	return state
}

// Update changes the card's state.
func (c Card) Update(change func(*State)) {
	state := c.State()
	change(&state)
	c.save(state)
}

func (c Card) save(state State) {
	text, err := json.Marshal(state)
	must(err)
	must(os.WriteFile(c.path("state.new"), text, 0o666))
	must(os.Rename(c.path("state.new"), c.path("state.json")))
}

func (c Card) path(name string) string { return filepath.Join(c.Dir, name) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}
