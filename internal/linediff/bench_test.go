package linediff_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"fwkit/internal/linediff"
)

// textPairs gives, for each way in which texts can differ, line i of each side of n lines.
func textPairs() map[string]func(i, n int) (from, to string) {
	random := rand.New(rand.NewPCG(1, 1))
	setting := func(key, value int) string { return fmt.Sprintf("key%d = %d\n", key, value) }
	return map[string]func(i, n int) (from, to string){
		"every second line": func(i, _ int) (string, string) { return setting(i, 0), setting(i, i%2) },
		"every line":        func(i, _ int) (string, string) { return setting(i, 0), setting(i, 1) },
		"reversed":          func(i, n int) (string, string) { return setting(i, 0), setting(n-i, 0) },
		"no unique line": func(int, int) (string, string) {
			return setting(random.IntN(9), 0), setting(random.IntN(9), 0)
		},
	}
}

func buildTexts(lines int, pair func(i, n int) (from, to string)) (from, to []byte) {
	for i := range lines {
		fromLine, toLine := pair(i, lines)
		from = append(from, fromLine...)
		to = append(to, toLine...)
	}
	return from, to
}

// Ten times the lines should take about ten times as long.
func BenchmarkUnified(b *testing.B) {
	for name, pair := range textPairs() {
		for _, lines := range []int{1000, 10_000} {
			from, to := buildTexts(lines, pair)
			b.Run(fmt.Sprint(name, "/", lines), func(b *testing.B) {
				for b.Loop() {
					if _, err := linediff.Unified("a", "b", from, to); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
