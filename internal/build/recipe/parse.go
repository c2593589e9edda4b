package recipe

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/keys"
	"fwkit/internal/source"
)

const (
	buildSection  = "BUILD"
	formatKey     = "format"
	formatVersion = "1"
)

// Parse reads the text of the recipe that is at a path from the top of its tree.
func Parse(name string, text []byte) (*Recipe, error) {
	if !hasSection(statements(text), buildSection) {
		return nil, errors.New("it is not a recipe, because it has no [BUILD] section; " +
			"`fwkit help recipes` shows how to write one")
	}
	document, err := inicfg.Parse(text)
	if twice, ok := errors.AsType[*inicfg.DuplicateError](err); ok {
		return nil, fmt.Errorf("%s is on line %d and again on line %d; keep one line, with commas between the "+
			"items of a list", twice.First.Key, twice.First.Line, twice.Second.Line)
	}
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(keys.CheckStart(document), checkFormat(document)); err != nil {
		return nil, err
	}
	recipe := &Recipe{Path: name}
	for _, setting := range document.Settings() {
		if err := recipe.readLine(setting); err != nil {
			return nil, fmt.Errorf("line %d: %w", setting.Line, err)
		}
	}
	recipe.normalize()
	if err := recipe.checkValues(); err != nil {
		return nil, err
	}
	if err := recipe.checkPaths(); err != nil {
		return nil, err
	}
	return recipe, nil
}

// checkFormat comes first, because a later format may have keys that this one does not.
func checkFormat(document *inicfg.Document) error {
	format, isStated := document.LookupIn(buildSection, formatKey)
	if !isStated {
		return errors.New("the recipe does not say its format; add the line `format = 1` below [BUILD]")
	}
	if !inicfg.Equal(formatKey, format.Value, formatVersion) {
		return fmt.Errorf("the recipe has format %.10q, and this fwkit reads %s; upgrade fwkit", format.Value, formatVersion)
	}
	return nil
}

func (r *Recipe) readLine(setting inicfg.Setting) error {
	if setting.Section != buildSection {
		return fmt.Errorf("a recipe has only the section [BUILD]; put [%s] into a patch file", setting.Section)
	}
	if setting.Key == formatKey {
		return nil
	}
	names := []string{formatKey}
	for _, key := range r.keys() {
		names = append(names, key.name)
		if key.name != setting.Key {
			continue
		}
		if err := key.read(string(setting.Value)); err != nil {
			return fmt.Errorf("%s: %w", key.name, err)
		}
		return nil
	}
	return fmt.Errorf("a recipe has no key %.40s; use one of %s", setting.Key, strings.Join(names, ", "))
}

func (r *Recipe) normalize() {
	r.SHA256 = strings.ToLower(r.SHA256)
	r.OntoSHA256 = strings.ToLower(r.OntoSHA256)
	var allowed []inicfg.Category
	for _, item := range r.Allow {
		for word := range strings.FieldsSeq(strings.ToLower(string(item))) {
			allowed = append(allowed, inicfg.Category(word))
		}
	}
	r.Allow = allowed
}

func (r *Recipe) checkValues() error {
	digest, digestErr := hex.DecodeString(r.SHA256)
	switch {
	case r.Base == "":
		return errors.New("the recipe names no base; add a line such as `base = stock:MCX354A-FCCT` below [BUILD]")
	case r.Output == "":
		return errors.New("the recipe names no output; add a line such as `output = card.bin` below [BUILD]")
	case r.SHA256 != "" && (digestErr != nil || len(digest) != sha256.Size):
		return errors.New("sha256 must have 64 hex digits; delete the line, and `fwkit build` will give the right one")
	case r.Onto == "" && r.OntoSHA256 != "":
		return errors.New("onto_sha256 needs a line onto; add that, or delete this one")
	case r.Onto != "" && r.WiringFrom+r.INI != "":
		return errors.New("onto goes with neither wiring_from nor ini; delete one of them")
	case r.RemoveROM && r.ROMFrom != "":
		return errors.New("remove_rom and rom_from contradict each other; delete one of them")
	case r.Identity.GUID != nil && r.Identity.GUIDsFromMAC:
		return errors.New("guid and guids_from_mac contradict each other; delete one of them")
	}
	for _, category := range r.Allow {
		if !category.Guarded() {
			return fmt.Errorf("allow cannot be %.40q; choose from wiring, clock and flash", category)
		}
	}
	return nil
}

// checkPaths refuses what is wrong with a path as it is written. Links are checked when a file is opened.
func (r *Recipe) checkPaths() error {
	inputs := slices.Concat(r.sources(), r.Patches)
	for _, name := range append(slices.Clone(inputs), r.Output) {
		if strings.Contains(name, `\`) {
			return fmt.Errorf("%s has a backslash, which works only on Windows; write / instead", name)
		}
		if _, err := r.folder(nil).locate(name); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if _, isStock := source.StockBoard(r.Output); isStock {
		return r.outputError(errors.New("a stock image cannot be written; give a file name"))
	}
	output := r.OutputPath()
	if strings.HasSuffix(r.Output, "/") {
		return r.outputError(errors.New("it names a folder; add a file name such as card.bin"))
	}
	if strings.HasPrefix(path.Base(output), ".") {
		return r.outputError(ErrOutputIsHidden)
	}
	if output == r.Path || slices.ContainsFunc(inputs, func(name string) bool { return r.pathOf(name) == output }) {
		return r.outputError(ErrOutputIsInput)
	}
	for _, name := range r.References {
		if folder := r.pathOf(name); folder == "." || strings.HasPrefix(output, folder+"/") {
			return r.outputError(fmt.Errorf("it is among the references in %s; choose another folder for it", name))
		}
	}
	return nil
}
