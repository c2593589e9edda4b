package simulate

import "fwkit/internal/simulate/machine"

// The bytes of a QSFP module's memory that matter here, from the standard SFF-8436.
const (
	identifierAt      = 0
	powerControlAt    = 93
	upperIdentifierAt = 128
	powerClassAt      = 129

	qsfpPlus        = 0x0d
	lowPowerMode    = 1 << 1
	powerClassShift = 6
)

// askModulePower plugs in modules that need less and less power, until the
// firmware lets one leave its low-power mode.
func askModulePower(card *machine.Machine, port int) Watts {
	wattsOfClass := []Watts{1.5, 2, 2.5, 3.5}
	for class := len(wattsOfClass) - 1; class > 0; class-- {
		control := powerControlFor(card, port, byte(class))
		if control == 0 {
			return UnknownWatts
		}
		if control&lowPowerMode == 0 {
			return wattsOfClass[class]
		}
	}
	// The lowest class needs no more than low-power mode gives.
	return wattsOfClass[0]
}

// powerControlFor returns what the firmware writes to the power control byte of a new module, or 0.
func powerControlFor(card *machine.Machine, port int, class byte) byte {
	const maxRounds = 12
	card.PlugIn(machine.EEPROM{
		identifierAt:      qsfpPlus,
		upperIdentifierAt: qsfpPlus,
		powerClassAt:      class << powerClassShift,
	})
	var control byte
	card.Try(func() {
		for round := 0; round < maxRounds && control == 0; round++ {
			control = card.ServeModule(port)[powerControlAt]
		}
	})
	return control
}
