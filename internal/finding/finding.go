// Package finding is the one shape in which verify, lint, doctor and the gate say
// that something is wrong, and what to do about it.
//
// Each of them keeps its findings in a list type of its own, whose MarshalJSON gives
// the JSON fields that its command has promised.
package finding

import (
	"fwkit/inicfg"
)

// Check is the stable name of the check that made a finding. Each package that
// checks something declares its names as constants of this type.
type Check string

// Severity says how bad a finding is.
type Severity string

// The severities, the worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning" // it may be what the user wants
	Note    Severity = "note"    // worth knowing, and no problem
)

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Check    Check
	Severity Severity
	Where    Where
	// Message says what was found.
	Message string
	// Consequence says what happens if the user goes on all the same.
	Consequence string
	Next        []Step
	// Allowed says that the user has accepted the finding by its name.
	Allowed bool
	// Keys lists the settings that the finding is about, if there are several.
	Keys []inicfg.Change
}

// Where says what a finding is about. What does not apply is zero.
type Where struct {
	Device string
	File   string
	// Offset counts bytes from the start of an image.
	Offset int
	Line   int
	// InImage says that Line counts in the INI text inside an image.
	InImage  bool
	Section  string
	Key      string
	Category inicfg.Category
}
