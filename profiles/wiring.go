package profiles

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

// WiringError lists the keys of Request.Wiring that cannot be compiled.
type WiringError struct {
	Obstacles []fieldmap.Obstacle
	// Differing counts all the wiring keys that would have to change.
	Differing int
	// Warnings are those that the Result would have had.
	Warnings []string
}

func (e *WiringError) Error() string {
	return fmt.Sprintf("%d of the %d wiring keys that differ cannot be compiled, and half a wiring is worse than none",
		len(e.Obstacles), e.Differing)
}

// wiringUnit wishes for the other board's wiring keys, and reports the rest of
// what makes it another board.
func (j *job) wiringUnit() unit {
	u := unit{name: "the wiring", wiring: true}
	left := map[inicfg.Category][]string{}
	var kept []string
	for _, change := range inicfg.Diff(j.config.Compiled(), j.request.Wiring.Compiled()) {
		switch {
		case change.Kind == inicfg.Removed && IsInfiniBandWiring(change):
			kept = append(kept, change.Key)
		case change.Category == inicfg.Wiring:
			u.wishes = append(u.wishes, fieldmap.Wish{Edit: change.Edit()})
		case change.Category.Guarded():
			left[change.Category] = append(left[change.Category], change.Key)
		}
	}
	for _, category := range []inicfg.Category{inicfg.Clock, inicfg.Flash} {
		if keys := left[category]; keys != nil {
			j.warn("the boards differ in %s keys too, which are left alone: %s. If the stock value is wrong for the board, %s",
				category, strings.Join(keys, ", "), category.Risk())
		}
	}
	if kept != nil {
		j.warn("the image keeps %s, which the other board does not state; on stock boards they equal the eth_ ones", strings.Join(kept, ", "))
	}
	return u
}

func (j *job) compileWiring(u unit) error {
	if j.view == nil {
		return errors.New("an INI file has no compiled settings to take a wiring; give the stock image")
	}
	compilation, err := j.view.Compile(u.wishes)
	if err == nil && compilation.View == nil {
		return &WiringError{Obstacles: compilation.Obstacles, Differing: len(u.wishes), Warnings: j.warnings}
	}
	j.accept(compilation)
	return err
}

// withoutWiring drops the keys of Request.Wiring, which is its own leave.
func withoutWiring(keys []KeyResult, units []unit) []KeyResult {
	if len(units) == 0 || !units[0].wiring {
		return keys
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key KeyResult) bool {
		return slices.ContainsFunc(units[0].wishes, func(wish fieldmap.Wish) bool { return wish.Key == key.Key })
	})
}
