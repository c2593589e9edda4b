package profiles

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

// Patch is a named set of settings that reaches the compiled settings whole or
// not at all.
type Patch struct {
	Name     string `json:"name"`
	Purpose  string `json:"purpose"`
	Evidence string `json:"evidence"`
	Advice   string `json:"advice,omitempty"`
	// Connectors lists the boards that the patch suits; empty means all.
	Connectors []string         `json:"connectors"`
	Settings   []inicfg.Setting `json:"settings"`
	// DefaultWillDo lists keys that a board may as well leave out.
	DefaultWillDo []string `json:"default_will_do"`
}

const (
	patchSection = "PATCH"
	patchFormat  = "1"
)

//go:embed patches/*.ini
var patchFiles embed.FS

// Patches returns the curated patches, by name.
func Patches() []Patch {
	var patches []Patch
	for _, name := range embeddedNames(patchFiles, "patches") {
		patch, _ := LookupPatch(name)
		patches = append(patches, patch)
	}
	return patches
}

// LookupPatch finds a curated patch by name, in any letter case.
func LookupPatch(name string) (Patch, bool) {
	name = strings.ToLower(name)
	text, err := patchFiles.ReadFile("patches/" + name + ".ini")
	if err != nil {
		return Patch{}, false
	}
	patch, err := ParsePatch(name, text)
	if err != nil {
		panic(fmt.Sprintf("built-in patch %s: %v", name, err))
	}
	return patch, true
}

// ParsePatch reads a patch file: an INI text whose optional [PATCH] section
// describes the settings in the other sections. docs/formats.md has its keys.
func ParsePatch(name string, text []byte) (Patch, error) {
	document, err := inicfg.Parse(text)
	if err != nil {
		return Patch{}, err
	}
	patch := Patch{Name: name, Connectors: []string{}, DefaultWillDo: []string{}}
	for _, setting := range document.Settings() {
		if setting.Section != patchSection {
			patch.Settings = append(patch.Settings, setting)
		} else if err := patch.describe(setting); err != nil {
			return Patch{}, fmt.Errorf("line %d: %w", setting.Line, err)
		}
	}
	if len(patch.Settings) == 0 {
		return Patch{}, errors.New("the patch sets no key")
	}
	return patch, nil
}

func (p *Patch) describe(setting inicfg.Setting) error {
	value := string(setting.Value)
	list := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
	switch setting.Key {
	case "format":
		if !inicfg.Equal(setting.Key, setting.Value, patchFormat) {
			return fmt.Errorf("the patch has format %.10q, and this fwkit reads %s; upgrade fwkit", value, patchFormat)
		}
	case "purpose":
		p.Purpose = value
	case "evidence":
		p.Evidence = value
	case "advice":
		p.Advice = value
	case "connectors":
		p.Connectors = list
	case "default_will_do":
		for _, key := range list {
			p.DefaultWillDo = append(p.DefaultWillDo, inicfg.KeyName(key))
		}
	case "include":
		for _, name := range list {
			included, ok := LookupPatch(name)
			if !ok {
				return fmt.Errorf("there is no curated patch %.30q to include", name)
			}
			p.Settings = slices.Concat(included.Settings, p.Settings)
			p.DefaultWillDo = append(p.DefaultWillDo, included.DefaultWillDo...)
		}
	default:
		return fmt.Errorf("[%s] has no key %s; it takes format, purpose, evidence, advice, connectors, include and default_will_do", patchSection, setting.Key)
	}
	return nil
}

// wishes returns the patch's settings for a board with so many ports; 0 means unknown.
func (p Patch) wishes(ports int) []fieldmap.Wish {
	var wishes []fieldmap.Wish
	for _, s := range p.Settings {
		if ports == 0 || inicfg.Describe(s.Section, s.Key).Port <= ports {
			edit := inicfg.Edit{Section: s.Section, Key: s.Key, Value: s.Value}
			wishes = append(wishes, fieldmap.Wish{Edit: edit, DefaultWillDo: slices.Contains(p.DefaultWillDo, s.Key)})
		}
	}
	return wishes
}

func (p Patch) suits(connector string) bool {
	return connector == "" || len(p.Connectors) == 0 ||
		slices.ContainsFunc(p.Connectors, func(c string) bool { return strings.EqualFold(c, connector) })
}

func embeddedNames(files embed.FS, dir string) []string {
	names, _ := fs.Glob(files, dir+"/*.ini")
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".ini")
	}
	return names
}
