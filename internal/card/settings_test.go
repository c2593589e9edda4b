//go:build linux

package card_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func openChip(t *testing.T, c chip.Chip) *card.Session {
	session := judge.Must(card.Access{
		Tool:   judge.Must(mstflint.Find(filepath.Join(c.Bin(), "mstflint"))),
		Host:   card.Host{Sysfs: c.Sysfs(), LockDir: c.Dir},
		Target: finding.Target{Device: chip.Address},
	}.Open(t.Context()))
	t.Cleanup(session.Close)
	if err := session.Read(t.Context(), card.ToLook); err != nil {
		t.Fatal(err)
	}
	session.ReadSettings(t.Context())
	return session
}

func TestMstconfigAndFwkitReadEachOther(t *testing.T) {
	for seed := range judge.Seeds(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 2))
			c := chip.New(t, t.TempDir(), chip.Releases()[seed%2], testimage.Default().Build())
			c.UseMstconfig(t, chip.Debian12)
			c.WriteFlash([]int{0x17e000, 0x1fe000}[seed/2%2], testimage.StoredArea(testimage.RandomRecords(random, 8<<10)...))
			c.PowerCycle()
			session := openChip(t, c)

			changes := stored.LinkTypes(stored.InfiniBand, stored.Ethernet).With(stored.Values{stored.VFs: seed % 15})
			ours := session.Stored.Records.With(changes, nil)
			if err := session.WriteStored(judge.Must(session.Stored.StepsTo(ours, session.Hardware.SectorSize))); err != nil {
				t.Fatal(err)
			}
			if session.ReadSettings(t.Context()); session.MstconfigErr == nil {
				t.Error("mstconfig is used before the next boot")
			}
			c.PowerCycle()
			shown := judge.Must(session.Tool.Settings(t.Context(), chip.Address)).Values()
			for name, value := range ours.Values() {
				if shown[name] != value && (shown.Has(name) || changes.Has(name)) {
					t.Errorf("mstconfig reads %s = %d, want %d", name, shown[name], value)
				}
			}

			c.Store(t, "LINK_TYPE_P1=3")
			read := session.ReadStored(t.Context(), session.Firmware).Records
			if !maps.Equal(read.Values(), ours.Values().With(stored.Values{"LINK_TYPE_P1": 3})) ||
				read.Unnamed() != ours.Unnamed() {
				t.Errorf("fwkit reads %v", read.Values())
			}
		})
	}
}
