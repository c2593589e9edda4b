package machine

// The gateway to the flash chip. Its bits are those that mstflint uses.
const (
	flashGateway = 0xf0400
	flashAddress = 0xf0404
	flashData    = 0xf0410
)

// Flash is what a flash chip holds beside the image. All else on it is erased.
type Flash struct {
	// Size is a power of two, at which addresses wrap round.
	Size int
	// Parts has the content by its address.
	Parts map[int][]byte
}

func (f Flash) byteAt(address int) byte {
	address %= max(f.Size, 1)
	for start, part := range f.Parts {
		if start <= address && address < start+len(part) {
			return part[address-start]
		}
	}
	return 0xff
}

// flashChip is never busy. It takes no writes, because a boot makes none.
type flashChip struct {
	Flash
	opcode  byte
	address int
}

// transferFlash carries out one command of the gateway, which moves up to 16 bytes.
func (b *bus) transferFlash(command uint32) {
	const (
		isRead, hasOpcode, hasAddress, busy = 1 << 0, 1 << 2, 1 << 3, 1 << 30

		readData    = 0x03
		addressMask = 0xffffff
	)
	chip := &b.flash
	if command&hasOpcode != 0 {
		chip.opcode = byte(command >> 16)
	}
	if command&hasAddress != 0 {
		chip.address = int(b.memory.read(flashAddress) & addressMask)
	}
	var buffer [16]byte
	switch {
	case chip.opcode == readData:
		for i := range min(1<<(command>>8&7), len(buffer)) {
			buffer[i] = chip.byteAt(chip.address)
			chip.address++
		}
		b.memory.writeBytes(flashData, buffer[:])
	case command&isRead != 0: // the status register, or the chip's name
		b.memory.write(flashData, 0)
	}
	b.memory.write(flashGateway, command&^busy)
}

// StoredSetting asks the boot code's own reader for a record of the stored settings. It returns the first
// size bytes of its data.
func (m *Machine) StoredSetting(kind uint16, port uint8, size int) (data []byte, isStored bool) {
	const kindAt, portAt, dataAt = 4, 8, 12 // within the request
	request := m.build.scratch
	data = make([]byte, size)
	m.Try(func() {
		m.bus.memory.writeBytes(request, make([]byte, dataAt+size))
		m.bus.memory.write(request+kindAt, uint32(kind))
		m.bus.memory.write(request+portAt, uint32(port)<<16)
		isStored = m.call(m.ports, m.addresses[readSetting], request) == statusOK
		m.bus.memory.readBytes(request+dataAt, data)
	})
	return data, isStored
}
