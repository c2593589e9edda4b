package gate

import (
	"encoding/json"
	"fmt"
	"slices"

	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/stored"
)

// The checks that nothing overrides.
const (
	Damaged        finding.Check = "damaged"
	Sample         finding.Check = "sample"
	TooLarge       finding.Check = "too-large"
	WrongChip      finding.Check = "wrong-chip"
	WriteProtected finding.Check = "write-protected"
	NoBackup       finding.Check = "no-backup"
	Unreadable     finding.Check = "unreadable"
	BadMAC         finding.Check = "bad-mac"
	OtherCard      finding.Check = "other-card"
)

// The checks that the user may override, each by its name.
const (
	PSIDChange   finding.Check = "psid-change"
	Wiring       finding.Check = "wiring"
	Clock        finding.Check = "clock"
	Flash        finding.Check = "flash"
	PortCount    finding.Check = "port-count"
	Downgrade    finding.Check = "downgrade"
	Code         finding.Check = "code"
	NonFailsafe  finding.Check = "non-failsafe"
	ROMLoss      finding.Check = "rom-loss"
	TextOnly     finding.Check = "text-only"
	SettingsLoss finding.Check = "settings-loss"
	NoPort       finding.Check = "no-port"
	NoAnswer     finding.Check = "no-answer"
	BARSize      finding.Check = "bar-size"
	InUse        finding.Check = "in-use"
)

// Overridable lists the checks that the user may allow.
func Overridable() []finding.Check {
	return []finding.Check{
		PSIDChange, Wiring, Clock, Flash, PortCount, Downgrade, Code,
		NonFailsafe, ROMLoss, TextOnly, SettingsLoss, NoPort, NoAnswer, BARSize, InUse,
	}
}

// CanOverride reports whether the user may allow a check.
func CanOverride(check finding.Check) bool { return slices.Contains(Overridable(), check) }

// Findings are reasons not to burn.
type Findings []finding.Finding

// MarshalJSON gives the fields that flash and restore have promised.
func (findings Findings) MarshalJSON() ([]byte, error) {
	type entry struct {
		Check       finding.Check  `json:"check"`
		Message     string         `json:"message"`
		Consequence string         `json:"consequence"`
		Overridable bool           `json:"overridable"`
		Allowed     bool           `json:"allowed"`
		Next        []finding.Step `json:"next,omitempty"`
	}
	entries := make([]entry, len(findings))
	for i, f := range findings {
		entries[i] = entry{
			Check: f.Check, Message: f.Message, Consequence: f.Consequence,
			Overridable: CanOverride(f.Check), Allowed: f.Allowed, Next: f.Next,
		}
	}
	return json.Marshal(entries)
}

// Verdict is the outcome of Check.
type Verdict struct {
	Findings Findings `json:"findings"`
	// Notes say what the user should know. They stop nothing.
	Notes []string `json:"notes"`
	// Stored are the settings that the card will still have after the burn.
	Stored stored.Records `json:"-"`
	// Board is the comparison by which the circuit board was judged, or nil if there was nothing to compare with.
	Board *compare.Board `json:"-"`
}

// Blocking returns the checks that have a finding which is not allowed.
func (v *Verdict) Blocking() []finding.Check {
	var checks []finding.Check
	for _, f := range v.Findings {
		if !f.Allowed && !slices.Contains(checks, f.Check) {
			checks = append(checks, f.Check)
		}
	}
	return checks
}

// refuse records a finding. Each of next is a sentence that says what to do about it.
func (v *Verdict) refuse(check finding.Check, message, consequence string, next ...string) {
	found := finding.Finding{Check: check, Severity: finding.Error, Message: message, Consequence: consequence}
	for _, text := range next {
		found.Next = append(found.Next, finding.Say(text))
	}
	v.Findings = append(v.Findings, found)
}

func (v *Verdict) note(format string, values ...any) {
	v.Notes = append(v.Notes, fmt.Sprintf(format, values...))
}

// Allow accepts the findings of these checks, as far as a user may.
func (v *Verdict) Allow(checks []finding.Check) {
	for i, f := range v.Findings {
		if CanOverride(f.Check) && slices.Contains(checks, f.Check) {
			v.Findings[i].Allowed = true
		}
	}
}
