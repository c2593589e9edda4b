package proof

import (
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func TestEveryProbeHoldsOnTheMapsOwnBuildForEveryBoard(t *testing.T) {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	images := []*fwimage.Image{image}
	for _, name := range []string{"dell-mcx384a", "mcx353a-fcc"} {
		images = append(images, judge.Must(testimage.Recompiled(image, judge.Read(t, "ini/"+name+".ini"))))
	}
	for _, board := range images {
		confirmed := judge.Must(runProbes(board, fieldmap.Builtin()[0]))
		for _, p := range probes {
			if !confirmed[p.key] {
				t.Errorf("%s: %s does not change exactly %v", board.Info().PSID, p.key, p.changes)
			}
		}
	}
}

func TestTheStartingBoardHasKnownKeys(t *testing.T) {
	tables := testimage.OfINI([]byte("[HCA]\n")).Tables
	for key, value := range startingValues {
		if !fieldmap.Builtin()[0].Force(tables, key, value) {
			t.Errorf("%s has no place", key)
		}
	}
}
