package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/advise"
	"fwkit/internal/finding"
	"fwkit/internal/source"
	"fwkit/profiles"
)

const (
	dellBoard = "dell-mcx384a"
	// clockKey selects the input of the clocks of all ports.
	clockKey = "ref_clk_to_use"
)

// polling explains InfiniBand ports that hear nothing, on a card that has no link at all.
func (e *examination) polling(stuck ports) finding.Finding {
	found := problem(Polling, stuck.are()+" Polling: the card does not hear the other end of the cable.",
		finding.Say("Check the cable, and that the other end is InfiniBand and powered."))
	board := e.board()
	if dell, _ := profiles.LookupBoard(dellBoard); board != nil && board.PSID() == dell.PSID {
		e.addDellSuspects(&found, board)
		return found
	}
	found.Next = append(found.Next, e.stepsToEthernet()...)
	found.Next = append(found.Next, e.slowestLinkStep(stuck[0].Number))
	e.addWiringSuspects(&found, board)
	return found
}

// slowestLinkStep turns FDR and FDR10 off too, which `speed 1` leaves on. An espeed of 30 is
// InfiniBand's value for "extended link speeds disabled".
func (e *examination) slowestLinkStep(number int) finding.Step {
	port := strconv.Itoa(number)
	return finding.Run("As a test, force the slowest link, SDR on one lane, until the next boot. "+
		"Forums advise this, but report no result:",
		"ibportstate", "-C", e.adapter.Name, "-P", port, "-D", "0", port,
		"speed", "1", "espeed", "30", "fdr10", "0", "width", "1", "reset")
}

func (e *examination) addWiringSuspects(found *finding.Finding, board *source.Source) {
	image := e.image()
	switch {
	case board == nil || (e.Board == nil && board.PSID() == image.PSID()):
		found.Next = append(found.Next,
			finding.Say("If the card was cross-flashed, give --board with its first backup or a built-in board. "+
				"fwkit then lists the wiring keys that differ."),
			e.command("For the Dell C6220 mezzanine:", "doctor", "--board", dellBoard))
	case image == nil || image.Config == nil:
		found.Message += " Without the firmware's INI text, its wiring cannot be compared with the board's."
	case len(wiringDifferences(board, image)) == 0:
		found.Message += fmt.Sprintf(" The firmware has the same wiring keys as %s.", board.Name)
	default:
		found.Keys = wiringDifferences(board, image)
		found.Message += fmt.Sprintf(" The firmware is wired differently from the board (%s) in the keys below. "+
			"They are suspects, not a diagnosis.", board.Name)
		found.Next = append(found.Next, finding.Say("Try the board's values one at a time, from the top, with "+
			"`fwkit flash --set KEY=VALUE --allow wiring`. Leave the GPIO words alone, because they also set the voltage."))
	}
}

// wiringDifferences lists the keys that could keep a port from linking, with the clock first.
func wiringDifferences(board, image *source.Source) []inicfg.Change {
	var clock, others []inicfg.Change
	for _, change := range inicfg.Diff(board.Config.Compiled(), image.Config.Compiled()) {
		switch {
		case change.Category != inicfg.Wiring || profiles.IsInfiniBandWiring(change):
		case strings.HasPrefix(change.Key, "pcie_"): // The card answers on PCIe, so these are good enough.
		case hasCompiled(image, change.Key, change.Old): // The firmware's default is the board's value.
		case change.Key == clockKey:
			clock = append(clock, change)
		default:
			others = append(others, change)
		}
	}
	return append(clock, others...)
}

// hasCompiled reports whether an image is known to run with this value, whatever its text says.
func hasCompiled(image *source.Source, key string, value inicfg.Value) bool {
	compiled, located := image.View.Read(key)
	number, isNumber := value.Number()
	return located && isNumber && uint64(compiled.Value) == number
}

// addDellSuspects ranks what can explain the fault of the Dell C6220 mezzanine. The ranking comes
// from reading the code of stock 2.42.5000, and nothing was tried on a card.
func (e *examination) addDellSuspects(found *finding.Finding, board *source.Source) {
	const (
		clock = "The best suspect is the reference clock, " + clockKey + ": on the wrong one, the two ports hear only " +
			"each other. The second is that the cage pins are crossed against the lanes."
		pinsAlone = "The firmware has the Dell's reference clock. If the power was off since the last burn, that is " +
			"not the cause. The other suspect is that the cage pins are crossed against the lanes; no key is known for that."
		cleared = "The lane maps, the port swap, the LEDs, the SerDes tuning and the PCIe keys cannot explain it."
	)
	suspects := clock
	switch image := e.image(); {
	case image == nil:
	case hasCompiled(image, clockKey, board.Config.Value(clockKey)):
		suspects = pinsAlone
	case image.Config != nil:
		isOtherKey := func(change inicfg.Change) bool { return change.Key != clockKey }
		found.Keys = slices.DeleteFunc(wiringDifferences(board, image), isOtherKey)
	}
	found.Message += " On stock firmware, this Dell board is reported to link only from port 1 to port 2. " +
		"The cause is not proven. " + suspects + " " + cleared
	trials := advise.Trials(e.forAdvice())
	if trials == nil {
		trials = []finding.Step{e.command("No trial is left. Please send us the output of this command:", "report")}
	}
	found.Next = slices.Concat(found.Next, trials, e.stepsToEthernet())
}
