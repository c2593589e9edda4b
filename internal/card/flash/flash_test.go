//go:build unix

package flash

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
)

func mustSay[T any](t *testing.T, value T, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if text := fmt.Sprint(value); !strings.Contains(text, phrase) {
			t.Errorf("want %q in: %s", phrase, text)
		}
	}
}

func TestRunStopsBeforeTheBurn(t *testing.T) {
	declined := errors.New("no")
	for name, c := range map[string]struct {
		change func(*Plan, *Options)
		want   State
	}{
		"dry run":     {func(_ *Plan, o *Options) { o.DryRun = true }, DryRun},
		"declined":    {func(_ *Plan, o *Options) { o.Confirm = func() error { return declined } }, Declined},
		"no mstflint": {func(p *Plan, _ *Options) { p.Card.Tool.Path += "-gone" }, NotStarted},
		"no folder":   {func(p *Plan, _ *Options) { os.RemoveAll(p.Card.Dir) }, NotStarted},
		"no store":    {func(p *Plan, _ *Options) { p.Card.Store.Dir += "-gone" }, NotStarted},
		"a copy that is not kept": {func(p *Plan, _ *Options) {
			if err := os.Symlink(os.DevNull, p.burn.File); err != nil {
				panic(err)
			}
		}, NotStarted},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, own(stock()).Build())
			card := r.open()
			defer card.Close()
			request := Request{Image: card.Firmware, MadeFromCard: true, Identity: identity.Choice{MAC: new(otherMAC)}}
			plan := judge.Must(PlanImage(t.Context(), card, request))
			options := confirmed()
			c.change(plan, &options)

			result := ends(t, c.want)(plan.Run(options))
			if result.Verified || result.State.Began() || r.sim.State().Burns > 0 {
				t.Errorf("%+v", result)
			}
			if records := judge.Must(filepath.Glob(r.dir + "/backups/*.burn.json")); len(records) > 0 {
				t.Errorf("a burn is on record: %v", records)
			}
		})
	}
}

func TestPlanningFails(t *testing.T) {
	card := newRig(t, own(stock()).Build()).open()
	defer card.Close()
	image := firmware.OfImage("image", newer(stock()).Image())

	_, err := PlanImage(t.Context(), card, Request{Image: image, Identity: identity.Choice{MAC: new(fwimage.MAC(0))}})
	mustSay(t, err, "must not be zero")

	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := PlanImage(interrupted, card, Request{Image: image}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestStateAfterAFailedBurn(t *testing.T) {
	for _, c := range []struct {
		step  simcard.Step
		fault simcard.Fault
		want  State
		says  []string
	}{
		{step: simcard.AtBurnStart, fault: simcard.Lie, want: Unchanged, says: []string{"safe to try again"}},
		{step: simcard.AtBurnStart, fault: simcard.Crash, want: Unchanged, says: []string{"safe to try again"}},
		{step: simcard.AtBurnEnd, fault: simcard.Fail, want: Burnt, says: []string{"in spite of", "fwkit restore -d"}},
		{step: simcard.AtBurnEnd, fault: simcard.Flip, want: Unknown, says: []string{"reload the mlx4_core", "--recover"}},
	} {
		t.Run(string(c.step)+" "+string(c.fault), func(t *testing.T) {
			r := newRig(t, own(stock()).Build())
			r.fault(c.step, c.fault)
			result := ends(t, c.want)(r.flash(newer(stock()), Request{}))
			mustSay(t, result.Next, c.says...)
			if result.Verified {
				t.Error("it counts as verified")
			}
		})
	}
}

func TestEveryFaultAtEveryStepIsReportedTruly(t *testing.T) {
	before, after := own(stock()).Build(), own(newer(stock())).Build()
	steps := []simcard.Step{
		simcard.AtHardware, simcard.AtFirstRead, simcard.AtSecondRead, simcard.AtEveryRead,
		simcard.AtBurnStart, simcard.AtBurnEnd, simcard.AtReadBack,
	}
	for _, step := range steps {
		for _, fault := range []simcard.Fault{simcard.Fail, simcard.Crash, simcard.Flip, simcard.Lie, simcard.DiskFull} {
			t.Run(string(step)+" "+string(fault), func(t *testing.T) {
				r := newRig(t, before)
				r.fault(step, fault)
				result, err := r.flash(newer(stock()), Request{})
				card := r.sim.State()
				isTrue := map[State]bool{
					Refused:   card.Burns == 0,
					Unchanged: bytes.Equal(card.Image, before),
					Burnt:     bytes.Equal(card.Image, after),
					Unknown:   step == simcard.AtReadBack || (step == simcard.AtBurnEnd && fault == simcard.Flip),
				}
				if !isTrue[result.State] || result.Verified != (err == nil) {
					t.Errorf("the state is %q after %d burns: %v", result.State, card.Burns, err)
				}
				if card.Burns > 0 && !bytes.Equal(judge.Must(os.ReadFile(result.Backup)), before) {
					t.Error("the backup is not what the card held")
				}
			})
		}
	}
}

func TestCardWithAnEmptyPSIDIsBurnt(t *testing.T) {
	before := own(stock())
	before.PSID = ""
	r := newRig(t, before.Build())
	ends(t, Burnt)(r.flash(stock(), Request{Allow: []finding.Check{gate.PSIDChange}}))
	r.mustHold(t, own(stock()).Build())
	ends(t, Burnt)(r.restore(RestoreRequest{}))
	r.mustHold(t, before.Build())
}

func TestOneFlakyReadNeverCostsTheBackup(t *testing.T) {
	before := own(stock()).Build()
	for _, fault := range []simcard.Fault{simcard.Flip, simcard.Fail, simcard.DiskFull} {
		t.Run(string(fault), func(t *testing.T) {
			r := newRig(t, before)
			r.fault(simcard.AtFirstRead, fault)
			result := ends(t, Burnt)(r.restore(RestoreRequest{Path: r.write(own(newer(stock())).Build()), Recover: true}))
			if !bytes.Equal(judge.Must(os.ReadFile(result.Backup)), before) {
				t.Error("the backup is not what the card held")
			}
		})
	}
}

func TestAnotherCardsBackupDoesNotVouchForItself(t *testing.T) {
	r := newRig(t, stock().Build()) // with placeholder MACs
	rewired := withMAC(stock("gpio_mode1", "5"), otherMAC)
	path := r.save(rewired.Build())
	ends(t, Refused, gate.Wiring)(r.restore(RestoreRequest{Path: path}))
	ends(t, Refused, gate.Wiring)(r.flash(rewired, Request{Identity: identity.Choice{MAC: new(otherMAC)}}))
}

func TestRestoreBringsBackWhatTheCardBooted(t *testing.T) {
	image := own(stock())
	image.VSD = "before\x00behind the NUL"
	wrongCRC := image.Build()
	wrongCRC[0x23]++
	r := newRig(t, wrongCRC)
	ends(t, Burnt)(r.flash(newer(stock()), Request{}))
	ends(t, Burnt)(r.restore(RestoreRequest{}))
	r.mustHold(t, image.Build())
}

func TestRecoveryNeedsOnlyTheMAC(t *testing.T) {
	ethernet := stock("hca_header_class_code", "0x020000")
	wantEthernet := own(ethernet)
	wantEthernet.Identity.GUIDs = identity.NoGUIDs()
	for name, images := range map[string][2]spec{"Ethernet": {ethernet, wantEthernet}, "VPI": {stock(), own(stock())}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, nil)
			ends(t, Refused, gate.NoBackup, gate.Unreadable)(r.flash(images[0], Request{}))
			ends(t, Burnt)(r.flash(images[0], Request{Recover: true, Identity: identity.Choice{MAC: new(cardMAC)}}))
			r.mustHold(t, images[1].Build())
		})
	}
}

func TestMissingMACsFollowTheGUIDs(t *testing.T) {
	old := own(stock())
	old.Identity.HasMACs = false
	r := newRig(t, old.Build())
	mustSay(t, ends(t, Burnt)(r.flash(newer(stock()), Request{})).Notes, "follow its port GUIDs")
	r.mustHold(t, own(newer(stock())).Build())
}

func TestWhichBackupIsRestored(t *testing.T) {
	first, second, third := stock(), newer(stock()), newer(newer(stock()))
	r := newRig(t, own(first).Build())
	_, err := r.restore(RestoreRequest{})
	mustSay(t, err, "no earlier backup")

	ends(t, Burnt)(r.flash(second, Request{}))
	ends(t, Burnt)(r.restore(RestoreRequest{}))
	ends(t, Burnt)(r.flash(third, Request{}))
	_, err = r.restore(RestoreRequest{})
	if choice, ok := errors.AsType[*ChoiceError](err); !ok || len(choice.Candidates) != 2 {
		t.Fatal(err)
	}

	// The card held the first image just before the third, though the second's backup came between.
	ends(t, Burnt)(r.restore(RestoreRequest{Which: Last}))
	r.mustHold(t, own(first).Build())
	ends(t, UpToDate)(r.restore(RestoreRequest{Which: Oldest}))

	_, err = r.restore(RestoreRequest{Path: filepath.Join(r.dir, "missing.bin")})
	mustSay(t, err, "missing.bin")
	simcard.Create(r.sim.Dir, nil)
	_, err = r.restore(RestoreRequest{Which: Last})
	mustSay(t, err, "name the file")
}
