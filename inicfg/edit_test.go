package inicfg_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
)

func TestEditChangesOnlyWhatItMust(t *testing.T) {
	original := parse("; top\r\n[A]\r\nx  =\t1 ; why\r\ny=2\r\nz=0x10\r\n\r\n; next\r\n[B]")
	edited := judge.Must(original.Apply([]inicfg.Edit{
		{Section: "a", Key: "X", Value: "5"},
		{Section: "A", Key: "y", Unset: true},
		{Section: "A", Key: "z", Value: "16"},
		{Section: "A", Key: "n", Value: "1"},
		{Section: "C", Key: "c", Value: "2"},
	}))
	want := "; top\r\n[A]\r\nx  =\t5 ; why\r\nz=0x10\r\nn = 1\r\n\r\n; next\r\n[B]\r\n\r\n[C]\r\nc = 2\r\n"
	if string(edited.Bytes()) != want {
		t.Errorf("got %q", edited.Bytes())
	}
	for _, value := range []inicfg.Value{"1\n[PLL]", "1 ; x", "`a`"} {
		if _, err := edited.Apply([]inicfg.Edit{{Section: "A", Key: "x", Value: value}}); err == nil {
			t.Errorf("%q was written", value)
		}
	}
}

// The same key may be edited in several sections, and each needs a mark of its own.
func TestMarksRememberWhatWasCompiled(t *testing.T) {
	judge.Property(t, 300, func(t *rapid.T) {
		original := parse("[A]\nk0 = 0\nk1 = 1\n[B]\nk1 = 2")
		document := original
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			document = judge.Must(document.Apply([]inicfg.Edit{{
				Section:  rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "section"),
				Key:      rapid.SampledFrom([]string{"k0", "k1"}).Draw(t, "key"),
				Value:    rapid.SampledFrom([]inicfg.Value{"0", "1", "2"}).Draw(t, "value"),
				Unset:    rapid.Bool().Draw(t, "unset"),
				TextOnly: true,
			}}))
		}
		if left := inicfg.Diff(original, document.Compiled()); len(left) > 0 {
			t.Fatalf("undoing the marks leaves %v in\n%s", left, document.Bytes())
		}
		changes := inicfg.Diff(original, document)
		unmarked := slices.ContainsFunc(changes, func(c inicfg.Change) bool { return !c.NewTextOnly })
		if unmarked || len(changes) != len(document.Marks()) {
			t.Fatalf("the marks do not match the changes in\n%s", document.Bytes())
		}
	})
}

func TestCompiledTextMayGrowPastTheLimits(t *testing.T) {
	const marks = 17_000 // Each becomes three lines.
	text := []byte("[IB]\ndo_sense = true\n")
	for i := range marks {
		text = fmt.Appendf(text, ";; fwkit text-only v1: [S%d] k%[1]d, compiled from: 1\n", i)
	}
	if got := len(parse(string(text)).Compiled().Settings()); got != marks+1 {
		t.Errorf("%d settings, want %d", got, marks+1)
	}
}
