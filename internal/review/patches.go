package review

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/compare"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// expandedPatch is a patch file with its includes written out.
type expandedPatch struct {
	// settings holds every key that the patch sets, as an INI.
	settings *source.Source
	// own is the file as it was written.
	own *inicfg.Document
}

// judgePatch compares what two versions of a patch set, whichever file each key comes from.
func (r *reviewer) judgePatch(file *File, before, after side) {
	file.Kind = Patch
	newPatch, err := r.expand(after.entry)
	if err != nil {
		file.unreadable(strings.TrimPrefix(err.Error(), after.path+": "))
		return
	}
	oldPatch := expandedPatch{settings: iniOf(after.path, nil)}
	if before.exists() {
		expanded, err := r.expand(before.entry)
		if err == nil {
			oldPatch = expanded
		} else {
			file.unchecked("The old patch cannot be compared: " + err.Error() + ".")
		}
	}
	file.Diff = compare.Sources(oldPatch.settings, newPatch.settings)
	file.Categories = file.Diff.Categories()
	file.Properties = propertyChanges(oldPatch.own, newPatch.own)
	if len(file.Diff.Changes)+len(file.Properties) == 0 {
		file.Verdict = Cosmetic
	}
	file.lines = map[keyID]int{}
	for _, setting := range newPatch.own.Settings() {
		file.lines[keyID{setting.Section, setting.Key}] = setting.Line
	}
}

func (r *reviewer) expand(e entry) (expandedPatch, error) {
	patch, err := build.LoadPatch(source.Loader{Files: e.tree.FS(inicfg.MaxSize)}, e.path)
	if err != nil {
		return expandedPatch{}, err
	}
	text, err := e.tree.Read(e.blob, inicfg.MaxSize)
	if err != nil {
		return expandedPatch{}, err
	}
	own, err := inicfg.Parse(text)
	expanded := expandedPatch{settings: iniOf(e.path, finalSettings(patch)), own: own}
	if err == nil {
		err = expanded.settings.ConfigErr
	}
	return expanded, err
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

func iniOf(name string, settings []inicfg.Setting) *source.Source {
	text := fmt.Appendf(nil, "[%s]\n", patchSection) // An INI needs a section, even if it has no keys.
	for _, setting := range settings {
		text = fmt.Appendf(text, "[%s]\n%s = %s\n", setting.Section, setting.Key, setting.Value)
	}
	config, err := inicfg.Parse(text)
	return &source.Source{Name: name, Kind: source.INI, Text: text, Config: config, ConfigErr: err}
}

func propertyChanges(before, after *inicfg.Document) []inicfg.Change {
	changes := inicfg.Diff(iniOf("", propertiesOf(before)).Config, iniOf("", propertiesOf(after)).Config)
	return slices.DeleteFunc(changes, func(change inicfg.Change) bool { return change.Key == "format" })
}
