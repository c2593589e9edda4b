package flash

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"fwkit/internal/finding"
	"fwkit/internal/identity"
)

// State is how a run on a card ended.
type State string

// The states in which no burn began.
const (
	UpToDate   State = "up-to-date"
	Refused    State = "refused"
	DryRun     State = "dry-run"
	Declined   State = "declined"
	NotStarted State = "not-started" // the user confirmed, and then mstflint could not be started
)

// The states after a burn. Only reading the card decides between them.
const (
	Burnt     State = "burnt"
	Unchanged State = "unchanged"
	Unknown   State = "unknown"
)

// Began reports whether mstflint was started, so that the card may have been written to.
func (s State) Began() bool { return s == Burnt || s == Unchanged || s == Unknown }

// Options connect a run with its user. Every function must be set.
type Options struct {
	DryRun bool
	// Confirm is asked last before the burn. Its error declines it.
	Confirm func() error
	// Progress is told how far the burn is, and ReadingBack that it has ended.
	Progress    func(percent int)
	ReadingBack func()
	// A later fwkit needs ToolFlags to find the same mstflint, and StoreFlags for the same backups.
	ToolFlags, StoreFlags []string
}

// Result is the end of a run.
type Result struct {
	State State `json:"state"`
	// Verified says that mstflint has not failed, and that the card reads back as the image.
	Verified bool           `json:"verified"`
	Next     []finding.Step `json:"next"`
	*Plan
}

// RefusedError names the checks of the gate that stop a burn.
type RefusedError struct{ Checks []finding.Check }

func (e *RefusedError) Error() string { return "the gate refuses this burn" }

// Run takes a plan as far as the gate and the user let it go. It has no context, because
// nothing may stop a burn that has begun. The result is valid with an error too.
func (p *Plan) Run(options Options) (Result, error) {
	state, err := p.run(options)
	result := Result{State: state, Plan: p, Next: []finding.Step{}}
	switch {
	case state == DryRun:
		result.Next = append(result.Next, finding.Say("The gate lets this burn through. Run it again without --dry-run."))
	case err == nil:
		result.Verified = true
		result.Next = p.nextSteps(options.ToolFlags)
	case state.Began():
		result.Next = p.rescueSteps(state, err, slices.Concat(options.ToolFlags, options.StoreFlags))
	}
	return result, err
}

func (p *Plan) run(options Options) (State, error) {
	if p.UpToDate {
		return UpToDate, nil
	}
	if blocking := p.Blocking(); len(blocking) > 0 {
		return Refused, &RefusedError{Checks: blocking}
	}
	if options.DryRun {
		return DryRun, nil
	}
	if err := options.Confirm(); err != nil {
		return Declined, err
	}
	forgetMAC, err := p.recordNewMAC()
	if err != nil {
		return NotStarted, fmt.Errorf("the burn could not begin: %w", err)
	}
	state, err := p.burnAndVerify(options)
	if state == NotStarted || state == Unchanged {
		forgetMAC()
	}
	return state, err
}

// recordNewMAC lets the card's backups be found after its MAC has changed.
func (p *Plan) recordNewMAC() (forget func(), err error) {
	mac, own := identity.OwnMAC(p.Identity)
	if !own || p.Backup == "" || mac == p.saved.Identity.MACs[0] {
		return func() {}, nil
	}
	return p.Card.Store.Rename(p.saved, mac)
}

func (p *Plan) burnAndVerify(options Options) (State, error) {
	if err := p.writeCopy(); err != nil {
		return NotStarted, fmt.Errorf("the burn could not begin: %w", err)
	}
	burning, err := p.Card.Tool.Start(p.burn)
	if err != nil {
		return NotStarted, fmt.Errorf("the burn could not begin: %w", err)
	}
	failure := burning.Wait(options.Progress)
	options.ReadingBack()
	state, problem := p.readBack()
	switch {
	case failure == nil && state != Burnt:
		return state, fmt.Errorf("mstflint reported success, but %w", problem)
	case failure != nil && state == Unknown:
		return state, fmt.Errorf("%w; after that, %w", failure, problem)
	}
	return state, failure
}

// writeCopy stores the checked bytes where only this run can reach them.
func (p *Plan) writeCopy() error {
	if err := os.WriteFile(p.burn.File, p.file, 0o600); err != nil {
		return err
	}
	written, err := os.ReadFile(p.burn.File)
	if err != nil || !bytes.Equal(written, p.file) {
		return errors.New("the disk did not keep the private copy of the image")
	}
	return nil
}

// readBack reads a second time if the first read shows neither image. A read can go wrong too,
// but hardly into exactly one of the two.
func (p *Plan) readBack() (state State, problem error) {
	c := p.Card
	for range 2 {
		content, err := c.Tool.ReadImage(context.Background(), c.ToolName, c.Dir)
		switch {
		case err != nil:
			problem = fmt.Errorf("the card could not be read: %w", err)
		case bytes.Equal(content, p.expected):
			return Burnt, nil
		case bytes.Equal(content, c.Content):
			return Unchanged, errors.New("the card still holds its old image")
		default:
			problem = errors.New("the card holds neither the old image nor the new one")
		}
	}
	return Unknown, problem
}
