//go:build unix

package flash

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/card/gate"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
)

// The two promises of the gate, on the simulated card with its faults.
func TestPropertiesOfEveryBurn(t *testing.T) {
	checkProperties(t, 60, func(r rig, s scenario) (*Plan, bool) {
		var holds []byte
		if s.onCard != nil {
			holds = s.onCard.Build()
		}
		simcard.Create(r.sim.Dir, holds).Update(func(state *simcard.State) { state.Faults = s.faults })
		c := r.open()
		defer c.Close()
		plan := s.plan(r, c)
		result, _ := plan.Run(confirmed())
		return plan, result.State.Began() || r.sim.State().Burns > 0
	})
}

// The same on many more cases. No program is started, so there are no faults of mstflint.
func TestPropertiesOfEveryPlan(t *testing.T) {
	checkProperties(t, 400, func(r rig, s scenario) (*Plan, bool) {
		c := &card.Session{Tool: r.access.Tool, Store: r.access.Store}
		c.Device = r.sim.Dir
		c.Hardware = mstflint.Hardware{Hardware: fwimage.Hardware{ID: 0x1f7}, FlashSize: 2 << 20}
		if s.onCard == nil {
			c.QueryErr = &mstflint.Failure{Cause: mstflint.NoImage, Said: "No valid image found"}
			c.ReadErr = c.QueryErr
		} else {
			c.Content = s.onCard.Build()
			c.Firmware = firmware.OfImage("card", s.onCard.Image())
		}
		plan := s.plan(r, c)
		return plan, !plan.UpToDate && len(plan.Blocking()) == 0
	})
}

// checkProperties takes a function that carries a scenario out, and reports whether it burns.
func checkProperties(t *testing.T, cases int, carryOut func(rig, scenario) (*Plan, bool)) {
	base := stock()
	parent := t.TempDir()
	var runs, burns, guardedBurns, guardedRefusals int
	judge.Property(t, cases, func(t *rapid.T) {
		s := drawScenario(t, base)
		r := rigIn(judge.Must(os.MkdirTemp(parent, "")))
		defer os.RemoveAll(r.dir)
		if s.storeIsBroken {
			s.earlier = nil
			s.recorded = false
			r.access.Store.Dir = filepath.Join(os.DevNull, "backups")
		}
		plan, burnt := carryOut(r, s)
		changed := s.changedFields()
		runs++
		if !burnt {
			guardedRefusals += min(len(changed), 1)
			return
		}
		burns++
		guardedBurns += min(len(changed), 1)
		s.checkBackup(t, plan)
		if s.image.Code == nil {
			t.Fatal("an image without code is burnt")
		}
		for _, field := range changed {
			isMentioned := strings.Contains(strings.Join(plan.Notes, " "), field.Key)
			if !s.mayChange(field) && (!s.mayHaveMoved(field) || !isMentioned) {
				t.Fatalf("%s changes with only %v allowed: %+v", field.Key, s.allow, plan.Verdict)
			}
		}
	})
	t.Logf("%d runs, %d burns; guarded bits differ in %d burns and %d refusals",
		runs, burns, guardedBurns, guardedRefusals)
	if min(burns, guardedBurns, guardedRefusals) < runs/20 {
		t.Error("too few cases of one kind for the properties to mean much")
	}
}

func (s scenario) plan(r rig, c *card.Session) *Plan {
	if s.earlier != nil {
		r.save(s.earlier.Build())
	}
	if !s.restore {
		return judge.Must(PlanImage(context.Background(), c, Request{
			Image: firmware.OfImage("image", s.image.Image()), Identity: identity.Choice{MAC: s.mac},
			Allow: s.allow, Recover: s.recover,
		}))
	}
	store := r.write
	if s.recorded {
		store = r.save
	}
	request := RestoreRequest{Path: store(s.image.Build()), Allow: s.allow, Recover: s.recover}
	return judge.Must(PlanRestore(context.Background(), c, request))
}

// checkBackup knows that no fault lasts beyond two reads, so only an erased card is unreadable.
func (s scenario) checkBackup(t *rapid.T, plan *Plan) {
	if s.onCard == nil {
		if !s.recover && !s.restore {
			t.Fatal("an erased card is burnt, and nobody has asked for its recovery")
		}
		return
	}
	saved, err := os.ReadFile(plan.Backup)
	if err != nil || !bytes.Equal(saved, s.onCard.Build()) {
		t.Fatalf("a readable card is burnt without a true backup: %v; %+v", err, plan.Verdict)
	}
}

func hex(value uint32) string { return fmt.Sprintf("%#x", value) }

// valueAt reads the tables directly, so that it shares nothing with the gate.
func valueAt(image spec, field fieldmap.Field) uint32 {
	table := image.Tables[field.Table-1]
	at := slices.IndexFunc(table, func(word fwimage.Word) bool { return word.Address == field.Address })
	return (table[at].Value & field.Bits()) >> field.Bit
}

func (s scenario) changedFields() []fieldmap.Field {
	return slices.DeleteFunc(guardedFields(), func(field fieldmap.Field) bool {
		return s.onCard == nil || valueAt(*s.onCard, field) == valueAt(s.image, field) || !s.isLocated(field)
	})
}

func (s scenario) isLocated(field fieldmap.Field) bool {
	return locates(*s.onCard, field) || locates(s.image, field)
}

func locates(image spec, field fieldmap.Field) bool {
	_, located := fieldmap.Open(image.Image()).View.Read(field.Key)
	return located
}

func (s scenario) isAnotherRelease() bool {
	return s.onCard.PSID != s.image.PSID || s.onCard.Version != s.image.Version
}

// mayChange and mayHaveMoved list every way in which docs/gate.md lets a guarded bit change.
func (s scenario) mayChange(field fieldmap.Field) bool {
	check := gate.CheckOf(inicfg.Describe("", field.Key).Category)
	if slices.Contains(s.allow, check) || (field.Key == "num_of_ports" && slices.Contains(s.allow, gate.PortCount)) {
		return true
	}
	// No burn ties the earlier backup to the card, so its MAC must excuse nothing.
	return s.followsEthernet(field) || s.mayBeVendorsChoice(field)
}

// mayHaveMoved reports a place that only one of two builds confirms. The other's text must be
// silent on the key, or agree with the first where the place is only probable.
func (s scenario) mayHaveMoved(field fieldmap.Field) bool {
	confirming, other := *s.onCard, s.image
	if locates(other, field) {
		confirming, other = other, confirming
	}
	sameCode := len(confirming.Code) == len(other.Code)
	if locates(other, field) || other.INI == nil || sameCode || !s.isAnotherRelease() {
		return false
	}
	stated, isStated := judge.Must(inicfg.Parse(other.INI)).Value(field.Key).Number()
	return !isStated || (field.Evidence == fieldmap.Probable && uint32(stated) == valueAt(confirming, field))
}

func (s scenario) followsEthernet(field fieldmap.Field) bool {
	if !strings.HasPrefix(field.Key, "tx_lane_polarity") {
		return false
	}
	ethernet := fieldmap.Field{Place: testimage.PlaceOf("eth_" + field.Key)}
	return valueAt(s.image, field) == valueAt(s.image, ethernet)
}

// mayBeVendorsChoice reports a probable place in an image that cannot be told from a vendor's.
func (s scenario) mayBeVendorsChoice(field fieldmap.Field) bool {
	if field.Evidence != fieldmap.Probable || s.image.INI == nil {
		return false
	}
	stated := func(image spec) inicfg.Value { return judge.Must(inicfg.Parse(image.INI)).Value(field.Key) }
	textsDiffer := s.onCard.INI != nil && stated(*s.onCard) != stated(s.image)
	return s.isAnotherRelease() && !textsDiffer
}
