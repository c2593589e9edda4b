//go:build unix

package cmd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
)

func TestUpdateKeepsTheCardsIdentityAndIsDoneOnce(t *testing.T) {
	r := stockRig(t)
	r.says(r.run(0, "flash", "--dry-run", "update.bin"), "2.42.5000 -> 2.42.5001", "--use_image_rom b", "no finding")
	r.says(r.run(3, "flash", "update.bin"), "--confirm "+stockPSID)
	r.run(3, "flash", "--confirm", "MT_WRONG", "update.bin")
	if r.card.State().Burns > 0 {
		t.Fatal("burnt unconfirmed")
	}
	r.says(r.run(0, "flash", "--confirm", stockPSID, "update.bin"), "verified", "Power off", "fwkit config -d "+device)
	r.mustHold(onCard(updateSpec()))
	r.says(r.run(0, "flash", "update.bin"), "already holds", "Power off")
	if r.card.State().Burns != 1 || len(r.backups()) != 1 {
		t.Errorf("%d burns, backups %v", r.card.State().Burns, r.backups())
	}
	r.says(string(judge.Must(os.ReadFile(strings.TrimSuffix(r.backups()[0], "bin")+"json"))), `"format": 1`, `"LINK_TYPE_P1": "VPI(3)"`, cardMAC.String())
	if left := judge.Must(filepath.Glob(r.dir + "/fwkit-*/*")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestCrossFlashAndBack(t *testing.T) {
	dell, none := onCard(boardSpec("dell-mcx384a")), fwimage.NoGUID
	dell.Identity.GUIDs = [4]fwimage.GUID{none, none, none, none}
	r := newRig(t, dell.Build())
	r.says(r.run(3, "flash", "--confirm", stockPSID, "--allow", "psid-change", "update.bin"), "stays Polling", "add --allow wiring,clock,flash")
	r.says(r.run(0, "flash", "--confirm", stockPSID, "--allow", "psid-change,wiring,clock,flash", "update.bin"), "derived from its MAC")
	r.mustHold(onCard(updateSpec()))
	r.run(0, "restore", "--confirm", dell.PSID)
	r.mustHold(dell)
	r.run(0, "flash", "--confirm", stockPSID, "--allow", "psid-change,wiring,clock,flash", "update.bin")
	r.says(r.run(3, "flash", "--guid", "0002c90300aa0010", "-n", "update.bin"), "oldest backup", "--allow wiring")
	r.run(0, "backup")
	r.says(r.run(2, "restore"), "several backups", stockPSID, dell.PSID)
}

func TestMstflintsTrapsAreAvoided(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*testimage.Spec)
		allow  string
	}{
		"no ROM is grafted":      {func(s *testimage.Spec) { s.ROM = nil }, "rom-loss"},
		"blank GUIDs in a file":  {func(s *testimage.Spec) { s.Identity.Blank = true }, "wiring"},
		"a non-failsafe image":   {func(s *testimage.Spec) { s.NonFailsafe = true }, "non-failsafe,settings-loss"},
		"another settings area":  {func(s *testimage.Spec) { s.ConfigPad = 1 }, "settings-loss"},
		"more than one stripe":   {func(s *testimage.Spec) { s.Code[0] = make([]byte, 600<<10) }, "wiring"},
		"another card's address": {func(s *testimage.Spec) { s.Identity.MACs[0] = 0x0002c9aa0001 }, "wiring"},
	} {
		t.Run(name, func(t *testing.T) {
			r, spec := stockRig(t), updateSpec()
			c.change(&spec)
			r.write("image.bin", append(spec.Build(), "junk"...))
			output := r.run(0, "flash", "--confirm", stockPSID, "--allow", c.allow, "image.bin")
			r.mustHold(onCard(spec))
			r.says(output, "!--use_image_guids", "!--no_")
			if strings.Contains(output, "identity of its own") != (name == "another card's address") {
				t.Error(output)
			}
		})
	}
}

func TestRefusalsNeverBurn(t *testing.T) {
	r := stockRig(t)
	everything := []string{"--confirm", stockPSID, "--allow", "psid-change,wiring,clock,flash,port-count,downgrade,non-failsafe,rom-loss,text-only,settings-loss"}
	r.says(r.run(3, "flash", append(everything, filepath.Join(judge.Root(), "testdata", "mcx354a.bin"))...), "sample")
	r.write("short.bin", updateSpec().Build()[:1000])
	r.says(r.run(3, "flash", append(everything, "short.bin")...), "truncated")
	r.says(r.run(3, "flash", append(everything, "--backup-dir", "update.bin/x", "update.bin")...), "no-backup")
	r.says(r.run(3, "flash", append(everything, "--recover", "--guid", "0002c90300aa0010", "--mac", "0002c9aa0011", "--backup-dir", "update.bin/x", "update.bin")...), "no-backup")
	r.run(2, "flash", "--allow", "all", "update.bin")
	other := onCard(updateSpec())
	other.Identity.MACs[0] += 16
	r.write("other.bin", other.Build())
	r.says(r.run(3, "restore", append(everything, "other.bin")...), "another card's backup")
	r.write(strings.TrimPrefix(r.backups()[0], r.dir), onCard(updateSpec()).Build())
	r.says(r.run(2, "restore", "--confirm", stockPSID), "has changed since")
	if r.card.State().Burns > 0 {
		t.Error("the card was burnt")
	}
}

func TestDamagedCardIsBackedUpAndFlashed(t *testing.T) {
	for name, section := range map[string]fwimage.SectionType{"code": fwimage.SectionDDR, "ROM, so that no query works": fwimage.SectionROM} {
		t.Run(name, func(t *testing.T) {
			image := onCard(boardSpec("mcx354a-fcc")).Image()
			for _, s := range image.Sections() {
				if s.Type == section {
					s.Payload[len(s.Payload)-2]++
				}
			}
			r := newRig(t, image.Bytes())
			r.says(r.run(0, "backup"), "damaged")
			r.run(0, "flash", "--confirm", stockPSID, "--allow", "non-failsafe", "update.bin")
			r.mustHold(onCard(updateSpec()))
		})
	}
}

func TestCardInRecovery(t *testing.T) {
	r := stockRig(t)
	r.run(0, "backup")
	erase := func() { simcard.Create(r.card.Dir, nil) }
	erase()
	r.says(r.run(3, "flash", "--confirm", stockPSID, "update.bin"), "--recover")
	r.says(r.run(2, "restore"), "name the file", r.backups()[0])
	r.run(0, "restore", "--confirm", stockPSID, r.backups()[0])
	r.mustHold(onCard(boardSpec("mcx354a-fcc")))

	erase()
	r.run(2, "flash", "--recover", "update.bin")
	recovery := []string{"--recover", "--guid", "f452:1403:00aa:0070", "--mac", "F4:52:14:AA:00:71", "--confirm", stockPSID, "update.bin"}
	r.card.Update(func(s *simcard.State) { s.Hardware.ID = 0x1f5 })
	r.says(r.run(3, "flash", recovery...), "wrong-chip")
	erase()
	r.says(r.run(0, "flash", recovery...), "no backup")
	want := onCard(updateSpec())
	want.VSD = updateSpec().VSD
	r.mustHold(want)
}

func TestPlaceholdersFindNoBackup(t *testing.T) {
	r := stockRig(t)
	r.run(0, "backup")
	own := r.backups()[0]
	simcard.Create(r.card.Dir, boardSpec("mcx354a-fcc").Build())
	r.says(r.run(0, "flash", "-n", "update.bin"), "placeholder", "--guid", "had the MAC "+cardMAC.String())
	r.says(r.run(2, "restore"), "placeholder")
	r.run(0, "flash", "--identity-from", own, "--confirm", stockPSID, "update.bin")
	if r.card.Boots().Identity() != onCard(updateSpec()).Identity {
		t.Error(r.card.Boots().Identity())
	}
}

func TestOnlyARecordedBackupIsWavedThrough(t *testing.T) {
	r := stockRig(t)
	dell := onCard(boardSpec("dell-mcx384a"))
	r.write("dell.bin", dell.Build())
	r.says(r.run(3, "restore", "--confirm", dell.PSID, "dell.bin"), "No record", "--allow psid-change")
	simcard.Create(r.card.Dir, nil)
	r.says(r.run(3, "restore", "--confirm", stockPSID, "update.bin"), "vendor's file")
}

func TestBackupsFollowACardToItsNewMAC(t *testing.T) {
	dell := onCard(boardSpec("dell-mcx384a"))
	r := newRig(t, dell.Build())
	r.run(0, "flash", "--mac", "248a07999990", "--confirm", stockPSID, "--allow", "psid-change,wiring,clock,flash", "update.bin")
	r.says(r.run(0, "restore", "--confirm", dell.PSID), "own backup")
	r.mustHold(dell)
}
