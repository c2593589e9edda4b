//go:build unix

package cmd_test

import (
	"strings"
	"testing"

	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/testimage"
)

func TestPatchReadsACard(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.says(r.run(0, "patch", "--profile", "56gbe"), "Wrote MT_1090111019.56gbe.bin", "sudo fwkit flash -d ")
		r.mustHold(onCard(boardSpec("mcx354a-fcc")))
		r.says(r.run(2, "patch", "--profile", "56gbe", "update.bin"), "one name too many")
	})
}

func TestTextOnlyAdviceIsAboutThePatch(t *testing.T) {
	unknownPlaces := onCard(boardSpec("mcx354a-fcc"))
	unknownPlaces.Tables = testimage.Default().Tables
	unknownPlaces.Code = testimage.Default().Code
	r := newRig(t, chip.Debian12, unknownPlaces.Build())
	_, advice, _ := strings.Cut(r.run(2, "patch", "--profile", "56gbe"), "the card will not act on")
	r.says(advice, "--want 56gbe", "!InfiniBand", "!wiring")
}
