//go:build unix

package cmd_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
)

const firstCopy, secondCopy = 0x17e000, 0x1fe000

func withCardIdentity(image *fwimage.Image) []byte {
	return judge.Must(image.WithIdentity(onCard(testimage.Spec{}).Identity)).Bytes()
}

// runnableRig has a card whose image the model runs.
func runnableRig(t *testing.T, release chip.Release, board string) *rig {
	return newRig(t, release, withCardIdentity(mirror.Runnable(t, board)))
}

func linkTypes(number int) map[string]int {
	return map[string]int{"LINK_TYPE_P1": number, "LINK_TYPE_P2": number}
}

func TestUndoEndsOnEthernet(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := runnableRig(t, release, "MCX314A-BCCT")
		psid := r.card.Image().Info().PSID
		r.run(0, "flash", "-p", "vpi", "--confirm", psid)
		r.card.PowerCycle()
		r.run(0, "config", "--port-type", "ib", "-y")
		r.mustBootAs("InfiniBand InfiniBand")

		r.says(r.run(3, "restore", "--last", "--keep-settings", "--confirm", psid), "no-port", "not made for")
		r.says(r.run(0, "restore", "--last", "--dry-run"), "Type of port 1 ib -> auto")
		r.mustStore(linkTypes(1))
		r.says(r.run(0, "restore", "--last", "--confirm", psid), "The settings are stored")
		r.mustStore(nil)
		r.mustBootAs("Ethernet Ethernet")
		r.run(0, "doctor")
	})
}

func TestConfigNeedsNoMstconfig(t *testing.T) {
	r := runnableRig(t, chip.Debian13, "MCX354A-FCCT")
	r.says(r.run(3, "config", "--port-type", "eth"), "in a way that has not been tried on a card, add --yes")
	r.says(r.run(0, "config", "--port-type", "eth", "-y"), "old settings are saved", "!modprobe")
	r.says(r.run(0, "config", "--port-type", "eth", "-y"), "already")
	r.mustBootAs("Ethernet Ethernet")
	r.run(0, "config", "--vfs", "16", "--boot-rom", "off", "-y")
	answer := judge.AskfwWith(t, r.card.Flash(), "--stored", "--flash")
	wanted := map[string]int{"LINK_TYPE_P2": 2, "NUM_OF_VFS": 16, "BOOT_OPTION_ROM_EN_P2": 0, "BOOT_VLAN_P1": 1}
	for name, want := range wanted {
		if got := answer.Stored.Settings[name].Stored; got == nil || *got != want || answer.Ports[1].InfiniBand {
			t.Errorf("%s: the firmware answers %s", name, answer.JSON)
		}
	}
	for _, operation := range r.card.Trace().Operations {
		if at := operation.At &^ 0x1fff; at != firstCopy && at != secondCopy || operation.Length > 0x1000 {
			t.Errorf("outside the two copies: %+v", operation)
		}
	}
	r.write("dump.bin", r.card.Flash())
	r.says(r.offline(0, "info", "dump.bin"), "Virtual functions 16 16 8")
}

// A call of mstflint makes one operation for each page, and the cut hits each call in turn.
func TestAPowerCutLeavesTheOldSettingsOrTheNew(t *testing.T) {
	r := stockRig(t, chip.Debian13)
	r.card.Store(t, "LINK_TYPE_P1=1", "LINK_TYPE_P2=1")
	before := r.card.Flash()
	r.write("cutting/mstflint", fmt.Appendf(nil, `#!/bin/sh
case " $* " in *" e "* | *" wbne "* | *" wwne "*)
  echo >>%[1]s/writes
  [ "$(wc -l <%[1]s/writes)" = "$CUT_AT" ] && export CHIP_CUT=1
esac
exec %[1]s/bin/mstflint "$@"
`, r.dir))
	if err := os.Chmod(filepath.Join(r.dir, "cutting/mstflint"), 0o777); err != nil {
		t.Fatal(err)
	}
	var left []string
	for code := -1; code != 0; {
		r.card.WriteFlash(0, before)
		r.card.PowerCycle()
		r.write("writes", nil)
		command := r.command("config", "--port-type", "eth", "-y", "--format", "json", "--mstflint", "cutting/mstflint")
		command.Env = append(slices.Clone(r.env), fmt.Sprint("CUT_AT=", len(left)+1))
		var state string
		state, code = r.state(command)
		left = append(left, fmt.Sprint(state, " ", r.card.Stored()["LINK_TYPE_P1"], r.card.Stored()["LINK_TYPE_P2"]))
		if code != 0 && code != 4 {
			t.Fatal("exit", code)
		}
	}
	if got := slices.Compact(
		slices.Clone(left),
	); len(left) < 7 ||
		!slices.Equal(got, []string{"unchanged 1 1", "stored 2 2"}) {
		t.Error(left)
	}
}

func TestTheStatesOfTheAreaAreToldApart(t *testing.T) {
	flat := boardSpec("mcx354a-fcc")
	flat.NonFailsafe = true
	corrupt := testimage.StoredArea(testimage.Record{Kind: 0x13, Word: 4})
	corrupt[len(corrupt)-10] ^= 1
	for status, c := range map[string]struct {
		spec    testimage.Spec
		prepare func(*rig)
		code    int
	}{
		"nothing-stored": {boardSpec("mcx354a-fcc"), func(*rig) {}, 0},
		"ignored":        {vpiBoardWith(map[string]uint32{"nv_cfg_en": 0}), func(*rig) {}, 0},
		"not-failsafe":   {flat, func(*rig) {}, 0},
		"corrupt":        {boardSpec("mcx354a-fcc"), func(r *rig) { r.card.WriteFlash(firstCopy, corrupt) }, 2},
		"unread":         {boardSpec("mcx354a-fcc"), func(r *rig) { r.card.Set(fmt.Sprint("CHIP_FLAKY=", firstCopy)) }, 2},
	} {
		t.Run(status, func(t *testing.T) {
			r := rigOf(t, chip.Debian13, c.spec)
			c.prepare(r)
			r.says(r.run(c.code, "config", "--format", "json"), fmt.Sprintf(`"status": %q`, status))
			if status == "corrupt" {
				r.says(r.run(1, "doctor"), "corrupt", "--reset")
				r.says(r.run(3, "config", "--port-type", "auto", "-y"), "--reset", "!already")
				r.run(0, "config", "--reset", "-y")
				r.run(0, "doctor")
			}
		})
	}
}

func TestResetCuresAnAreaThatMstconfigStillReads(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.card.Store(t, "NUM_OF_VFS=4")
	r.card.WriteFlash(firstCopy+12, []byte("\x7f\xfd\x30\x01\x00\x00\x00\x00")) // a record with a wrong length
	r.run(0, "config", "--reset", "-y")
	r.says(r.run(0, "config"), "Nothing is stored")
}

func TestRestorePutsBackRecordsThatMstconfigDoesNotKnow(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	area := testimage.StoredArea(testimage.Record{Kind: 0x3001, Word: 7}, testimage.Record{Kind: 0x13, Word: 4})
	r.card.WriteFlash(firstCopy, area)
	r.run(0, "backup")
	saved := r.backups()[0]
	r.run(0, "config", "--reset", "-y")
	r.says(r.run(0, "restore", saved, "--confirm", stockPSID), "The image stays", "8 MB -> 16 MB")
	r.says(r.run(0, "config"), "1 record that fwkit has no name for")
	r.says(r.run(0, "restore", saved), "left alone")
	if r.burns() != 0 {
		t.Error("it burnt")
	}
}

func TestRestoreOfAFormat1BackupClearsAHiddenPortType(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := rigOf(t, release, mirror.Spec("MCX314A-BCCT"))
		psid := r.card.Image().Info().PSID
		r.run(0, "flash", "-p", "vpi", "--confirm", psid)
		path := strings.TrimSuffix(r.backups()[0], ".bin") + ".json"
		var record map[string]json.RawMessage
		if err := json.Unmarshal(judge.Must(os.ReadFile(path)), &record); err != nil {
			t.Fatal(err)
		}
		delete(record, "stored")
		record["format"] = []byte("1")
		record["mstconfig"] = []byte(`{"SRIOV_EN": "True(1)", "NUM_OF_VFS": "4", "LOG_BAR_SIZE": "3"}`)
		r.write(judge.Must(filepath.Rel(r.dir, path)), judge.Must(json.Marshal(record)))
		r.card.PowerCycle()
		r.card.Store(t, "LINK_TYPE_P1=1", "LINK_TYPE_P2=1")

		r.says(r.run(0, "restore", "--last", "--confirm", psid), "port types are cleared")
		r.mustStore(map[string]int{"SRIOV_EN": 1, "NUM_OF_VFS": 4})
	})
}
