//go:build unix

package cmd_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/testimage"
)

// The tests of this file run the commands that doctor gives, word for word.

func TestDoctorOnOldFirmware(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		spec := boardSpec("mcx354a-fcc")
		spec.Version.Minor = 36
		r := rigOf(t, release, spec)
		text, commands := r.diagnose("firmware-behind?")
		r.says(text, "2.36.5000", "latest that is known is 2.42.5000", "!No problem found")
		r.says(r.run(0, "devices"), "2.36.5000 2.42.5000", "--want latest")
		r.follow(commands, "--want latest")
		r.card.PowerCycle()
		r.diagnose("")
	})
}

func TestDoctorLeadsTheDellThroughItsTrials(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := rigOf(t, release, boardSpec("dell-mcx384a"))
		r.diagnose("firmware-too-old")
		r.write("stock.bin", boardSpec("mcx354a-fcc").Build())
		r.shell("fwkit flash -d " + device + " --allow psid-change,wiring,clock,flash stock.bin")
		text, commands := r.diagnose("power-cycle")
		r.says(text, "still runs 2.30.4212 for DEL1110001023")
		if commands != nil {
			t.Error("only the power cycle is needed, but doctor gives", commands)
		}

		r.pullCables()
		text, commands = r.diagnose("polling")
		r.says(text, "best suspect is the reference clock", "ref_clk_to_use 1 -> 0", "second is that the cage pins",
			"Trial 0", "dell-mcx384a-wiring", "!port_swap_en")
		r.follow(commands, "dell-mcx384a-clock")

		r.card.PowerCycle()
		text, commands = r.diagnose("polling")
		r.says(text, "that is not the cause", "!dell-mcx384a-clock")
		r.follow(commands, "dell-mcx384a-wiring")

		r.card.PowerCycle()
		text, _ = r.diagnose("polling")
		r.says(text, "No trial is left", "fwkit report")
	})
}

func TestDoctorRepairsUnsetGUIDs(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		spec := onCard(boardSpec("mcx354a-fcc"))
		spec.Identity.GUIDs = [4]fwimage.GUID{fwimage.NoGUID, fwimage.NoGUID, fwimage.NoGUID, fwimage.NoGUID}
		r := newRig(t, release, spec.Build())
		_, commands := r.diagnose("unset-guids")
		r.follow(commands, "flash")
		r.diagnose("power-cycle")
		r.card.PowerCycle()
		r.diagnose("")
	})
}

func TestDoctorNeverAdvisesAResetOfAnUnsoundCard(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.unloadRDMADriver()
		text, _ := r.diagnose("ports-unchecked?")
		r.says(text, "modprobe -a mlx4_ib")
		text, _ = r.diagnose("mstflint-missing ports-unchecked?", "--mstflint", "./none")
		r.says(text, "!modprobe")

		r.card.SetFor(chip.Burn, fmt.Sprint("CHIP_KILL=", operationsOfAnUpdate(t)))
		r.run(4, "flash", "--confirm", stockPSID, "update.bin")
		text, commands := r.diagnose("flash-lock")
		r.says(text, "do not load or reload", "!modprobe")
		r.follow(commands, "fwkit unlock")

		r.card.ClearFaults()
		r.spoilNextBurn()
		r.write("next.bin", nextUpdate().Build())
		r.run(4, "flash", "--confirm", stockPSID, "next.bin")
		r.card.ClearFaults()
		text, commands = r.diagnose("damaged")
		r.says(text, "do not load or reload", "!modprobe", "!Power off")
		r.follow(commands, "restore")
		r.mustHold(onCard(updateSpec()))
	})
}

// operationsOfAnUpdate counts the erases and page programs that update a stock card.
func operationsOfAnUpdate(t *testing.T) int {
	return operationsOfABurn(t, boardSpec("mcx354a-fcc"), updateSpec())
}

func operationsOfABurn(t *testing.T, old, update testimage.Spec) int {
	spare := chip.New(t, t.TempDir(), chip.Debian12, old.Build())
	if err := os.WriteFile(filepath.Join(spare.Dir, "update.bin"), update.Build(), 0o666); err != nil {
		t.Fatal(err)
	}
	if output, code := spare.Mstflint("-i", "update.bin", "-y", "b"); code != 0 {
		t.Fatal(output)
	}
	return len(spare.Trace().Operations)
}

func nextUpdate() testimage.Spec {
	spec := updateSpec()
	spec.Version.Subminor++
	return spec
}

func TestDoctorRestoresACardInRecovery(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.run(0, "backup")
		r.bootWith(nil)
		_, commands := r.diagnose("recovery")
		r.follow(commands, "restore")
		r.mustHold(onCard(boardSpec("mcx354a-fcc")))
	})
}
