package advise

import (
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/internal/stored"
	"fwkit/profiles"
	"fwkit/psid"
)

// origin says where a firmware comes from. A later one is a greater risk.
type origin int

const (
	onCard     origin = iota // the card holds it already
	ownStock                 // the vendor's image for the firmware's own board
	crossFlash               // another board's image, which someone reported to use
	trial                    // another board's image with an untried patch
)

// choice is a firmware that the card holds or could be given.
type choice struct {
	origin  origin
	board   psid.Entry
	version fwimage.Version
	// content is the image, or only its settings. It is nil if neither is at hand.
	content *firmware.Firmware
	// isExact says that content is the very image, and not one that stands in for it.
	isExact bool
	stock   library.Stock
	report  psid.CrossFlash
	// hasPortTypes says that mstconfig shows port types, which only firmware with both protocols has.
	hasPortTypes bool
	// trialPatch is the curated patch of a trial.
	trialPatch string
}

// firmwareChoices lists the card's firmware, and then the stock images that it could be given,
// from the safest on.
func (c Subject) firmwareChoices() []choice {
	choices := []choice{c.currentFirmware()}
	if !c.isSupported() {
		return choices
	}
	running := c.runningBoard()
	// On the plain chip, nothing says that a download would take a patch which the card's own copy refuses.
	holdsStock := c.Board.Chip != psid.Chip(fwimage.ConnectX3Pro) && c.HasImage() &&
		c.Version == stockVersion() && c.Firmware.MayBeVendors()
	if own, ok := c.stockFirmware(running, ownStock); ok && (own.isExact || !holdsStock) {
		choices = append(choices, own)
	}
	for _, outcome := range []psid.Outcome{psid.Works, psid.Unstated} {
		choices = append(choices, c.crossFlashes(outcome)...)
	}
	if trials := c.remainingTrials(); len(trials) > 0 {
		choices = append(choices, trials[0])
	}
	return choices
}

func (c Subject) currentFirmware() choice {
	current := choice{board: c.runningBoard(), version: c.Version, content: c.Firmware, isExact: c.HasImage()}
	current.hasPortTypes = c.Mstconfig.Values().Has(stored.LinkType.OfPort(1))
	if c.Firmware == nil {
		current.content, _ = c.stockContent(current.board)
	}
	return current
}

func (c Subject) stockFirmware(board psid.Entry, from origin) (choice, bool) {
	stock, ok := library.StockOf(board)
	if !ok || stock.Board.Chip != c.Board.Chip {
		return choice{}, false
	}
	f := choice{origin: from, board: stock.Board, version: stockVersion(), stock: stock}
	f.content, f.isExact = c.stockContent(stock.Board)
	return f, true
}

// stockContent returns a board's image if the library has it, or else its built-in settings, or nil.
func (c Subject) stockContent(board psid.Entry) (content *firmware.Firmware, isImage bool) {
	if stock, ok := library.StockOf(board); ok {
		image, err := c.Stock.LoadImage(source.StockPrefix+stock.Board.Part, source.Pick{})
		if err == nil {
			return image, true
		}
	}
	if builtIn, ok := profiles.LookupBoard(board.PSID); ok && board.PSID != "" {
		return source.OfBoard(builtIn), false
	}
	return nil, false
}

// crossFlashes returns the stock images that people have reported to burn onto this board.
func (c Subject) crossFlashes(outcome psid.Outcome) []choice {
	board, err := psid.Resolve(c.boardName())
	if err != nil {
		return nil
	}
	var found []choice
	for _, report := range psid.CrossFlashes(board.Name()) {
		if report.Outcome != outcome || !slices.Contains(psid.Find(report.From), board) {
			continue
		}
		for _, target := range psid.Find(report.To) {
			f, ok := c.stockFirmware(target, crossFlash)
			if ok && target.PSID != c.PSID {
				f.report = report
				found = append(found, f)
			}
		}
	}
	return found
}

// BoardsOwnFirmware returns the vendor's firmware for the circuit board of a cross-flashed card, if that is at hand.
func (c Subject) BoardsOwnFirmware() *firmware.Firmware {
	if !c.isCrossFlashed() {
		return nil
	}
	content, _ := c.stockContent(c.Board)
	return content
}

// boardName returns what the catalog knows the card's board by.
func (c Subject) boardName() string {
	if c.Board.PSID != "" {
		return c.Board.PSID
	}
	return c.Board.Part
}

// operand returns the firmware's name on a command line.
func (f choice) operand() string { return source.StockPrefix + f.board.Name() }

func (f choice) hasImage() bool { return f.content != nil && f.content.Image != nil }

// offers says whether the firmware gives a goal with nothing stored. Its
// settings count first, and the catalog where they do not tell.
func (f choice) offers(goal offer.Goal) offer.Answer {
	if goal == offer.NoROM {
		return f.lacksROM()
	}
	if f.content != nil {
		if answer := offer.ByRules(f.content).Meets(goal); answer != offer.Unknown {
			return answer
		}
	}
	switch {
	case f.hasPortTypes && goal.IsProtocol():
		return offer.Yes
	case goal == offer.Ethernet40 && strings.Contains(f.board.Speed, "GbE"):
		return offer.AnswerOf(strings.Contains(f.board.Speed, "40GbE"))
	case goal == offer.FDR && f.board.Speed != "":
		return offer.AnswerOf(strings.Contains(f.board.Speed, "FDR IB"))
	case f.board.Protocol == "":
		return offer.Unknown
	case goal == offer.InfiniBand:
		return offer.AnswerOf(f.board.Protocol == psid.VPI)
	case goal == offer.Ethernet:
		return offer.Yes
	}
	return offer.Unknown
}

func (f choice) lacksROM() offer.Answer {
	if f.isExact {
		return offer.AnswerOf(f.content.Image.ROM() == nil)
	}
	if f.origin != onCard {
		return offer.No // Every stock image has FlexBoot.
	}
	return offer.Unknown
}
