package review

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/build/recipe"
	"fwkit/internal/compare"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/profiles"
)

// patchSection is where a patch file describes itself.
const patchSection = "PATCH"

type keyID struct{ section, key string }

// judgePatch compares what two versions of a patch set, whichever file each key comes from.
func judgePatch(file *File, before, after side) {
	later, err := expand(after.entry)
	if err != nil {
		file.unreadable(strings.TrimPrefix(err.Error(), after.path+": "))
		return
	}
	earlier, err := expand(before.entry)
	if err != nil {
		file.unchecked("The old patch cannot be compared: " + err.Error() + ".")
	}
	file.Diff = compare.Sources(iniOf(before.path, earlier), iniOf(after.path, later))
	file.Categories = file.Diff.Categories()
	file.Properties = propertyChanges(before.entry, after.entry, patchSection)
	if len(file.Diff.Changes)+len(file.Properties) == 0 {
		file.Verdict = Cosmetic
	}
	lines := map[keyID]int{}
	for _, setting := range ownSettings(after.entry) {
		lines[keyID{setting.Section, setting.Key}] = setting.Line
	}
	file.lineOf = func(change inicfg.Change) int { return lines[keyID{change.Section, change.Key}] }
}

// expand returns every key that a patch sets, with those of its includes. A missing side sets none.
func expand(e entry) ([]inicfg.Setting, error) {
	if !e.exists() {
		return nil, nil
	}
	patch, err := recipe.LoadPatch(filesOf(e.tree), e.path)
	return finalSettings(patch), err
}

// ownSettings returns the lines of a patch or a recipe as it is written. Its faults are reported elsewhere.
func ownSettings(e entry) []inicfg.Setting {
	if !e.exists() {
		return nil
	}
	text, _ := e.tree.Read(e.blob, inicfg.MaxSize)
	document, _ := inicfg.Parse(text)
	return document.Settings()
}

// finalSettings keeps the last value of each key, because a patch overrides what it includes.
func finalSettings(patch profiles.Patch) []inicfg.Setting {
	var settings []inicfg.Setting
	seen := map[keyID]bool{}
	for _, setting := range slices.Backward(patch.Settings) {
		if id := (keyID{setting.Section, setting.Key}); !seen[id] {
			seen[id] = true
			settings = append(settings, setting)
		}
	}
	slices.Reverse(settings)
	return settings
}

func iniOf(name string, settings []inicfg.Setting) *firmware.Firmware {
	text := fmt.Appendf(nil, "[%s]\n", patchSection) // An INI needs a section, even if it has no keys.
	for _, setting := range settings {
		text = fmt.Appendf(text, "[%s]\n%s = %s\n", setting.Section, setting.Key, setting.Value)
	}
	config, err := inicfg.Parse(text)
	return firmware.OfLayers(name, fieldmap.Layers{Text: text, Config: config, ConfigErr: err})
}

// propertyChanges compares the section in which a patch or a recipe describes itself.
func propertyChanges(before, after entry, section string) []inicfg.Change {
	properties := func(e entry) *inicfg.Document {
		settings := slices.DeleteFunc(slices.Clone(ownSettings(e)), func(setting inicfg.Setting) bool {
			return setting.Section != section || setting.Key == "format"
		})
		return iniOf(e.path, settings).Config
	}
	return inicfg.Diff(properties(before), properties(after))
}
