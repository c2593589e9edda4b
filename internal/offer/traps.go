package offer

import (
	"fmt"
	"slices"

	"fwkit/internal/finding"
	"fwkit/internal/firmware"
)

// The kinds of trap.
const (
	VoltagePin         finding.Check = "voltage-pin"
	LaneMap            finding.Check = "lane-map"
	CagePin            finding.Check = "cage-pin"
	NoProtocol         finding.Check = "no-protocol"
	InfiniBandPolarity finding.Check = "ib-polarity"
	FDRTuning          finding.Check = "fdr-tuning"
	TooManyVFs         finding.Check = "too-many-vfs"
)

// Trap is a set of values that the firmware takes, and with which a card does not work as meant.
type Trap struct {
	Check    finding.Check
	Severity finding.Severity
	// Problem and Remedy are clauses, with no capital letter and no full stop.
	Problem, Remedy string
	// Keys are the settings that make the trap, the most telling first.
	Keys []string
	// Stored says that the trap would not be there without the stored settings.
	Stored bool

	sizes Sizes
}

func (t Trap) String() string { return t.Problem + "; " + t.Remedy }

// SuitsNoBoard reports a trap with which no circuit board can work, whatever is stored on it.
func (t Trap) SuitsNoBoard() bool { return t.Check == VoltagePin || t.Check == LaneMap }

// Traps lists the traps of a card that has a firmware, and so makes an offer. lint shows them all, and
// patch, config, doctor and the gate those that concern them.
func Traps(f *firmware.Firmware, o Offer) []Trap {
	return slices.Concat(pinTraps(f, o), laneTraps(f), portTraps(f, o), polarityTraps(f, o), tuningTraps(f, o),
		sizeTraps(f, o))
}

// NewTraps returns the traps that a card was not in before.
func NewTraps(before, after []Trap) []Trap {
	return slices.DeleteFunc(slices.Clone(after), func(t Trap) bool {
		return slices.ContainsFunc(before, func(old Trap) bool {
			return old.Check == t.Check && (old.Problem == t.Problem || (t.Check == TooManyVFs && !t.sizes.exceeds(old.sizes)))
		})
	})
}

// Find returns the first trap of a kind.
func Find(traps []Trap, check finding.Check) (Trap, bool) {
	at := slices.IndexFunc(traps, func(t Trap) bool { return t.Check == check })
	if at < 0 {
		return Trap{}, false
	}
	return traps[at], true
}

func pinTraps(f *firmware.Firmware, o Offer) []Trap {
	const cageKey, cagePin = "gpio_mapping_ncsi", 24
	var traps []Trap
	if o.Voltage.Output == No {
		traps = append(traps, Trap{
			Check: VoltagePin, Severity: finding.Error, Keys: []string{VoltagePinKey},
			Problem: fmt.Sprintf("pin %d raises the core voltage (%s), but %s does not make it an output, "+
				"so the core may run too fast for its voltage", o.Voltage.Pin, VoltagePinKey, PinModeKey),
			Remedy: "take the five GPIO words and the pin together from one board",
		})
	}
	if f.Setting(cageKey).IsOn() && isOutput(f, cagePin) == No {
		traps = append(traps, Trap{
			Check: CagePin, Severity: finding.Warning, Keys: []string{cageKey},
			Problem: fmt.Sprintf("%s selects the second cage with pin %d, which is not an output, "+
				"so that cable cannot be read", cageKey, cagePin),
			Remedy: "set that bit in " + PinModeKey,
		})
	}
	return traps
}

// laneTraps lists the faults that keep a lane map from using each SerDes once.
func laneTraps(f *firmware.Firmware) []Trap {
	const lanes = 8
	var traps []Trap
	for _, direction := range []string{"tx", "rx"} {
		users := map[uint64]string{}
		for lane := range lanes {
			key := fmt.Sprintf("%s_logic_%d_serdes", direction, lane)
			serdes, known := f.Setting(key).Number()
			switch {
			case !known:
			case users[serdes] == "":
				users[serdes] = key
			default:
				traps = append(traps, Trap{
					Check: LaneMap, Severity: finding.Error, Keys: []string{key, users[serdes]},
					Problem: fmt.Sprintf("%s and %s both use SerDes %d", users[serdes], key, serdes),
					Remedy:  "give each lane a SerDes of its own",
				})
			}
		}
	}
	return traps
}

func portTraps(f *firmware.Firmware, o Offer) []Trap {
	var traps []Trap
	own := ByRules(f)
	for i, port := range o.Ports {
		madeFor := own.Ports[min(i, len(own.Ports)-1)]
		problem := port.problem()
		if problem == "" && o.hasStoredTypes {
			problem = port.foreignProtocol(madeFor)
		}
		if problem == "" {
			continue
		}
		trap := Trap{
			Check: NoProtocol, Severity: finding.Error, Keys: []string{ClassKey, BoardKey(port.Number)},
			Problem: fmt.Sprintf("port %d would %s", port.Number, problem),
			Remedy:  fmt.Sprintf("set %s to 0x020000", ClassKey),
			Stored:  o.hasStoredTypes && !own.Any(Port.Dead),
		}
		if trap.Stored {
			trap.Remedy = "store auto as its type"
		}
		traps = append(traps, trap)
	}
	return traps
}

// problem says what a dead port would do, or returns "".
func (p Port) problem() string {
	switch {
	case !p.Dead():
		return ""
	case p.Refused:
		return "refuse to start with InfiniBand, which Ethernet firmware runs only on all ports together"
	case p.EthernetBoard == Yes:
		return "offer neither InfiniBand nor Ethernet, because its board type (HAWK3) never offers InfiniBand"
	}
	return "offer neither InfiniBand nor Ethernet"
}

// foreignProtocol says what a port would do if it has a protocol that its image lacks, or returns "".
func (p Port) foreignProtocol(madeFor Port) string {
	switch {
	case p.InfiniBand == Yes && madeFor.InfiniBand == No:
		return "offer only InfiniBand, which this firmware was not made for"
	case p.Ethernet == Yes && madeFor.Ethernet == No:
		return "offer only Ethernet, which this firmware was not made for"
	}
	return ""
}

func polarityTraps(f *firmware.Firmware, o Offer) []Trap {
	if !o.Any(Port.OffersInfiniBand) {
		return nil
	}
	var traps []Trap
	for _, side := range Sides(f) {
		infiniBandKey, ethernetKey := PolarityKeys(side)
		infiniBand := f.Setting(infiniBandKey)
		own, known := infiniBand.Number() // One that is left out is 0.
		ethernet, ethernetKnown := f.Setting(ethernetKey).Number()
		if ethernetKnown && (known || infiniBand.From == firmware.Default) && own != ethernet {
			traps = append(traps, Trap{
				Check: InfiniBandPolarity, Severity: finding.Warning, Keys: []string{infiniBandKey, ethernetKey},
				Problem: fmt.Sprintf("InfiniBand would drive the wires of side %d with another polarity than Ethernet, "+
					"and may not link", side),
				Remedy: fmt.Sprintf("set %s to the value of %s", infiniBandKey, ethernetKey),
			})
		}
	}
	return traps
}

func tuningTraps(f *firmware.Firmware, o Offer) []Trap {
	hasFDR := func(p Port) bool {
		return slices.Contains(p.InfiniBandSpeeds, fdr) || slices.Contains(p.InfiniBandSpeeds, fdr10)
	}
	if o.FDRTuning != No || !o.Any(hasFDR) {
		return nil
	}
	key, _ := f.StatesAnyOn(IsFDRKey)
	return []Trap{{
		Check: FDRTuning, Severity: finding.Warning, Keys: []string{key},
		Problem: "FDR or FDR10 is on, but aba_index0 to aba_index3 pick no tuning for it, so a port may not link",
		Remedy:  "leave those speeds off, or set the board's tuning too",
	}}
}

func sizeTraps(f *firmware.Firmware, o Offer) []Trap {
	const mostOfChip = 126
	if o.Sizes.Problem() == "" {
		return nil
	}
	trap := Trap{
		Check: TooManyVFs, Severity: finding.Warning, Keys: []string{VFsKey, BARKey, SRIOVKey},
		Problem: o.Sizes.Problem(), Remedy: o.Sizes.Remedy(), Stored: o.Sizes != sizesOf(f), sizes: o.Sizes,
	}
	if o.Sizes.VFs > mostOfChip {
		trap.Severity = finding.Error
		trap.Problem = fmt.Sprintf("the chip has only %d VFs", mostOfChip)
	}
	return []Trap{trap}
}
