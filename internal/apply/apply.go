// Package apply carries out on a card what a plan of package advise says. It changes nothing on the host.
//
// Job.Prepare reads the card, plans, saves a backup and asks the gate. Job.Run is the one call that changes the card.
package apply

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/advise"
	"fwkit/internal/build"
	"fwkit/internal/card"
	"fwkit/internal/card/config"
	"fwkit/internal/card/flash"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/source"
)

// Request is what the user wants of every card.
type Request struct {
	Goals []offer.Goal
	Allow []finding.Check
	// Trial names the untried patch that may be burnt.
	Trial string
}

// Job is the work on one card. Its Access must not download.
type Job struct {
	card.Access
	Request

	Plan advise.Plan
	// Change is nil if there is nothing to change, and also while the image is still to be downloaded.
	Change *flash.Plan
	// isDeferred says that the settings can be stored only once the new firmware runs.
	isDeferred bool

	session *card.Session
	// agreedTo and accepted are what the user has said yes to.
	agreedTo   *advise.Work
	accepted   []finding.Check
	wasReached bool
}

// Prepare plans anew. It reads the card unless the job still holds it.
func (j *Job) Prepare(ctx context.Context) error {
	if err := j.read(ctx); err != nil {
		return err
	}
	subject := advise.OfState(j.session.State)
	subject.Stock = j.Loader
	j.Plan, j.Change, j.isDeferred = advise.For(subject, j.Goals...), nil, false
	if !j.HasWork() || j.NeedsDownload() || j.lacksTrialName() {
		return nil
	}
	request, err := j.flashRequest()
	if err != nil {
		return err
	}
	j.Change, err = flash.PlanImage(ctx, j.session, request)
	if errors.Is(err, flash.ErrSettings) && j.Plan.Work.Burn != nil {
		request.Settings, j.isDeferred = config.Request{}, true
		j.Change, err = flash.PlanImage(ctx, j.session, request)
	}
	if err == nil && j.Change.Done() {
		j.Plan.Steps, j.Plan.Work, j.Change = j.Plan.Steps[j.Plan.Work.Own:], advise.Work{}, nil
	}
	return err
}

func (j *Job) read(ctx context.Context) error {
	if j.session != nil {
		return nil
	}
	session, err := j.Open(ctx)
	if err != nil {
		return err
	}
	j.session = session
	flash.Read(ctx, session)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return advise.CheckPlannable(session.State)
}

// Close gives the card up. The job can be prepared again.
func (j *Job) Close() {
	if j.session != nil {
		j.session.Close()
		j.session = nil
	}
}

func (j *Job) flashRequest() (flash.Request, error) {
	work := j.Plan.Work
	request := flash.Request{
		Image: flash.OwnImage(j.session), MadeFromCard: true, KeepsImage: work.Burn == nil,
		Settings: work.Settings, Allow: slices.Concat(j.Allow, j.accepted),
	}
	if work.Burn == nil {
		return request, nil
	}
	if work.Burn.Stock != "" {
		stock, err := j.Loader.LoadImage(work.Burn.Stock, source.Pick{})
		if err != nil {
			return request, err
		}
		request.Image, request.MadeFromCard = stock, false
	}
	if work.Burn.RemoveROM {
		request.Allow = append(request.Allow, gate.ROMLoss) // The goal asks for just that.
	}
	return request, j.patch(&request)
}

func (j *Job) patch(request *flash.Request) error {
	burn, base := j.Plan.Work.Burn, request.Image
	changes := build.Request{Patches: burn.Patches, RemoveROM: burn.RemoveROM, Allow: burn.Guarded()}
	if changes.Empty() {
		return nil
	}
	result, err := patched(j.Loader, base, changes)
	if err != nil {
		return err
	}
	request.Image, request.Notes = result.ForBurn()
	return nil
}

func patched(loader source.Loader, base *firmware.Firmware, changes build.Request) (*build.Result, error) {
	spec, _, err := changes.Resolve(loader)
	if err != nil {
		return nil, err
	}
	spec.FindsReferences = true
	result, err := build.Apply(build.Base{Firmware: base}, spec)
	if err != nil {
		return nil, err
	}
	if err := result.Shortfall(); err != nil {
		return nil, fmt.Errorf("%s: %w", base.Name, err)
	}
	return result, nil
}

// HasWork reports a plan that reaches all goals, and changes the card for that.
func (j *Job) HasWork() bool { return j.Plan.Reached() && !j.Plan.Work.IsEmpty() }

// NeedsDownload reports work whose image is not in the library yet.
func (j *Job) NeedsDownload() bool {
	burn := j.Plan.Work.Burn
	return j.HasWork() && burn != nil && burn.NeedsDownload && !j.lacksTrialName()
}

// Download puts the image into the library. The job must then be prepared again.
func (j *Job) Download(online source.Loader) error {
	_, err := online.LoadImage(j.Plan.Work.Burn.Stock, source.Pick{})
	if err == nil {
		return nil
	}
	burn := j.Plan.Steps[0].Command
	burn.Args = slices.Concat([]string{"FILE"}, burn.Args[1:])
	const text = "To burn a file that you have downloaded yourself, put its name here. Then run your command again:"
	return finding.WithSteps(err, finding.Step{Text: text, Command: burn}.AsRoot())
}
