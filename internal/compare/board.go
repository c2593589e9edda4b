package compare

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
)

// Board says in what two firmwares differ that describes a circuit board. It is the one answer to
// "same board?": diff shows it, and the gate refuses by it.
type Board struct {
	// Keys has the clock, flash and wiring keys that may differ on a card.
	Keys []firmware.Difference
	// Ports has each side's number of ports, or 0 where that is unknown.
	Ports [2]int
	// HeaderDiffers is about the header words, which are reported to set the clocks.
	HeaderDiffers bool
	// Incomplete is set if settings may differ unseen, in a way that no vendor's update explains.
	Incomplete string
}

// Boards compares the circuit boards of two firmwares.
func Boards(a, b *firmware.Firmware) Board { return boardOf(a, b, firmware.Diff(a, b)) }

func boardOf(a, b *firmware.Firmware, differences []firmware.Difference) Board {
	board := Board{
		Ports:         [2]int{a.PortCount(), b.PortCount()},
		HeaderDiffers: firmware.BothAreImages(a, b) && !firmware.SameHeader(a, b),
		Incomplete:    whyIncomplete(a, b),
	}
	for _, d := range differences {
		if d.Category.Guarded() && d.Change != firmware.TextOnly && d.Change != firmware.CopiedPolarity {
			board.Keys = append(board.Keys, d)
		}
	}
	return board
}

func whyIncomplete(a, b *firmware.Firmware) string {
	if firmware.BothAreImages(a, b) && len(b.Image.Tables()) < len(a.Image.Tables()) {
		return "a table of compiled settings is missing"
	}
	if a.Config != nil && b.Config != nil {
		return ""
	}
	// No vendor ships a broken text, or two sets of tables for one board and release.
	looksEdited := b.ConfigErr != nil || (b.Config == nil && firmware.SameLabel(a, b))
	if a.PSID() == b.PSID() && (!looksEdited || firmware.SameTables(a, b)) {
		return ""
	}
	return "one side has no readable INI text"
}

// PortsDiffer reports two numbers of ports that are both known, and differ.
func (b Board) PortsDiffer() bool {
	return b.Ports[0] != 0 && b.Ports[1] != 0 && b.Ports[0] != b.Ports[1]
}

// KeysOf names the keys of a category that have one of these changes.
func (b Board) KeysOf(category inicfg.Category, changes ...firmware.Change) []string {
	var keys []string
	for _, d := range b.Keys {
		if d.Category == category && slices.Contains(changes, d.Change) {
			keys = append(keys, d.Key)
		}
	}
	return keys
}

// CircuitKeys is KeysOf for the wiring and the clock.
func (b Board) CircuitKeys(changes ...firmware.Change) []string {
	return append(b.KeysOf(inicfg.Wiring, changes...), b.KeysOf(inicfg.Clock, changes...)...)
}

// JudgeBoard sets SameBoard. It says no only on a value that is known on both sides, or on the port
// count: a key that one side leaves out may have the other's value by default.
func (r *Report) JudgeBoard(board Board) {
	r.Board = board
	unsure := board.CircuitKeys(firmware.Changed, firmware.OneSided, firmware.Doubtful, firmware.LostPolarity)
	switch {
	case slices.ContainsFunc(board.Keys, showsOtherCircuit) || board.PortsDiffer() || r.SameChip == offer.No:
		r.SameBoard = offer.No
	case unsure != nil || board.HeaderDiffers || board.Incomplete != "" || !r.showsWiring || r.hasDoubts():
		r.SameBoard = offer.Unknown
	default:
		r.SameBoard = offer.Yes
	}
}

func showsOtherCircuit(d firmware.Difference) bool {
	isKnown := d.Place != nil || (d.Old.Known() && d.New.Known())
	return isKnown && d.Change == firmware.Changed && isOfCircuit(d.Category)
}

func isOfCircuit(category inicfg.Category) bool {
	return category == inicfg.Wiring || category == inicfg.Clock
}

// showsWiring reports whether there is anything to compare.
func showsWiring(a, b *firmware.Firmware) bool {
	if a.Config == nil || b.Config == nil {
		// Without a text, only equal bits show that the keys with no known place are equal too.
		return firmware.SameCode(a, b) && firmware.SameTables(a, b)
	}
	return slices.ContainsFunc(a.Config.Settings(), func(s inicfg.Setting) bool {
		return inicfg.Describe(s.Section, s.Key).Category == inicfg.Wiring
	})
}

// hasDoubts reports bits that may be wiring, whatever the keys say.
func (r *Report) hasDoubts() bool {
	return r.CircuitDrift() != nil || (r.Images != nil && r.Images.Unprompted)
}

// CircuitDrift names the wiring and clock keys in which a side's text disagrees with its own bits.
func (r *Report) CircuitDrift() []string {
	var keys []string
	for _, drift := range slices.Concat(r.A.Drift, r.B.Drift) {
		if isOfCircuit(inicfg.Describe("", drift.Key).Category) && !slices.Contains(keys, drift.Key) {
			keys = append(keys, drift.Key)
		}
	}
	return keys
}
