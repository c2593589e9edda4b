package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/advise"
	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/quirks"
)

// polling explains InfiniBand ports that hear nothing, on a card that has no link at all.
func (e *examination) polling(stuck ports) finding.Finding {
	found := problem(Polling, stuck.are()+" Polling: the card does not hear the other end of the cable.",
		finding.Say("Check the cable, and that the other end is InfiniBand and powered."))
	if known := quirks.Of(e.forAdvice().Board); known.Fault != "" && e.board != nil {
		e.addKnownSuspects(&found, known)
		return found
	}
	found.Next = append(found.Next, e.stepsToEthernet()...)
	found.Next = append(found.Next, e.stepsToOptics()...)
	found.Next = append(found.Next, e.slowestLinkStep(stuck[0].Number))
	e.addWiringSuspects(&found)
	return found
}

// slowestLinkStep turns FDR and FDR10 off too, which `speed 1` leaves on. An espeed of 30 is
// InfiniBand's value for "extended link speeds disabled".
func (e *examination) slowestLinkStep(number int) finding.Step {
	port := strconv.Itoa(number)
	return finding.Run("As a test, force the slowest link, SDR on one lane, until the next boot. "+
		"Forums advise this, but report no result:",
		"ibportstate", "-C", e.Adapter.Name, "-P", port, "-D", "0", port,
		"speed", "1", "espeed", "30", "fdr10", "0", "width", "1", "reset")
}

func (e *examination) addWiringSuspects(found *finding.Finding) {
	image, board := e.Firmware, e.board
	switch {
	case board == nil || (!e.boardIsGiven && board.PSID() == image.PSID()):
		found.Next = append(found.Next,
			finding.Say("If the card was cross-flashed, give --board with its first backup or a built-in board. "+
				"fwkit then lists the wiring keys that differ."),
			e.Suggest("For example, for the Dell C6220 mezzanine:", "doctor", "--board", "dell-mcx384a"))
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

func wiringDifferences(board, image *firmware.Firmware) []inicfg.Change {
	return compare.Boards(board, image).Suspects()
}

// addKnownSuspects ranks what can explain a fault that this board is known for.
func (e *examination) addKnownSuspects(found *finding.Finding, known quirks.Board) {
	suspects := known.Suspects
	switch {
	case e.Firmware == nil:
	case e.Firmware.Setting(known.SuspectKey).Equals(e.board.Setting(known.SuspectKey)):
		suspects = known.OtherSuspects
	default:
		isOtherKey := func(change inicfg.Change) bool { return change.Key != known.SuspectKey }
		found.Keys = slices.DeleteFunc(wiringDifferences(e.board, e.Firmware), isOtherKey)
	}
	found.Message = strings.Join([]string{found.Message, known.Fault, suspects, known.Cleared}, " ")
	trials := advise.Trials(e.forAdvice())
	if trials == nil {
		trials = []finding.Step{e.Suggest("No trial is left. Please send us the output of this command:", "report")}
	}
	found.Next = slices.Concat(found.Next, trials, e.stepsToEthernet())
}
