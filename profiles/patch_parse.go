package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/keys"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/spelling"
)

const (
	patchSection = "PATCH"
	newestFormat = 2
	patchKeys    = "format, purpose, evidence, advice, connectors, include, default_will_do, optional, " +
		"promises, base and if_unchanged"
)

// ParsePatch reads a patch file: an INI text whose optional [PATCH] section
// describes the settings in the other sections. docs/formats.md has its keys.
// load is asked for each included patch that is not a curated one, and finding a cycle is up to it.
// It may be nil.
func ParsePatch(name string, text []byte, load func(name string) (Patch, error)) (Patch, error) {
	document, err := inicfg.Parse(text)
	if err != nil {
		return Patch{}, err
	}
	if err := keys.CheckStart(document); err != nil {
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
	includes, _ := document.LookupIn(patchSection, "include")
	for _, included := range listOf(includes.Value) {
		if err := patch.include(included, load); err != nil {
			return Patch{}, fmt.Errorf("line %d: %w", includes.Line, err)
		}
	}
	if len(patch.Settings) == 0 {
		return Patch{}, errors.New("the patch sets no key; add the settings under their [section] lines")
	}
	return patch, nil
}

func listOf(value inicfg.Value) []string {
	return strings.FieldsFunc(string(value), func(r rune) bool { return r == ',' || r == ' ' })
}

func keysOf(value inicfg.Value) []string {
	keys := listOf(value)
	for i, key := range keys {
		keys[i] = spelling.Key(key)
	}
	return keys
}

func (p *Patch) describe(setting inicfg.Setting) error {
	text := string(setting.Value)
	switch setting.Key {
	case "format":
		if format, _ := setting.Value.Number(); format < 1 || format > newestFormat {
			return fmt.Errorf("the patch has format %.10q, and this fwkit reads 1 to %d; upgrade fwkit", text, newestFormat)
		}
	case "purpose":
		p.Purpose = text
	case "evidence":
		p.Evidence = text
	case "advice":
		p.Advice = text
	case "if_unchanged":
		p.IfUnchanged = text
	case "connectors":
		p.Connectors = listOf(setting.Value)
	case "default_will_do":
		p.DefaultWillDo = keysOf(setting.Value)
	case "optional":
		p.Optional = keysOf(setting.Value)
	case "promises":
		return p.readPromises(setting.Value)
	case "base":
		board, found := LookupBoard(text)
		if !found {
			return fmt.Errorf("%.30q is not a built-in board; `fwkit profiles` lists them", text)
		}
		p.Base = board.Name
	case "include": // it is read last, because the patch's own keys win
	default:
		return fmt.Errorf("[%s] has no key %s; it takes %s", patchSection, setting.Key, patchKeys)
	}
	return nil
}

func (p *Patch) readPromises(value inicfg.Value) error {
	for _, word := range listOf(value) {
		promise := Promise(strings.ToLower(word))
		if !slices.Contains(offer.GoalsOfSettings(), promise) {
			choices := strings.Join(prose.Words(offer.GoalsOfSettings()), ", ")
			return fmt.Errorf("a patch cannot promise %.30q; choose from %s", word, choices)
		}
		p.Promises = union(p.Promises, []Promise{promise})
	}
	return nil
}

// include takes in another patch, with all that it demands of a board.
func (p *Patch) include(name string, load func(name string) (Patch, error)) (err error) {
	other, curated := LookupPatch(name)
	if !curated && load == nil {
		return fmt.Errorf("there is no curated patch %.30q to include", name)
	}
	if !curated {
		other, err = load(name)
	}
	if err != nil {
		return err
	}
	if p.Base != "" && other.Base != "" && p.Base != other.Base {
		return fmt.Errorf("%s is for the board %s, and the rest of the patch for %s; leave it out", name, other.Base, p.Base)
	}
	p.narrowConnectors(other)
	p.Base = cmp.Or(p.Base, other.Base)
	p.Settings = slices.Concat(withoutKeysOf(other.Settings, p.Settings), p.Settings)
	p.DefaultWillDo = union(p.DefaultWillDo, other.DefaultWillDo)
	p.Optional = union(p.Optional, other.Optional)
	p.Promises = union(other.Promises, p.Promises)
	return nil
}

// narrowConnectors keeps the connectors that suit both patches.
func (p *Patch) narrowConnectors(other Patch) {
	if len(p.Connectors) == 0 {
		p.Connectors = append(p.Connectors, other.Connectors...)
		return
	}
	// If none suits both, the included patch's count, so that its warning is not lost.
	both := slices.DeleteFunc(slices.Clone(p.Connectors), func(c string) bool { return !other.suits(c) })
	if len(both) == 0 {
		both = slices.Clone(other.Connectors)
	}
	p.Connectors = both
}

// withoutKeysOf drops the settings that others replace, so that includes cannot pile up.
func withoutKeysOf(settings, others []inicfg.Setting) []inicfg.Setting {
	replaced := make(map[[2]string]bool, len(others))
	for _, s := range others {
		replaced[[2]string{s.Section, s.Key}] = true
	}
	return slices.DeleteFunc(slices.Clone(settings), func(s inicfg.Setting) bool {
		return replaced[[2]string{s.Section, s.Key}]
	})
}

func union[T comparable](list, more []T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(slices.Clip(list), item)
		}
	}
	return list
}
