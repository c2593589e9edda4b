package flash

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"al.essio.dev/pkg/shellescape"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
)

// State is how a run on a card ended.
type State string

// The states in which no burn began.
const (
	UpToDate State = "up-to-date"
	Refused  State = "refused"
	DryRun   State = "dry-run"
	Declined State = "declined"
)

// The states after a burn. Only reading the card decides between them.
const (
	Burnt     State = "burnt"
	Unchanged State = "unchanged"
	Unknown   State = "unknown"
)

// Outcome is the end of a burn that began.
type Outcome struct {
	State State
	// Failure is nil only if mstflint succeeded and the card reads back right.
	Failure error
}

// Burn carries out a plan that the gate lets through. It takes no context: once
// it has begun, nothing may stop it. An error means that it did not begin.
func (p *Plan) Burn(progress func(percent int), verifying func()) (Outcome, error) {
	if p.Done || p.file == nil || len(p.Blocking()) > 0 {
		return Outcome{}, errors.New("the gate has not let this burn through")
	}
	if err := p.writeCopy(); err != nil {
		return Outcome{}, err
	}
	if mac, own := identity.OwnMAC(p.Identity); own && p.Backup != "" && mac != p.saved.Identity.MACs[0] {
		if err := p.card.Store.Rename(p.saved, mac); err != nil {
			return Outcome{}, err
		}
	}
	burning, err := p.card.Tool.Start(p.burn)
	if err != nil {
		return Outcome{}, err
	}
	failure := burning.Wait(progress)
	verifying()
	state, doubt := p.readBack()
	if state != Burnt && failure == nil {
		return Outcome{state, fmt.Errorf("mstflint reported success, but %w", doubt)}, nil
	}
	if state == Unknown {
		failure = fmt.Errorf("%w; then %w", failure, doubt)
	}
	return Outcome{state, failure}, nil
}

// readBack reads once more if the first read shows neither image: a read can
// go wrong too, though hardly into exactly one of the two.
func (p *Plan) readBack() (state State, doubt error) {
	for range 2 {
		content, err := p.card.Tool.ReadImage(context.Background(), p.Device, p.card.Dir)
		switch {
		case err != nil:
			doubt = fmt.Errorf("the card could not be read: %w", err)
		case bytes.Equal(content, p.expected):
			return Burnt, nil
		case bytes.Equal(content, p.card.Content):
			return Unchanged, errors.New("the card still holds its old image")
		default:
			doubt = errors.New("the card holds neither the old image nor the new one")
		}
	}
	return Unknown, doubt
}

// NextSteps says what to do with a card that holds the image.
func (p *Plan) NextSteps() []finding.Step {
	steps := []finding.Step{}
	if query := p.card.Query; !p.Done || (query.Running.Major != 0 && query.Running != query.Version) {
		steps = append(steps, finding.Step{Text: "Power off the machine and turn it on again. A warm reboot may leave the old firmware running."})
	}
	traits := p.image.Traits()
	switch {
	case p.Done || !traits.InfiniBand:
	case p.image.Image.Info().Version.Compare(mstflint.MinConfigurable) < 0:
		steps = append(steps, finding.Step{Text: fmt.Sprintf("mstconfig cannot set the port type: it needs firmware %s or later.", mstflint.MinConfigurable)})
	default:
		steps = append(steps, finding.Step{Text: "Then choose each port's type (IB, ETH, or VPI to sense it), and reboot:", Command: card.LinkTypeCommand(p.Device, traits.Ports)})
	}
	return steps
}

// RescueSteps says what to do after a burn that failed. options are the flags
// that the user's fwkit needs to reach the same card and backups.
func (p *Plan) RescueSteps(outcome Outcome, options []string) []finding.Step {
	text := map[State]string{
		Unchanged: "The card is unchanged: it reads back as its old image. It is safe to try again.",
		Burnt:     "The card is burnt: it reads back as the new image, in spite of the failure.",
		Unknown:   "The card's state is unknown. Keep the power on and do not reboot: it runs its old firmware until then. Burn it again, or restore it.",
	}[outcome.State]
	steps := []finding.Step{{Text: text}}
	if cause, _ := mstflint.CauseOf(outcome.Failure); cause == mstflint.Crashed {
		steps = append(steps, finding.Step{Text: "A crash may leave the flash locked. First check, and free the lock as this says:",
			Command: shellescape.QuoteCommand(append([]string{"fwkit", "doctor", "-d", p.Device}, options...))})
	}
	if p.Backup == "" {
		return append(steps, finding.Step{Text: "There is no backup to restore. Run the same command again."})
	}
	command := append([]string{"fwkit", "restore", "-d", p.Device}, options...)
	return append(steps, finding.Step{Text: "To restore its backup:", Command: shellescape.QuoteCommand(append(command, p.Backup))})
}
