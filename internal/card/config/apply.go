package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
)

// State is how a run of `fwkit config` ended.
type State string

// The states in which nothing was written.
const (
	Shown    State = "shown"
	UpToDate State = "up-to-date"
	Refused  State = "refused"
	Declined State = "declined"
)

// The states after mstconfig was asked to write. Only reading back decides between them.
const (
	Stored    State = "stored"
	Partial   State = "partial"
	Unchanged State = "unchanged"
	Unknown   State = "unknown"
)

// Outcome is the end of a change that began.
type Outcome struct {
	State State
	// Settings are those that were read back. They are nil if the State is Unknown.
	Settings mstflint.Settings
	// Failure is nil only if mstconfig succeeded and the settings read back as wanted.
	Failure error
}

// Apply makes the calls, stops at the first that fails, and reads the settings back. It takes
// no context, because stopping halfway would leave a part of the change.
func (p *Plan) Apply(claimed *card.Session) Outcome {
	if p.erases {
		return erase(claimed)
	}
	failure := p.makeCalls(claimed)
	claimed.ReadSettings(context.Background())
	settings := target{claimed.State}.settings()
	err := claimed.SettingsErr
	if err != nil {
		unread := fmt.Errorf("the settings cannot be read back: %w", err)
		if failure != nil {
			unread = fmt.Errorf("%w; then %w", failure, unread)
		}
		return Outcome{State: Unknown, Failure: unread}
	}
	outcome := Outcome{State: Partial, Settings: settings, Failure: failure}
	now := valuesOf(settings)
	asWanted := len(now.changesTo(p.wanted)) == 0
	// A reset that fails may have nothing to show, and has still left the hidden settings.
	if maps.Equal(now, p.stored) && (failure != nil || !asWanted) {
		outcome.State = Unchanged
	} else if asWanted {
		outcome.State = Stored
	}
	if outcome.State != Stored && failure == nil {
		outcome.Failure = errors.New("mstconfig reported success, but the card does not hold the new settings")
	}
	return outcome
}

func erase(claimed *card.Session) Outcome {
	failure := claimed.Tool.EraseSettings(claimed.ToolName, claimed.Locks())
	records, err := claimed.ReadStored(context.Background())
	switch {
	case err != nil:
		return Outcome{State: Unknown, Failure: cmp.Or(failure, fmt.Errorf("the settings cannot be read back: %w", err))}
	case !records.Empty():
		return Outcome{State: Unknown, Failure: cmp.Or(failure, errors.New("the card still holds stored settings"))}
	}
	return Outcome{State: Stored, Failure: failure}
}

func (p *Plan) makeCalls(claimed *card.Session) error {
	if p.Resets {
		if err := claimed.Tool.Reset(claimed.ToolName, claimed.Locks()); err != nil {
			return err
		}
	}
	for _, assignments := range p.calls {
		if err := claimed.Tool.Store(claimed.ToolName, claimed.Locks(), assignments); err != nil {
			return err
		}
	}
	return nil
}

// sideEffects names the settings that were to stay as they are, and that a change which stopped
// halfway has left with another value. It may have turned SR-IOV off, or made a reset.
func (p *Plan) sideEffects(settings mstflint.Settings) []string {
	var notes []string
	for _, now := range p.wanted.changesTo(valuesOf(settings)) {
		before, known := p.stored[now.Name]
		if known && before == p.wanted[now.Name] {
			notes = append(notes, fmt.Sprintf("On the way, %s has changed from %s to %s.",
				now.Name, Meaning(now.Name, before), Meaning(now.Name, now.Value)))
		}
	}
	return notes
}

// NextSteps says what to do after a run that ended in state.
func (p *Plan) NextSteps(state State) []finding.Step {
	switch state {
	case Stored:
		return append(p.driverOptionSteps(), finding.Say("Reboot the machine. The settings apply from the next boot."))
	case UpToDate:
		steps := p.driverOptionSteps()
		if p.portsRunOtherType() {
			steps = append(steps, finding.Say("The ports still run as another type. Reboot the machine."))
		}
		return steps
	case Partial:
		return []finding.Step{finding.Say("Only a part of the change is stored. Repeat the command before you reboot.")}
	case Unchanged:
		steps := []finding.Step{finding.Say("The stored settings are unchanged. It is safe to try again.")}
		if p.portTypes != nil {
			steps = append(steps, p.portChoice().Steps(false)...)
		}
		return steps
	case Unknown:
		return []finding.Step{p.card.Suggest("It is not known what is stored. Look again before you reboot:", "config")}
	default:
		return nil
	}
}

// driverOptionSteps points to the file of an earlier DriverOptionStep, which would now get in the way.
func (p *Plan) driverOptionSteps() []finding.Step {
	file := driverOptionFile(p.card.Host)
	if _, err := os.Stat(file); err != nil || p.portTypes == nil {
		return nil
	}
	const text = "The driver has been given port types too. Remove them, so that the card's apply:"
	return []finding.Step{finding.Run(text, "rm", file)}
}
