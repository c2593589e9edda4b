package inicfg_test

import (
	"fmt"
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/keys"
)

// Ten times the keys should take about ten times as long.
func BenchmarkNewKeys(b *testing.B) {
	document := parse(clean)
	for _, count := range []int{190, 1900} {
		edits := make([]inicfg.Edit, count)
		for i := range edits {
			edits[i] = inicfg.Edit{Section: "IB", Key: fmt.Sprint("some_new_setting_number_", i), Value: "1", TextOnly: true}
		}
		b.Run(fmt.Sprint("Apply/", count), func(b *testing.B) {
			for b.Loop() {
				if _, err := document.Apply(edits); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprint("Suggest/", count), func(b *testing.B) {
			for b.Loop() {
				for _, edit := range edits {
					keys.Suggest(edit.Key)
				}
			}
		})
		b.Run(fmt.Sprint("Describe/", count), func(b *testing.B) {
			for b.Loop() {
				for _, edit := range edits {
					inicfg.Describe(edit.Section, edit.Key)
				}
			}
		})
	}
}
