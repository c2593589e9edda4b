package cmd

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/profiles"
	"fwkit/psid"
)

// textOnlyAdvice says that the card will not act on the text-only keys, and what to do next.
func textOnlyAdvice(j *build.Result) string {
	keys := j.Count(profiles.TextOnly)
	warning := j.Shortfall().Error() + ". "
	usable := j.Spec.ReferencesFor(j.Base)
	switch {
	case j.Image == nil:
		return warning + "An INI file is only a record. Next: run the same command on the card's image."
	case keys == 1 && j.Config.TextOnly("PSID"):
		return warning + "Tools read the PSID from Image Info. Next: --set-psid changes it there too."
	case len(j.Obstacles) > 0:
		return warning + "Next: add references that differ in the keys in the way; `fwkit learn` says which kind of image would help."
	case usable != nil && len(usable.Builds) > 0 && len(usable.Builds[0].References) > 1:
		return warning + "Next: add references that differ in those keys; `fwkit learn` says which kind of image would help."
	}
	chip := j.Image.Info().Chip()
	pair := "no such pair is known for InfiniBand on the " + string(chip)
	for _, ethernet := range psid.All() {
		if vpi, ok := psid.Lookup(ethernet.Twin); ok && ethernet.Chip == psid.Chip(chip) {
			pair = fmt.Sprintf("for InfiniBand on the %s, %s and %s", chip, ethernet.Part, vpi.Part)
			break
		}
	}
	otherwise := " If there are none, --wiring-from gives a stock image this board's wiring."
	if !slices.ContainsFunc(j.Keys, func(k profiles.KeyResult) bool {
		return k.Effect == profiles.TextOnly && inicfg.Describe(k.Section, k.Key).Category == inicfg.Protocol
	}) {
		pair = "no such pair is known; `fwkit explain KEY` has the value on the built-in boards"
		otherwise = ""
	}
	return warning + fmt.Sprintf("Next: download vendor images of firmware %s for two boards that differ in those keys (%s), "+
		"and give each with --reference.%s", j.Base.Firmware(), pair, otherwise)
}
