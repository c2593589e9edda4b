package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/prose"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// Key is all that `explain` shows.
type Key struct {
	Key string `json:"key"`
	inicfg.KeyInfo
	Risk   string       `json:"risk"`
	Places []KeyPlace   `json:"places"`
	Boards []BoardValue `json:"boards"`
	// Patches names the curated patches that set the key.
	Patches []string `json:"patches"`
}

// KeyPlace is where a map puts a key.
type KeyPlace struct {
	fieldmap.Field
	Map  string       `json:"map"`
	Chip fwimage.Chip `json:"chip"`
	// Others lists keys that may own the place instead.
	Others []string `json:"other_keys,omitempty"`
}

// BoardValue is a key's value on a built-in board.
type BoardValue struct {
	Board  string       `json:"board"`
	Stated bool         `json:"stated"`
	Value  inicfg.Value `json:"value"`
}

// OfKey describes KEY or SECTION.KEY, by the built-in maps and those given.
func OfKey(name string, maps []*fieldmap.Map) (Key, error) {
	section, key, qualified := strings.Cut(strings.TrimSpace(name), ".")
	if !qualified {
		section, key = "", section
	}
	d := Key{Key: inicfg.KeyName(key), KeyInfo: inicfg.Describe(section, key), Places: []KeyPlace{}, Patches: []string{}}
	d.Risk = d.Category.Risk()
	for _, m := range append(fieldmap.Builtin(), maps...) {
		d.addPlaces(m)
		d.Section = cmp.Or(d.Section, m.SectionOf(key))
	}
	if d.Section == "" && len(d.Places) == 0 {
		if suggestion, ok := inicfg.Suggest(key); ok {
			return d, fmt.Errorf("unknown key %s; did you mean %s?", key, suggestion)
		}
		if like := slices.DeleteFunc(inicfg.KnownKeys(), func(known string) bool { return !strings.Contains(known, d.Key) }); len(like) > 0 && key != "" {
			return d, fmt.Errorf("unknown key %s; did you mean %s?", key, prose.Some(like, 4))
		}
		return d, fmt.Errorf("unknown key %s: no board that fwkit knows states it; by its name its category is %s", key, d.Category)
	}
	for _, board := range profiles.Boards() {
		setting, stated := board.Config.Lookup(key)
		d.Boards = append(d.Boards, BoardValue{board.Name, stated, setting.Value})
	}
	for _, patch := range profiles.Patches() {
		if slices.ContainsFunc(patch.Settings, func(s inicfg.Setting) bool { return s.Key == d.Key }) {
			d.Patches = append(d.Patches, patch.Name)
		}
	}
	return d, nil
}

func (d *Key) addPlaces(m *fieldmap.Map) {
	for _, field := range m.Fields() {
		if field.Key == d.Key && !slices.ContainsFunc(d.Places, func(p KeyPlace) bool { return p.Field == field }) {
			d.Places = append(d.Places, KeyPlace{Field: field, Map: m.Name(), Chip: m.Chip()})
		}
	}
	for _, group := range m.Groups() {
		at := slices.Index(group.Keys, d.Key)
		if at < 0 {
			continue
		}
		others := slices.Delete(group.Keys, at, at+1)
		for _, place := range group.Places {
			d.Places = append(d.Places, KeyPlace{fieldmap.Field{Key: d.Key, Place: place, Evidence: fieldmap.ByVariation}, m.Name(), m.Chip(), others})
		}
	}
}
