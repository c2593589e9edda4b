package config

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/stored"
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

// The states after a write. Only reading back decides between them.
const (
	Stored    State = "stored"
	Partial   State = "partial"
	Unchanged State = "unchanged"
	Unknown   State = "unknown"
)

// Outcome is the end of a change that began.
type Outcome struct {
	State State
	// Card has the settings that were read back.
	Card card.State
	// Failure is nil only if the tool succeeded and the settings read back as wanted.
	Failure error
}

// BackUp saves the card with both copies of its settings, if fwkit is to write them itself.
func (p *Plan) BackUp(claimed *card.Session) (path string, err error) {
	if p.Way != ByMstflint {
		return "", nil
	}
	saved, err := claimed.Store.SaveOnce(claimed.Content, claimed.Record())
	if err != nil {
		return "", fmt.Errorf("the old settings could not be saved: %w", err)
	}
	return saved.Path, nil
}

// Apply writes the settings, stops at the first failure, and reads them back. It takes
// no context, because stopping halfway would leave a part of the change.
func (p *Plan) Apply(claimed *card.Session) Outcome {
	write := p.callMstconfig
	if p.Way == ByMstflint {
		write = p.writeArea
	}
	failure := write(claimed)
	now := claimed.AsIfItHeld(context.Background(), p.card.Firmware)
	outcome := Outcome{State: p.judge(now), Card: now, Failure: failure}
	switch {
	case outcome.State == Unknown && failure != nil:
		outcome.Failure = fmt.Errorf("%w; then %s", failure, now.Stored.Remark())
	case outcome.State == Unknown:
		outcome.Failure = errors.New(now.Stored.Remark())
	case outcome.State != Stored && failure == nil:
		outcome.Failure = fmt.Errorf("%s reported success, but the card does not hold the new settings", p.Way)
	}
	return outcome
}

func (p *Plan) callMstconfig(claimed *card.Session) error {
	if p.resetsFirst {
		if err := claimed.Tool.Reset(claimed.ToolName, claimed.Locks()); err != nil {
			return err
		}
	}
	for _, values := range p.calls {
		if err := claimed.Tool.Store(claimed.ToolName, claimed.Locks(), values); err != nil {
			return err
		}
	}
	return nil
}

// writeArea looks at the area once more, because a burn or another tool may have changed it since the plan.
func (p *Plan) writeArea(claimed *card.Session) error {
	now := claimed.ReadStored(context.Background(), p.card.Firmware)
	switch {
	case now.Status == stored.Unread:
		return now.Err
	case p.request.Saved == nil && !p.request.Reset && !now.Records.Equal(p.card.Stored.Records):
		return errors.New("another program has changed the settings in the meantime")
	}
	steps, err := now.StepsTo(p.Wanted, claimed.Hardware.SectorSize)
	if err != nil {
		return err
	}
	return claimed.WriteStored(steps)
}

// judge compares what was read back with the plan.
func (p *Plan) judge(now card.State) State {
	old, found := p.card.Stored, now.Stored
	switch {
	case found.Seen() && p.isMetBy(found.Records):
		return Stored
	case found.Status == stored.Corrupt && old.Status == stored.Corrupt && now.Mstconfig == nil:
		return Unchanged
	case !found.Seen() && (old.Seen() || now.Mstconfig == nil):
		return Unknown
	case !found.Seen() && p.Way == ByMstconfig && len(p.asked().Beyond(now.Mstconfig.Values())) == 0:
		return Stored // mstconfig's word has to do, before and after.
	case found.Records.Equal(old.Records):
		return Unchanged
	}
	return Partial
}

// asked returns the wanted settings that mstconfig shows.
func (p *Plan) asked() stored.Values {
	return only(p.Wanted.Values(), p.card.Mstconfig.Values().Names()...)
}

// isMetBy lets mstconfig fill a new record with defaults that fwkit does not know.
func (p *Plan) isMetBy(found stored.Records) bool {
	if p.Way == ByMstflint || !p.card.Stored.Seen() && p.Wanted.Empty() {
		return found.Equal(p.Wanted)
	}
	hasSameSlots := found.Covers(p.Wanted) && p.Wanted.Covers(found)
	return (hasSameSlots || !p.card.Stored.Seen()) && len(p.asked().Beyond(found.Values())) == 0
}

// sideEffects names the settings that were to stay as they are, and that a change which stopped
// halfway has left with another value. It may have turned SR-IOV off, or made a reset.
func (p *Plan) sideEffects(now stored.Values) []string {
	var notes []string
	before, after := p.before(), p.after()
	for _, name := range now.Beyond(after).Names() {
		if before.Has(name) && after.Has(name) && before[name] == after[name] {
			notes = append(notes, fmt.Sprintf("On the way, %s has changed from %s to %s.",
				name, Meaning(name, before[name]), Meaning(name, now[name])))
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
		} else if len(steps) > 0 {
			steps = append(steps, finding.Say("Then reboot the machine."))
		}
		return steps
	case Partial:
		return []finding.Step{finding.Say("Only a part of the change is stored. Repeat the command before you reboot.")}
	case Unchanged:
		steps := []finding.Step{finding.Say("The stored settings are unchanged. It is safe to try again.")}
		if p.card.Stored.Status == stored.Corrupt {
			return append(steps, ResetStep(p.card.Target))
		}
		if p.portTypes != nil && !p.card.isEthernetOnly() {
			steps = append(steps, p.stepsThroughDriver()...)
		}
		return steps
	case Unknown:
		return []finding.Step{p.card.Suggest("It is not known what is stored. Look again before you reboot:", "config")}
	default:
		return nil
	}
}

// driverOptionSteps fits the driver's options to the settings. It cannot override a fixed port type.
func (p *Plan) driverOptionSteps() []finding.Step {
	host := p.card.Host
	var steps []finding.Step
	if slices.Contains(p.portTypes, stored.Auto) && host.DriverOption(card.PortTypesOption).Sum() > 0 {
		steps = p.card.PortTypeSteps(p.portTypes)
	}
	if p.request.VFs != nil {
		steps = append(steps, host.VFSteps(*p.request.VFs)...)
	}
	return host.WithInitramfs(steps)
}
