package render

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/review"
)

func TestTheWorstAnnotationsComeFirstAndTheRestAreCounted(t *testing.T) {
	r := &review.Report{Verdict: review.Dangerous}
	for i := range 12 {
		unchecked := []compare.Concern{compare.Unchecked}
		r.Files = append(r.Files, review.File{Path: fmt.Sprint(i, ".xz"), Verdict: review.Dangerous, Concerns: unchecked})
	}
	diff := iniDiff("a.ini", "[ADAPTER]\n", "[ADAPTER]\ngpio_mode0 = 1\n[PLL]\ncore_f = 1\n")
	r.Files = append(r.Files, review.File{Path: "a.ini", Verdict: review.Dangerous, Diff: diff})
	policy := compare.Policy{FailOn: []inicfg.Category{inicfg.Clock, inicfg.Wiring}}

	lines := slices.Collect(strings.Lines(printed(func(p *Printer) { p.ReviewGitHub(r, policy) })))
	if len(lines) != 2*annotationsPerLevel {
		t.Fatalf("got %q", lines)
	}
	for i, want := range map[int]string{
		0: "DANGEROUS: 13 files", 1: "core_f", 2: "gpio_mode0", 3: "file=0.xz",
		9: "::error title=fwkit::6 more errors", 19: "::notice title=fwkit::4 more notices",
	} {
		if !strings.Contains(lines[i], want) {
			t.Errorf("annotation %d is %q, want %q in it", i, lines[i], want)
		}
	}
}
