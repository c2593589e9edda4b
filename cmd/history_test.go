//go:build unix

package cmd_test

import (
	"os"
	"strings"
	"testing"

	"fwkit/internal/identity"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/mirror"
)

func TestAnotherCardsMACBringsNoHistory(t *testing.T) {
	sfp, qsfp := mirror.Spec("MCX312B-XCCT"), mirror.Spec("MCX353A-FCCT")
	t.Run("given by a burn", func(t *testing.T) {
		r := rigOf(t, chip.Debian12, sfp)
		r.run(0, "backup")
		second := onCard(qsfp)
		second.Identity.MACs = identity.MACsFrom(cardMAC + 16)
		r.bootWith(second.Build())
		r.run(0, "flash", "--identity-from", r.backups()[0], "--confirm", qsfp.PSID)
		r.says(r.run(3, "restore", "--confirm", sfp.PSID, r.backups()[0]), "port-count", "!own backup")
		r.run(0, "restore", "--oldest", "--confirm", qsfp.PSID)
		r.mustHold(second)
	})
	t.Run("clones", func(t *testing.T) {
		r := rigOf(t, chip.Debian12, sfp)
		r.run(0, "backup")
		r.bootWith(onCard(qsfp).Build())
		r.says(r.run(3, "restore", "--oldest", "--confirm", sfp.PSID), "psid-change", "port-count", "whole gate")
	})
	t.Run("serial numbers", func(t *testing.T) {
		r := rigOf(t, chip.Debian12, sfp)
		r.card.SetVPD(chip.VPD{SerialNumber: "MT1438X00001"})
		r.run(0, "backup")
		r.bootWith(onCard(qsfp).Build())
		r.says(r.run(0, "restore", "--oldest", "--dry-run"), "own backup")
		r.card.SetVPD(chip.VPD{SerialNumber: "MT1438X00002"})
		r.says(r.run(2, "restore", "--oldest"), "no earlier backup")
	})
}

func TestEachUndoGoesOneSoundStepBack(t *testing.T) {
	r := stockRig(t, chip.Debian13)
	r.write("next.bin", nextUpdate().Build())
	r.run(0, "flash", "--confirm", stockPSID, "update.bin")
	r.spoilNextBurn()
	r.run(4, "flash", "--confirm", stockPSID, "next.bin")
	r.card.ClearFaults()
	r.card.SetFor(chip.Burn, "CHIP_KILL=3")
	output, _ := r.typed("fwkit flash -d " + device + " next.bin --confirm " + stockPSID)
	r.card.ClearFaults()
	r.says(output, "--recover "+r.backupOf("2.42.5001"))
	r.run(0, "unlock", "--yes")
	r.run(0, "flash", "--confirm", stockPSID, "next.bin")

	r.says(r.run(0, "restore", "--last", "--confirm", stockPSID), "passed over")
	r.mustHold(onCard(updateSpec()))
	r.run(0, "restore", "--last", "--confirm", stockPSID)
	r.mustHold(onCard(boardSpec("mcx354a-fcc")))
	r.says(r.run(2, "restore", "--last"), "no earlier backup")
}

// backupOf returns the first backup of a firmware version.
func (r *rig) backupOf(version string) string {
	for _, path := range r.backups() {
		if strings.Contains(readPage(strings.TrimSuffix(path, "bin")+"json"), version) {
			return path
		}
	}
	r.Fatal("there is no backup of " + version)
	return ""
}

func TestWhatHidesABackupIsReported(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.run(0, "flash", "--confirm", stockPSID, "update.bin")
	r.run(0, "flash", "--confirm", stockPSID, "--profile", "56gbe")
	record := strings.TrimSuffix(r.backupOf("2.42.5000"), "bin") + "json"
	if err := os.Truncate(record, 100); err != nil {
		t.Fatal(err)
	}
	r.says(r.run(2, "restore", "--oldest", "--confirm", stockPSID), record+" is damaged")
	r.says(r.run(0, "backup", "--list"), record+" is damaged")
	r.says(r.run(2, "backup", "--list", "--backup-dir", "update.bin"), "cannot be read", "!No backup")
	r.says(r.run(2, "restore", "--last", "--backup-dir", "update.bin"), "cannot be read", "!no earlier")
}

func TestDefaultFolderInMemoryIsRefused(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	inMemory, err := os.MkdirTemp("/dev/shm", "fwkit-test-")
	if err != nil || !isInMemory(inMemory) {
		t.Skip("this machine has no folder in memory")
	}
	defer os.RemoveAll(inMemory)
	r.env = append(r.env, "XDG_STATE_HOME="+inMemory)
	r.says(r.run(2, "backup"), "in memory", "--backup-dir")
	r.says(r.run(3, "flash", "--confirm", stockPSID, "update.bin"), "in memory", "--backup-dir")
	r.run(0, "flash", "--confirm", stockPSID, "--backup-dir", "disk", "update.bin")
}
