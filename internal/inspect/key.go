package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/keys"
	"fwkit/internal/prose"
	"fwkit/internal/spelling"
	"fwkit/profiles"
)

// Key is all that `explain` shows about a key.
type Key struct {
	Key string `json:"key"`
	inicfg.KeyInfo
	Risk   string       `json:"risk"`
	Places []KeyPlace   `json:"places"`
	Boards []BoardValue `json:"boards"`
	// Patches names the curated patches that set the key.
	Patches []string `json:"patches"`
	// Image is set by ReadIn.
	Image *ImageValue `json:"image,omitempty"`
}

// KeyPlace is where a map puts a key.
type KeyPlace struct {
	fieldmap.Field
	fieldmap.Remarks
	// Default is what the field holds on the map's build when the text leaves the key out.
	Default *uint32      `json:"default,omitempty"`
	Map     string       `json:"map"`
	Chip    fwimage.Chip `json:"chip"`
	// Others lists keys that may own the place instead.
	Others []string `json:"other_keys,omitempty"`
}

// BoardValue is a key's value on a built-in board.
type BoardValue struct {
	Board  string       `json:"board"`
	Stated bool         `json:"stated"`
	Value  inicfg.Value `json:"value"`
}

// ImageValue is a key's value in both layers of one image.
type ImageValue struct {
	Name     string       `json:"name"`
	HasText  bool         `json:"has_text"`
	Stated   bool         `json:"stated"`
	Text     inicfg.Value `json:"text"`
	TextOnly bool         `json:"text_only"`
	Located  bool         `json:"located"`
	// Compiled and Number are what the card runs on. Both are empty unless Located.
	Compiled inicfg.Value `json:"compiled"`
	Number   *uint64      `json:"compiled_number"`
	Drift    bool         `json:"drift"`
}

// OfKey describes KEY or SECTION.KEY, by the built-in maps and those given.
func OfKey(name string, maps []*fieldmap.Map) (Key, error) {
	section, key, qualified := strings.Cut(strings.TrimSpace(name), ".")
	if !qualified {
		section, key = "", section
	}
	d := Key{Key: spelling.Key(key), KeyInfo: inicfg.Describe(section, key), Places: []KeyPlace{}, Patches: []string{}}
	d.Risk = d.Category.Risk()
	for _, m := range append(fieldmap.Builtin(), maps...) {
		d.addFields(m)
		d.addGroups(m)
		d.Section = cmp.Or(d.Section, m.SectionOf(key))
	}
	if d.Section == "" && len(d.Places) == 0 {
		return d, unknownKey(key, d.Category)
	}
	for _, board := range profiles.Boards() {
		setting, stated := board.Config.Lookup(key)
		d.Boards = append(d.Boards, BoardValue{Board: board.Name, Stated: stated, Value: setting.Value})
	}
	for _, patch := range profiles.Patches() {
		if slices.ContainsFunc(patch.Settings, func(s inicfg.Setting) bool { return s.Key == d.Key }) {
			d.Patches = append(d.Patches, patch.Name)
		}
	}
	return d, nil
}

func unknownKey(key string, category inicfg.Category) error {
	if suggestion, near := keys.Suggest(key); near {
		return fmt.Errorf("unknown key %s; did you mean %s?", key, suggestion)
	}
	part := spelling.Key(key)
	similar := slices.DeleteFunc(inicfg.KnownKeys(), func(known string) bool { return !strings.Contains(known, part) })
	if len(similar) > 0 && key != "" {
		return fmt.Errorf("unknown key %s; did you mean %s?", key, prose.Some(similar, 4))
	}
	return fmt.Errorf("unknown key %s: no board that fwkit knows has it. "+
		"Going by its name, its category is %s. Check the spelling with `fwkit ini IMAGE`", key, category)
}

func (d *Key) addFields(m *fieldmap.Map) {
	for _, field := range m.Fields() {
		if field.Key != d.Key || slices.ContainsFunc(d.Places, func(p KeyPlace) bool { return p.Field == field }) {
			continue
		}
		place := KeyPlace{Field: field, Remarks: m.Remarks(d.Key), Map: m.Name(), Chip: m.Chip()}
		if byDefault, known := m.Default(d.Key); known {
			place.Default = &byDefault
		}
		d.Places = append(d.Places, place)
	}
}

func (d *Key) addGroups(m *fieldmap.Map) {
	for _, group := range m.Groups() {
		at := slices.Index(group.Keys, d.Key)
		if at < 0 {
			continue
		}
		others := slices.Delete(group.Keys, at, at+1)
		for _, place := range group.Places {
			field := fieldmap.Field{Key: d.Key, Place: place, Evidence: fieldmap.ByVariation}
			d.Places = append(d.Places, KeyPlace{Field: field, Map: m.Name(), Chip: m.Chip(), Others: others})
		}
	}
}

// ReadIn adds the key's value in an image.
func (d *Key) ReadIn(s *firmware.Firmware) {
	written, stated := s.Config.Lookup(d.Key)
	setting := s.Setting(d.Key)
	d.Image = &ImageValue{
		Name: s.Name, HasText: s.Config != nil, Stated: stated, Text: written.Value,
		TextOnly: setting.TextOnly, Drift: setting.Contradicted, Located: setting.From == firmware.Bits,
	}
	if d.Image.Located {
		number, _ := setting.Number()
		d.Image.Number = &number
		d.Image.Compiled = setting.Value
	}
}
