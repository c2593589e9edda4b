//go:build unix

package cmd_test

import (
	"testing"

	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/simcard"
)

// After a failed burn the card runs only until its next reset, and every setting needs a reboot.
func TestPlanAndConfigNeverAdviseARebootOfAnUnsoundCard(t *testing.T) {
	mustNotAdviseAReboot := func(r *rig, phrase string) {
		r.Helper()
		r.fault("", "")
		r.says(r.run(2, "plan", "--want", "ethernet"), phrase, "fwkit doctor", "!Reboot", "!Power off")
		r.says(r.run(3, "config", "--port-type", "eth", "-y"), phrase, "fwkit doctor", "!Reboot", "!port_type_array")
		r.mustStore(nil)
	}
	t.Run("damaged", func(t *testing.T) {
		r := pluggedRig(t, boardSpec("mcx354a-fcc"))
		r.fault(simcard.AtBurnEnd, simcard.Flip)
		r.run(4, "flash", "--confirm", stockPSID, "update.bin")
		mustNotAdviseAReboot(r, "do not reboot")
	})
	t.Run("erased", func(t *testing.T) {
		r := pluggedRig(t, boardSpec("mcx354a-fcc"))
		simcard.Create(r.card.Dir, nil) // sysfs still shows the firmware that runs.
		mustNotAdviseAReboot(r, "do not reboot")
	})
	t.Run("locked", func(t *testing.T) {
		r := pluggedRig(t, boardSpec("mcx354a-fcc"))
		r.fault(simcard.AtBurnMiddle, simcard.Crash)
		r.run(4, "flash", "--confirm", stockPSID, "update.bin")
		mustNotAdviseAReboot(r, "locked")
	})
}

func TestConfigGivesNoDriverLineThatCannotWork(t *testing.T) {
	for _, release := range []string{"4.26.0", "4.31.0"} { // The image is read only with the first.
		t.Run(release, func(t *testing.T) {
			r := pluggedRig(t, mirror.Spec("MCX312B-XCCT"))
			r.env = append(r.env, "SIMCARD_RELEASE="+release)
			r.says(r.run(3, "config", "--port-type", "ib"), "no setting can add", "!port_type_array")
			r.says(r.run(3, "config", "--port-type", "eth"), "no port type to choose", "!port_type_array")
		})
	}
}

func TestConfigNamesWhatAFailureHasChangedOnTheWay(t *testing.T) {
	// From these values, the way to 30 virtual functions leads through turning SR-IOV off.
	r := pluggedRig(t, vpiBoardWith(map[string]uint32{"total_vfs": 64, "log2_uar_bar_megabytes": 5}))
	r.fault(simcard.AtSecondRecord, simcard.Fail)
	r.says(r.run(4, "config", "--vfs", "30", "-y"), "30: not stored", "SRIOV_EN has changed from on to off")
}
