//go:build unix

package cmd_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// dellToStock names the checks that the Dell's cross-flash needs.
const dellToStock = "psid-change,wiring,clock,flash"

func TestUpdateKeepsTheCardsIdentityAndIsDoneOnce(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.says(r.run(0, "flash", "--dry-run", "update.bin"), "2.42.5000 -> 2.42.5001", "--use_image_rom", "no finding")
		r.says(r.run(3, "flash", "update.bin"), "--confirm "+stockPSID)
		r.run(3, "flash", "--confirm", "MT_WRONG", "update.bin")
		if r.burns() > 0 {
			t.Fatal("the card was burnt without a confirmation")
		}
		r.says(r.run(0, "flash", "--confirm", stockPSID, "update.bin"), "verified", "Power off", "!--port-type")
		r.mustHold(onCard(updateSpec()))
		r.says(r.run(0, "flash", "update.bin"), "already holds", "Power off")
		if r.burns() != 1 || len(r.backups()) != 1 {
			t.Errorf("%d burns, backups %v", r.burns(), r.backups())
		}
		record := judge.Must(os.ReadFile(strings.TrimSuffix(r.backups()[0], "bin") + "json"))
		r.says(string(record), `"format": 2`, cardMAC.String())
		if release == chip.Debian12 { // The other mstconfig refuses the card.
			r.says(string(record), `"LINK_TYPE_P1": "VPI(3)"`)
		}
		if left := judge.Must(filepath.Glob(r.dir + "/fwkit-*/*")); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}

func TestCrossFlashAndBack(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		dell := onCard(boardSpec("dell-mcx384a"))
		dell.Identity.GUIDs = identity.NoGUIDs()
		r := newRig(t, release, dell.Build())
		r.says(r.run(3, "flash", "--confirm", stockPSID, "--allow", "psid-change", "update.bin"),
			"stays Polling", "add --allow wiring,clock,flash")
		r.says(r.run(0, "flash", "--confirm", stockPSID, "--allow", dellToStock, "update.bin"),
			"derived from its MAC", "--port-type ib")
		r.mustHold(onCard(updateSpec()))
		r.run(0, "restore", "--confirm", dell.PSID)
		r.mustHold(dell)
		r.run(0, "flash", "--confirm", stockPSID, "--allow", dellToStock, "update.bin")
		r.says(r.run(0, "flash", "--guid", "0002c90300aa0010", "-n", "update.bin"), "no finding")
		r.run(0, "backup")
		r.says(r.run(2, "restore"), "several backups", "--oldest", stockPSID, dell.PSID)
	})
}

func TestLastScreenBeforeTheQuestionHasWhatMatters(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := newRig(t, release, onCard(boardSpec("dell-mcx384a")).Build())
		linesOf := func(flags ...string) []string {
			output, _ := r.command("flash", append(flags, "--allow", dellToStock, "update.bin")...).Output()
			return strings.Split(string(output), "\n")
		}
		lines := linesOf()
		r.says(strings.Join(lines[len(lines)-24:], "\n"), device, "From    DEL1110001023, 2.30.4212", "To      "+stockPSID,
			"psid-change:", "wiring:", "clock:", "flash:", r.backups()[0])
		if all := linesOf("--all"); len(lines) > 40 || len(all) < 150 {
			t.Errorf("%d lines, and %d with --all", len(lines), len(all))
		}
	})
}

func TestSuggestedConfirmationIsQuoted(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		odd := updateSpec()
		odd.PSID = "A;touch x"
		r := stockRig(t, release)
		r.write("odd.bin", odd.Build())
		r.says(r.run(3, "flash", "--allow", "psid-change", "odd.bin"), "--confirm 'A;touch x'")
	})
}

func TestMstflintsTrapsAreAvoided(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		type spec = testimage.Spec
		for name, c := range map[string]struct {
			change func(*spec)
			allow  string
		}{
			"no ROM is grafted":      {func(s *spec) { s.ROM = nil }, "rom-loss"},
			"blank GUIDs in a file":  {func(s *spec) { s.Identity.Blank = true }, ""},
			"a non-failsafe image":   {func(s *spec) { s.NonFailsafe = true }, "non-failsafe"},
			"another settings area":  {func(s *spec) { s.ConfigPad = 1 }, ""},
			"more than one stripe":   {func(s *spec) { s.Code[0] = make([]byte, 600<<10) }, ""},
			"another card's address": {func(s *spec) { s.Identity.MACs[0] = 0x0002c9aa0001 }, ""},
		} {
			t.Run(name, func(t *testing.T) {
				r := stockRig(t, release)
				image := updateSpec()
				c.change(&image)
				r.write("image.bin", append(image.Build(), "junk"...))
				args := []string{"--confirm", stockPSID, "image.bin"}
				if c.allow != "" {
					args = append(args, "--allow", c.allow)
				}
				output := r.run(0, "flash", args...)
				r.mustHold(onCard(image))
				r.says(output, "!--use_image_guids", "!--no_")
				if strings.Contains(output, "identity of its own") != (name == "another card's address") {
					t.Error(output)
				}
			})
		}
	})
}

func TestRefusalsNeverBurn(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		confirmed := func(args ...string) []string { return append(args, "--confirm", stockPSID) }
		sample := filepath.Join(judge.Root(), "testdata", "mcx354a.bin")
		r.says(r.run(3, "flash", confirmed(sample)...), "no flag overrides sample")
		r.write("short.bin", updateSpec().Build()[:1000])
		r.says(r.run(3, "flash", confirmed("short.bin")...), "truncated")
		noFolder := confirmed("--backup-dir", "update.bin/x", "update.bin")
		r.says(r.run(3, "flash", noFolder...), "no-backup")
		r.says(r.run(3, "flash", append(noFolder, "--recover", "--mac", "0002c9aa0011")...), "no-backup")
		r.run(2, "flash", "--allow", "all", "update.bin")
		r.run(2, "flash", "--allow", "no-backup", "update.bin")
		r.says(r.run(2, "flash"), "there is nothing to burn; name an IMAGE")

		other := onCard(updateSpec())
		other.Identity.MACs[0] += 16
		r.write("other.bin", other.Build())
		r.says(r.run(3, "restore", confirmed("other.bin")...), "another card's backup")
		r.write(strings.TrimPrefix(r.backups()[0], r.dir), onCard(updateSpec()).Build())
		r.says(r.run(2, "restore", confirmed()...), "has changed since")
		if r.burns() > 0 {
			t.Error("the card was burnt")
		}
	})
}

func TestDamagedCardIsBackedUpAndFlashed(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		// mstflint cannot query a card whose ROM is damaged.
		for damaged, flags := range map[fwimage.SectionType][]string{
			fwimage.SectionDDR: nil,
			fwimage.SectionROM: {"--allow", "non-failsafe"},
		} {
			t.Run(damaged.String(), func(t *testing.T) {
				image := onCard(boardSpec("mcx354a-fcc")).Image()
				for _, section := range image.Sections() {
					if section.Type == damaged {
						section.Payload[len(section.Payload)-2]++
					}
				}
				r := newRig(t, release, image.Bytes())
				r.says(r.run(0, "backup"), "damaged")
				r.run(0, "flash", append(flags, "--confirm", stockPSID, "update.bin")...)
				r.mustHold(onCard(updateSpec()))
			})
		}
	})
}

func TestCardInRecovery(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.run(0, "backup")
		r.bootWith(nil)
		r.says(r.run(3, "flash", "--confirm", stockPSID, "update.bin"), "--recover")
		r.says(r.run(3, "flash", "--profile", "56gbe"), "name an IMAGE")
		r.says(r.run(2, "restore"), "name the file", r.backups()[0])
		r.run(0, "restore", "--confirm", stockPSID, r.backups()[0])
		r.mustHold(onCard(boardSpec("mcx354a-fcc")))

		r.bootWith(nil)
		r.says(r.run(2, "flash", "--recover", "--guid", "f452140300aa0070", "update.bin"), "needs --mac")
		recovery := []string{"--recover", "--mac", "F4:52:14:AA:00:71", "--confirm", stockPSID, "update.bin"}
		r.card.Set("CHIP_HW=0x1f5")
		r.card.PowerCycle()
		r.says(r.run(3, "flash", recovery...), "wrong-chip")
		r.card.Set("CHIP_HW=0x1f7")
		want := onCard(updateSpec())
		want.VSD = updateSpec().VSD
		for _, guid := range [][]string{nil, {"--guid", "f452:1403:00aa:0070"}} {
			r.bootWith(nil)
			r.says(r.run(0, "flash", slices.Concat(recovery, guid)...), "no backup")
			r.mustHold(want)
		}
	})
}

func TestPlaceholdersFindNoBackup(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.run(0, "backup")
		own := r.backups()[0]
		r.bootWith(boardSpec("mcx354a-fcc").Build())
		r.says(r.run(0, "flash", "-n", "update.bin"), "placeholder", "--guid", "had the MAC "+cardMAC.String())
		r.says(r.run(2, "restore"), "placeholder")
		r.run(0, "flash", "--identity-from", own, "--confirm", stockPSID)
		if r.card.Image().Identity() != onCard(updateSpec()).Identity {
			t.Error(r.card.Image().Identity())
		}
	})
}

func TestOnlyARecordedBackupIsWavedThrough(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		dell := onCard(boardSpec("dell-mcx384a"))
		r.write("dell.bin", dell.Build())
		r.says(r.run(3, "restore", "--confirm", dell.PSID, "dell.bin"), "No record", "--allow psid-change")
		r.bootWith(nil)
		r.says(r.run(3, "restore", "--confirm", stockPSID, "update.bin"), "vendor's file")
	})
}

func TestBackupsFollowACardToItsNewMAC(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		dell := onCard(boardSpec("dell-mcx384a"))
		r := newRig(t, release, dell.Build())
		r.says(r.run(0, "flash", "--mac", "248a07999990", "--confirm", stockPSID, "--allow", dellToStock, "update.bin"),
			"MAC "+cardMAC.String()+" -> 248a07999990", "!keeps")
		r.says(r.run(0, "restore", "--confirm", dell.PSID), "own backup")
		r.mustHold(dell)
	})
}

func TestArchiveGivesTheImageWithTheCardsPSID(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		dell := testimage.File{Name: "a.bin", Data: boardSpec("dell-mcx384a").Build()}
		two := testimage.Tgz(dell, testimage.File{Name: "b.bin", Data: updateSpec().Build()})
		r.write("two.tgz", two)
		r.says(r.run(3, "flash", "-n", "--psid", "DEL1110001023", "two.tgz"), "psid-change")

		piped := r.command("flash", "-n", "--format", "json", "-")
		piped.Stdin = bytes.NewReader(two)
		if state, _ := r.state(piped); state != "dry-run" {
			t.Errorf("from standard input, the run ends as %q", state)
		}
		r.says(r.run(0, "flash", "--confirm", stockPSID, "two.tgz"), "the card's PSID")
		r.mustHold(onCard(updateSpec()))
	})
}

func TestCardUnderTheNameThatDevicesShows(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.renameRDMADevice("ibp4s0")
		r.run(0, "flash", "-d", "ibp4s0", "--confirm", stockPSID, "update.bin")
		r.mustHold(onCard(updateSpec()))
	})
}
