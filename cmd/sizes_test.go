//go:build unix

package cmd_test

import (
	"testing"

	"fwkit/internal/testkit/chip"
)

func TestStoredVFsCountAgainstAnImagesBAR(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		bigBAR := []string{"--dry-run", "--set", "log2_uar_bar_megabytes=5"}
		r.says(r.run(3, "flash", "-n", "--set", "total_vfs=126", "--set", "log2_uar_bar_megabytes=7"), "bar-size", "16256 MB")
		r.says(r.run(2, "flash", "-n", "--set", "log2_uar_bar_megabytes=63"), "3 to 9")
		r.run(0, "flash", append(bigBAR, "--set", "total_vfs=16")...)
		r.card.Store(t, "NUM_OF_VFS=63")
		r.says(r.run(3, "flash", bigBAR...), "bar-size", "2048 MB", "config --reset")
		r.run(0, "config", "--reset", "--yes")
		r.run(0, "flash", bigBAR...)
	})
}

func TestVFsAreAlwaysStoredWithTheirBAR(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.card.Store(t, "NUM_OF_VFS=63")
	r.says(r.run(0, "config", "--vfs", "63", "--yes"), "No value changes")
	r.mustStore(map[string]int{"SRIOV_EN": 1, "NUM_OF_VFS": 63, "LOG_BAR_SIZE": 3})
	r.says(r.run(0, "config", "--vfs", "63", "--yes"), "already")

	// Until the power cycle, mstconfig shows the BAR of the firmware that still runs.
	r.run(0, "config", "--reset", "--yes")
	r.run(0, "flash", "--set", "log2_uar_bar_megabytes=5", "--confirm", stockPSID)
	r.says(r.run(0, "config"), "32 MB")
	r.run(0, "config", "--vfs", "4", "--yes")
	r.mustStore(map[string]int{"SRIOV_EN": 1, "NUM_OF_VFS": 4, "LOG_BAR_SIZE": 5})
}

func TestABARThatTheFirmwareIgnoresIsFound(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.card.Store(t, "LOG_BAR_SIZE=2")
	r.card.Store(t, "NUM_OF_VFS=126")
	r.run(0, "backup")
	r.says(r.run(0, "config"), "8 MB", "!4 MB")
	text, commands := r.diagnose("bar-size")
	r.says(text, "1016 MB")
	r.follow(commands, "--reset")
	r.diagnose("")
	r.says(r.run(3, "config", "--from-backup", r.backups()[0], "--yes"), "--vfs")
	r.mustStore(nil)
}

func TestAResetIsJudgedByTheImageThatWillBoot(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.run(0, "config", "--vfs", "4", "--yes")
	r.run(0, "flash", "--set", "total_vfs=63", "--set", "log2_uar_bar_megabytes=5", "--confirm", stockPSID)
	r.says(r.run(3, "config", "--reset", "--yes"), "2048 MB")
}
