//go:build unix

package cmd_test

import (
	"testing"

	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/mirror"
)

// After a failed burn the card runs only until its next reset, and every setting needs a reboot.
func TestPlanAndConfigNeverAdviseARebootOfAnUnsoundCard(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		mustNotAdviseAReboot := func(r *rig, phrase, command string) {
			r.Helper()
			r.card.ClearFaults()
			r.says(r.run(2, "plan", "--want", "ethernet"), phrase, command, "!Reboot", "!Power off")
			r.says(r.run(3, "config", "--port-type", "eth", "-y"), phrase, command, "!Reboot", "!port_type_array")
			r.mustStore(nil)
		}
		t.Run("damaged", func(t *testing.T) {
			r := stockRig(t, release)
			r.spoilNextBurn()
			r.run(4, "flash", "--confirm", stockPSID, "update.bin")
			mustNotAdviseAReboot(r, "do not reboot", "fwkit doctor")
		})
		t.Run("erased", func(t *testing.T) {
			r := stockRig(t, release)
			r.card.SetImage(nil) // sysfs still shows the firmware that runs.
			mustNotAdviseAReboot(r, "do not reboot", "fwkit doctor")
		})
		t.Run("locked", func(t *testing.T) {
			r := stockRig(t, release)
			r.card.SetFor(chip.Burn, "CHIP_KILL=10")
			r.run(4, "flash", "--confirm", stockPSID, "update.bin")
			mustNotAdviseAReboot(r, "locked", "fwkit unlock")
		})
	})
}

func TestConfigGivesNoDriverLineThatCannotWork(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := rigOf(t, release, mirror.Spec("MCX312B-XCCT"))
		r.card.UseMstconfig(t, chip.Debian13)
		r.says(r.run(3, "config", "--port-type", "ib"), "no setting can add", "!port_type_array")
		r.says(r.run(0, "config", "--port-type", "eth"), "only one protocol", "!port_type_array")
	})
}

func TestConfigNamesWhatAFailureHasChangedOnTheWay(t *testing.T) {
	// From these values, the way to 30 virtual functions leads through turning SR-IOV off.
	r := rigOf(t, chip.Debian12, vpiBoardWith(map[string]uint32{"total_vfs": 64, "log2_uar_bar_megabytes": 5}))
	r.card.SetFor(chip.Store, "CHIP_RECORD_FAIL=2")
	r.says(r.run(4, "config", "--vfs", "30", "-y"), "30: not stored", "SRIOV_EN has changed from on to off")
}
