package build

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/source"
	"fwkit/profiles"
)

func (o Order) request(loader source.Loader) (profiles.Request, error) {
	request := profiles.Request{Allow: o.Allow, Maps: loader.Maps}
	for _, name := range o.Profiles {
		patch, err := loadPatch(loader, name)
		if err != nil {
			return request, err
		}
		request.Patches = append(request.Patches, patch)
	}
	var err error
	if request.Edits, err = o.edits(); err != nil {
		return request, err
	}
	if request.Text, err = loadConfig(loader, o.INI); err != nil {
		return request, err
	}
	request.Wiring, err = loadConfig(loader, o.WiringFrom)
	return request, err
}

// files lists what the order reads.
func (o Order) files() []string {
	return slices.Concat([]string{o.Input, o.INI, o.WiringFrom, o.Offline.ROMFrom}, o.Profiles, o.Loaded)
}

// loadConfig returns nil for no name.
func loadConfig(loader source.Loader, name string) (*inicfg.Document, error) {
	if name == "" {
		return nil, nil
	}
	s, err := loader.LoadConfig(name, source.Pick{})
	if err != nil {
		return nil, err
	}
	if err := s.NeedConfig(); err != nil {
		return nil, err
	}
	if drift := s.View.Drift(); len(drift) > 0 {
		return nil, fmt.Errorf("%s: its text cannot be relied on, as %s; use the card's original image", name, drift[0])
	}
	return s.Config, nil
}

func loadPatch(loader source.Loader, name string) (profiles.Patch, error) {
	if patch, ok := profiles.LookupPatch(name); ok {
		return patch, nil
	}
	text, err := loader.Read(name, inicfg.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		if board, ok := profiles.LookupBoard(name); ok {
			return profiles.Patch{}, fmt.Errorf("%s is a board, not a patch; `fwkit diff IMAGE %[1]s` compares with it", board.Name)
		}
		var names []string
		for _, patch := range profiles.Patches() {
			names = append(names, patch.Name)
		}
		return profiles.Patch{}, fmt.Errorf("%s is no curated patch (%s) and no file", name, strings.Join(names, ", "))
	}
	if err != nil {
		return profiles.Patch{}, err
	}
	patch, err := profiles.ParsePatch(strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), text)
	if err != nil {
		return patch, fmt.Errorf("%s: %w", name, err)
	}
	return patch, nil
}

func (o Order) edits() ([]inicfg.Edit, error) {
	var edits []inicfg.Edit
	set := map[string]bool{}
	for _, assignment := range o.Set {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok || strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("--set %s: write KEY=VALUE or SECTION.KEY=VALUE", assignment)
		}
		edit := editOf(name)
		edit.Value = inicfg.Value(strings.TrimSpace(value))
		edits, set[edit.Key] = append(edits, edit), true
	}
	for _, name := range o.Unset {
		edit := editOf(name)
		if edit.Unset = true; set[edit.Key] {
			return nil, fmt.Errorf("%s is both set and unset; drop one of the two", edit.Key)
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

func editOf(name string) inicfg.Edit {
	section, key, qualified := strings.Cut(name, ".")
	if !qualified {
		section, key = "", name
	}
	return inicfg.Edit{Section: strings.Trim(section, " []"), Key: inicfg.KeyName(strings.TrimSpace(key))}
}
