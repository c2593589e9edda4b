package simulate

import (
	"encoding/binary"
	"errors"
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/simulate/machine"
)

// A flag is some bits of one byte in a reply.
type flag struct {
	offset int
	mask   byte
}

func (f flag) value(reply []byte) int  { return int(reply[f.offset] & f.mask) }
func (f flag) isSet(reply []byte) bool { return f.value(reply) != 0 }

// ErrPortCount reports firmware that has neither one port nor two.
var ErrPortCount = errors.New("it reports a number of ports that no driver accepts")

// askCard asks in the order of a driver. The replies are laid out as in Linux's mlx4/fw.c.
func askCard(card *machine.Machine) (*Answer, error) {
	portCount := flag{offset: 0x37, mask: 0x0f}
	dpdp := flag{offset: 0x46, mask: 0x10}

	reply := card.Query(machine.Command{Opcode: machine.QueryDevCap})
	if err := card.Err(); err != nil {
		return nil, err
	}
	answer := &Answer{NumPorts: portCount.value(reply[:]), DPDP: dpdp.isSet(reply[:])}
	if answer.NumPorts < 1 || answer.NumPorts > machine.MaxPorts {
		return nil, fmt.Errorf("%w (%d)", ErrPortCount, answer.NumPorts)
	}
	for port := 1; port <= answer.NumPorts; port++ {
		answer.Ports = append(answer.Ports, askPort(card, port))
	}
	answer.NodeGUID, _ = askGUIDs(card, 1)
	answer.GUIDsFromMAC = madeFrom(answer.NodeGUID, answer.Ports[0].MAC)
	if answer.NumPorts == 2 {
		card.Try(func() {
			answer.AcceptsIBWithEth = startPort(card, 1, InfiniBand) && startPort(card, 2, Ethernet)
		})
	}
	var pci *PCI
	if card.Ask(machine.PCI, func() { pci = askPCI(card) }) {
		answer.PCI = pci
	}
	answer.Unknown = []Unknown{}
	for _, topic := range []machine.Topic{machine.Wiring, machine.ModulePower, machine.PCI} {
		if why := card.WhyOpen(topic); why != nil {
			answer.Unknown = append(answer.Unknown, Unknown{Topic: topic, Reason: why.Error()})
		}
	}
	return answer, card.Err()
}

func askPort(card *machine.Machine, number int) Port {
	offersInfiniBand := flag{offset: 0, mask: 0x01}
	offersEthernet := flag{offset: 0, mask: 0x02}
	suggestsEthernet := flag{offset: 0, mask: 0x08}
	defaultSense := flag{offset: 0, mask: 0x10}
	const macAt, macMask = 0x10, 1<<48 - 1

	reply := card.Query(machine.Command{Opcode: machine.QueryPort, Port: number})
	port := Port{
		Number:        number,
		InfiniBand:    offersInfiniBand.isSet(reply[:]),
		Ethernet:      offersEthernet.isSet(reply[:]),
		DefaultSense:  defaultSense.isSet(reply[:]),
		SuggestedType: InfiniBand,
		MAC:           fwimage.MAC(binary.BigEndian.Uint64(reply[macAt:]) & macMask),
		Accepts:       []Protocol{},
	}
	if suggestsEthernet.isSet(reply[:]) {
		port.SuggestedType = Ethernet
	}
	for _, protocol := range Protocols() {
		card.Try(func() {
			if startPort(card, number, protocol) {
				port.Accepts = append(port.Accepts, protocol)
			}
		})
	}
	var wirings map[Protocol]*Wiring
	if card.Ask(machine.Wiring, func() { wirings = askWirings(card, number) }) {
		port.SerDes = wirings
	}
	port.IBSpeeds = askSpeeds(card, number)
	_, port.GUID = askGUIDs(card, number)
	var watts Watts
	if card.Ask(machine.ModulePower, func() { watts = askModulePower(card, number) }) {
		port.ModuleWatts = watts
	}
	return port
}

// startPort sets a port's protocol and starts it, and reports whether the firmware agreed to both.
func startPort(card *machine.Machine, port int, protocol Protocol) bool {
	const ethernetModifier = 1
	setPort := machine.Command{Opcode: machine.SetPort, Port: port}
	if protocol == Ethernet {
		setPort.OpcodeModifier = ethernetModifier
	}
	return card.Accepts(setPort) && card.Accepts(machine.Command{Opcode: machine.InitPort, Port: port})
}

// madeFrom reports whether a GUID is the two halves of a MAC with two bytes between them.
func madeFrom(guid fwimage.GUID, mac fwimage.MAC) bool {
	const halfBits, halfMask = 24, 1<<24 - 1
	upper := uint64(guid) >> (64 - halfBits)
	lower := uint64(guid) & halfMask
	return upper<<halfBits|lower == uint64(mac)
}
