package advise_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"fwkit/internal/advise"
	"fwkit/internal/build"
	"fwkit/internal/card"
	"fwkit/internal/card/config"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/psid"
)

// owner has a made-up card in a machine with Debian 13, and does all that a plan says.
type owner struct {
	*testing.T
	state      card.State
	downloaded map[string]bool
}

func newOwner(t *testing.T, board psid.Entry) *owner {
	spec := mirror.Spec(board.Name())
	spec.Version.Minor = 36
	o := &owner{T: t, downloaded: map[string]bool{}}
	o.state = card.State{
		Host: card.Host{Sysfs: filepath.Join(t.TempDir(), "sys")}, Firmware: imageOf(spec),
		Release: mstflint.Release{Major: 4, Minor: 31}, MstconfigErr: errors.New("it is too new"),
		Stored: stored.Settings{Status: stored.Nothing},
	}
	o.state.Device, o.state.Oldest = "04:00.0", o.state.Firmware
	if err := os.MkdirAll(o.state.Host.DriverOptionsDir(), 0o777); err != nil {
		t.Fatal(err)
	}
	return o
}

func (o *owner) loader() source.Loader {
	return source.Loader{Stock: func(name string) ([]byte, error) {
		if stock, _ := library.Resolve(name); !o.downloaded[stock.Board.Part] {
			return nil, os.ErrNotExist
		}
		return mirror.Spec(name).Build(), nil
	}}
}

func (o *owner) plan(goal offer.Goal) advise.Plan {
	subject := advise.OfState(o.state)
	subject.Stock = o.loader()
	return advise.For(subject, goal)
}

func (o *owner) download(operand string) {
	name, _ := source.StockBoard(operand)
	o.downloaded[judge.Must(library.Resolve(name)).Board.Part] = true
}

func (o *owner) burn(burn *advise.Burn) {
	base := o.state.Firmware
	if burn.Stock != "" {
		base = judge.Must(o.loader().LoadImage(burn.Stock, source.Pick{}))
	}
	request := build.Request{Patches: burn.Patches, RemoveROM: burn.RemoveROM, Allow: burn.Guarded()}
	spec, _, _ := request.Resolve(o.loader())
	spec.FindsReferences = true
	result := judge.Must(build.Apply(build.Base{Firmware: base}, spec))
	if err := result.Shortfall(); err != nil {
		o.Errorf("the burn is refused: %v", err)
	}
	o.state.Firmware = firmware.OfImage("card", result.Image)
}

func (o *owner) store(request config.Request) {
	values := stored.LinkTypes(request.PortTypes...)
	if request.VFs != nil {
		values = values.With(stored.Values{stored.SRIOVOn: 1, stored.VFs: *request.VFs})
	}
	if request.BootROM != nil {
		values = values.With(stored.Values{stored.BootROM.OfPort(1): 0, stored.BootROM.OfPort(2): 0})
	}
	o.state.Stored = stored.Settings{Status: stored.Present, Records: o.state.Stored.Records.With(values, nil)}
}

// follow takes the steps that change something lasting, and returns them.
func (o *owner) follow(plan advise.Plan) (taken []string) {
	if burn := plan.Work.Burn; burn != nil && burn.NeedsDownload {
		o.download(burn.Stock)
		return []string{"download " + burn.Stock}
	}
	for _, step := range plan.Steps {
		switch command := step.Command; {
		case command.Name == "flash":
			o.burn(plan.Work.Burn)
		case command.Name == "config":
			o.store(plan.Work.Settings)
		case command.Program == "sh" || command.Program == "sed":
			judge.Must(exec.Command(judge.Program(o, command.Program), command.Args...).Output())
		default:
			continue
		}
		taken = append(taken, step.Command.String())
	}
	return taken
}

func TestAdviceEnds(t *testing.T) {
	for _, board := range psid.Boards() {
		if board.Chip != "ConnectX-3" && board.Chip != "ConnectX-3 Pro" {
			continue // Their plans have no steps, as another test shows.
		}
		t.Run(board.Name(), func(t *testing.T) {
			t.Parallel()
			for _, goal := range offer.Goals() {
				o := newOwner(t, board)
				var history []string
				seen := map[string]bool{}
				for taken := []string{""}; len(taken) > 0; {
					taken = o.follow(o.plan(goal))
					for _, step := range taken {
						history = append(history, step)
						if seen[step] {
							t.Fatalf("on the way to %s, a step comes twice: %s", goal, fmt.Sprint(history))
						}
						seen[step] = true
					}
				}
			}
		})
	}
}
