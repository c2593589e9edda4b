// Package quirks says what is special about some boards. The facts are in quirks.ini.
package quirks

import (
	_ "embed"
	"sync"

	"gopkg.in/ini.v1"

	"fwkit/psid"
)

// Board is one section of quirks.ini. It is zero for an ordinary board.
type Board struct {
	// HasOneFirmware says that the maker has released only the version in the catalog.
	HasOneFirmware bool
	// NotFailsafe is about the board's stock image, which so has no stored settings.
	NotFailsafe bool

	// A board with Trials has no VPI firmware of its own, and has a Fault on that of TrialBase, a PSID.
	// Trials are curated patches, in the order in which to try them. Each includes those before it.
	TrialBase string
	Trials    []string
	Fault     string
	// Suspects is said while SuspectKey differs from the board's value, and OtherSuspects afterwards.
	SuspectKey, Suspects, OtherSuspects string
	// Cleared names what cannot explain the fault.
	Cleared string
	// FirstTrial needs no burn.
	FirstTrial, FirstTrialEvidence string
	// EthernetDoubt is said of Ethernet on TrialBase without the last trial.
	EthernetDoubt string
}

//go:embed quirks.ini
var text []byte

var boards = sync.OnceValue(func() map[string]Board {
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true, KeyValueDelimiters: "="}, text)
	if err != nil {
		panic("built-in quirks.ini: " + err.Error())
	}
	file.NameMapper = ini.TitleUnderscore
	all := map[string]Board{}
	for _, section := range file.Sections() {
		var board Board
		if err := section.StrictMapTo(&board); err != nil {
			panic("built-in quirks.ini: " + err.Error())
		}
		all[section.Name()] = board
	}
	return all
})

// Of returns a board's quirks.
func Of(board psid.Entry) Board {
	if found, ok := boards()[board.PSID]; ok {
		return found
	}
	return boards()[board.Part]
}
