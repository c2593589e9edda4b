package simulate

import (
	"encoding/binary"

	"fwkit/fwimage"
	"fwkit/internal/simulate/machine"
)

// An attribute is something that a subnet manager can ask an InfiniBand port.
// The packets are laid out as in Linux's rdma/ib_smi.h.
type attribute uint16

const (
	nodeInfo         attribute = 0x0011
	portInfo         attribute = 0x0015
	extendedPortInfo attribute = 0xff90 // the vendor's own
)

// getAttribute returns an attribute's data, which is all zero if the firmware does not support it.
func getAttribute(card *machine.Machine, port int, wanted attribute) []byte {
	const (
		baseVersion, subnetClass, classVersion, methodGet = 1, 1, 1, 1

		statusAt, attributeAt, modifierAt, dataAt = 4, 16, 20, 64

		statusMask    = 0x7fff
		dataSize      = 64
		skipKeyChecks = 3
	)
	packet := machine.Mailbox{baseVersion, subnetClass, classVersion, methodGet}
	binary.BigEndian.PutUint16(packet[attributeAt:], uint16(wanted))
	if wanted != nodeInfo {
		binary.BigEndian.PutUint32(packet[modifierAt:], uint32(port))
	}
	reply := card.Query(machine.Command{Opcode: machine.MadIfc, OpcodeModifier: skipKeyChecks, Port: port, Input: packet})
	if binary.BigEndian.Uint16(reply[statusAt:])&statusMask != 0 {
		return make([]byte, dataSize)
	}
	return reply[dataAt : dataAt+dataSize]
}

func askGUIDs(card *machine.Machine, port int) (nodeGUID, portGUID fwimage.GUID) {
	const nodeGUIDAt, portGUIDAt = 12, 20
	data := getAttribute(card, port, nodeInfo)
	nodeGUID = fwimage.GUID(binary.BigEndian.Uint64(data[nodeGUIDAt:]))
	portGUID = fwimage.GUID(binary.BigEndian.Uint64(data[portGUIDAt:]))
	return nodeGUID, portGUID
}

func askSpeeds(card *machine.Machine, port int) []Speed {
	standard := getAttribute(card, port, portInfo)
	extended := getAttribute(card, port, extendedPortInfo)
	candidates := []struct {
		speed     Speed
		data      []byte
		supported flag
	}{
		{speed: SDR, data: standard, supported: flag{offset: 32, mask: 0x10}},
		{speed: DDR, data: standard, supported: flag{offset: 32, mask: 0x20}},
		{speed: QDR, data: standard, supported: flag{offset: 32, mask: 0x40}},
		{speed: FDR10, data: extended, supported: flag{offset: 7, mask: 0x01}},
		{speed: FDR, data: standard, supported: flag{offset: 62, mask: 0x01}},
	}
	speeds := []Speed{}
	for _, candidate := range candidates {
		if candidate.supported.isSet(candidate.data) {
			speeds = append(speeds, candidate.speed)
		}
	}
	return speeds
}
