package machine

// The registers of the chip's devices. Writing to a gateway or an I2C master starts a transfer.
const (
	clockHigh    = 0xf00b8
	clockLow     = 0xf00bc
	hostGateway0 = 0x41e00
	hostGateway1 = 0x81e00
	i2cMaster0   = 0xf0180
	i2cMaster1   = 0xf01a0
)

// clock leaps ahead each time that it is read, so that the firmware's delays end soon.
type clock struct{ ticks uint64 }

func (c *clock) readLow() uint32 {
	const leap = 100_000
	c.ticks += leap
	return uint32(c.ticks)
}

func (c *clock) readHigh() uint32 { return uint32(c.ticks >> 32) }

// Mailbox is the piece of host memory that carries a command's input and then its output.
type Mailbox [256]byte

// transferMailbox copies between a gateway's buffer and the host. The mailbox
// is all the memory that this host has, so the host's address is ignored.
func (b *bus) transferMailbox(gateway, command uint32) {
	const (
		directionMask  = 3 << 29
		fromHost       = 2 << 29
		toHost         = 3 << 29
		bufferDistance = 0x200 // below the gateway
		idle           = 0
	)
	buffer := gateway - bufferDistance
	switch command & directionMask {
	case fromHost:
		b.memory.writeBytes(buffer, b.mailbox[:])
	case toHost:
		b.memory.readBytes(buffer, b.mailbox[:])
	}
	b.memory.write(gateway, idle)
}

// EEPROM is the memory of a cable or an optical module.
type EEPROM [256]byte

// module is the one device on the I2C buses that has any memory.
type module struct {
	eeprom EEPROM
	offset byte // of the next read
}

// transferI2C ends a transfer at once. Every device acknowledges.
func (b *bus) transferI2C(master, command uint32) {
	const (
		operationMask = 7 << 29
		read          = 1 << 29
		write         = 2 << 29
		hasValueMask  = 3 << 22 // without a value, a write only sets the offset
		acknowledged  = 7 << 16
		deviceMask    = 0x7f
		moduleDevice  = 0x50
	)
	dataRegister := master + wordBytes
	if command&deviceMask == moduleDevice {
		// The bytes on the wire stand in the data register from the top down.
		var data [wordBytes]byte
		switch command & operationMask {
		case read:
			data[0] = b.module.eeprom[b.module.offset]
			b.memory.writeBytes(dataRegister, data[:])
		case write:
			b.memory.readBytes(dataRegister, data[:])
			b.module.offset = data[0]
			if command&hasValueMask != 0 {
				b.module.eeprom[b.module.offset] = data[1]
			}
		}
	}
	b.memory.write(master, command&^operationMask|acknowledged)
}
