//go:build unix

package cmd_test

import (
	"testing"

	"fwkit/internal/testkit/chip"
)

func TestINIReadsACard(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.says(r.run(0, "ini"), "[ADAPTER]", "PSID = MT_1090111019")
		r.says(r.run(0, "ini", "--canonical"), "PSID = MT_1090111019", "f452140300aa0070")
		r.says(r.run(2, "ini", "update.bin"), "one name too many")
	})
}
