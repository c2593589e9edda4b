package flash

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/safefile"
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
	// SettingsOnly is a card that held the image already, and whose stored settings were written.
	SettingsOnly State = "settings-only"
)

// Began reports whether mstflint was started, so that the card may have been written to.
func (s State) Began() bool { return s == Burnt || s == Unchanged || s == Unknown || s == SettingsOnly }

// Options connect a run with its user. Every function must be set.
type Options struct {
	DryRun bool
	// Confirm is asked last before the burn. Its error declines it.
	Confirm func() error
	// Progress is told how far the burn is, and ReadingBack that it has ended.
	Progress    func(percent int)
	ReadingBack func()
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
		result.Next = p.nextSteps()
	case errors.Is(err, ErrSettings):
		result.Next = p.stepsToSettings()
	case state.Began():
		result.Next = p.rescueSteps(state, err)
	}
	return result, err
}

func (p *Plan) run(options Options) (State, error) {
	if p.Done() {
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
	if p.UpToDate {
		return p.runSettingsOnly()
	}
	if err := p.writeCopy(); err != nil {
		return NotStarted, fmt.Errorf("the burn could not begin: %w", err)
	}
	record, err := p.beginRecord(p.composed.Bytes())
	if err != nil {
		return NotStarted, fmt.Errorf("the burn could not begin: %w", err)
	}
	state, err := p.burnAndVerify(options)
	// A record that stays as it is says that the outcome is unknown, which is safe.
	switch state {
	case Burnt:
		_ = record.Verified()
		p.Card.NoteBurn()
	case NotStarted, Unchanged:
		_ = record.Withdraw()
	}
	if state == Burnt {
		// Also after a failure of mstflint: the card holds the image, which must not start with other settings.
		err = cmp.Or(p.storeSettings(), err)
	}
	return state, err
}

// runSettingsOnly records the change as a burn of the same image, so that `restore --last` undoes it.
func (p *Plan) runSettingsOnly() (State, error) {
	record, err := p.beginRecord(p.Card.Content)
	if err != nil {
		return NotStarted, fmt.Errorf("the change could not begin: %w", err)
	}
	if err := p.storeSettings(); err != nil {
		return SettingsOnly, err
	}
	_ = record.Verified() // A record that stays as it is says that the outcome is unknown, which is safe.
	return SettingsOnly, nil
}

// beginRecord ties the card, with its new image, to its backups.
func (p *Plan) beginRecord(image []byte) (backup.OpenBurn, error) {
	if p.Backup == "" {
		return backup.OpenBurn{}, nil // Nothing shows which card this is, and its recovery must not wait for a folder.
	}
	return p.Card.Store.Begin(p.Card.Record(), backup.Burn{
		Backup: p.Backup, BackTo: p.backTo, NewSHA256: safefile.SHA256(image), NewMAC: p.Identity.MACs[0],
	})
}

func (p *Plan) burnAndVerify(options Options) (State, error) {
	retires := p.mustRetireFirst()
	if retires {
		if err := p.Card.RetireImages(); err != nil {
			return Unknown, err
		}
	}
	burning, err := p.Card.Tool.Start(p.burn)
	if err != nil && retires {
		return Unknown, err
	}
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
	if err := os.WriteFile(p.burn.File, p.composed.Bytes(), 0o600); err != nil {
		return err
	}
	written, err := os.ReadFile(p.burn.File)
	if err != nil || !bytes.Equal(written, p.composed.Bytes()) {
		return errors.New("the disk did not keep the private copy of the image")
	}
	return nil
}

var (
	errTwoImages  = errors.New("the flash holds two live images, the old one and the new one")
	errLeftLocked = errors.New("the card could not be read, because mstflint has left its flash locked")
)

// readBack reads again if a read shows neither image. A read can go wrong too, but hardly into
// exactly one of the two.
func (p *Plan) readBack() (State, error) {
	c := p.Card
	ctx := context.Background()
	problem := errors.New("the card holds neither the old image nor the new one")
	for content, err := range c.Reads(ctx) {
		switch {
		case mstflint.Failed(err, mstflint.Refused):
			problem = fmt.Errorf("the card could not be read: %w", err)
		case mstflint.Failed(err, mstflint.Locked):
			return Unknown, errLeftLocked
		case err != nil:
			return Unknown, fmt.Errorf("the card could not be read: %w", err)
		case bytes.Equal(content, p.composed.Bytes()):
			return p.unlessTwoImages(ctx, Burnt, nil)
		case bytes.Equal(content, c.Content):
			return p.unlessTwoImages(ctx, Unchanged, errors.New("the card still holds its old image"))
		}
	}
	return Unknown, problem
}

// unlessTwoImages finds a burn that has stopped between its last two writes. mstflint reads only one
// of the two images then, and nobody knows which of them a card starts.
func (p *Plan) unlessTwoImages(ctx context.Context, state State, problem error) (State, error) {
	hasTwo, err := p.Card.HasTwoImages(ctx, p.composed)
	switch {
	case err != nil:
		return Unknown, fmt.Errorf("the card could not be read: %w", err)
	case hasTwo:
		return Unknown, errTwoImages
	}
	return state, problem
}
