package review

import (
	"path"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/build/recipe"
	"fwkit/internal/fieldmap"
	"fwkit/internal/source"
)

func hasEnding(name string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

// withoutGzip drops the ending .gz, so that fw.bin.gz counts as a .bin.
func withoutGzip(name string) string {
	if hasEnding(name, ".gz") {
		return strings.TrimSuffix(name, path.Ext(name))
	}
	return name
}

func hasImageName(name string) bool {
	return hasEnding(withoutGzip(name), ".bin", ".mfa", ".zip", ".tgz", ".tar")
}

func hasFirmwareName(name string) bool {
	return hasImageName(name) || hasEnding(withoutGzip(name), ".ini", ".rom", ".mrom")
}

// hasCompressedName knows the formats that the loader does not open.
func hasCompressedName(name string) bool {
	return hasEnding(name, ".xz", ".txz", ".lzma", ".bz2", ".tbz2", ".zst", ".lz4", ".7z", ".rar")
}

// kindOfText recognises a recipe, a patch or a map, even a broken one. Any other file is foreign here.
func kindOfText(e entry, data []byte) Kind {
	switch {
	case !source.IsText(data):
		return foreign
	case isRecipe(e, data):
		return Recipe
	case recipe.IsMap(data):
		return Map
	case isPatch(e, data):
		return Patch
	}
	return foreign
}

// isRecipe leaves out the TOML files whose [build] table has keys of the same names, unless they can be built.
func isRecipe(e entry, text []byte) bool {
	if !recipe.Is(text) {
		return false
	}
	_, err := recipe.Parse(e.path, text)
	return err == nil || !hasEnding(e.path, ".toml")
}

// isPatch needs more than the section, because other programs have a [patch] too.
func isPatch(e entry, text []byte) bool {
	if !recipe.IsPatch(text) {
		return false
	}
	if hasEnding(e.path, ".ini") || source.CountKnownKeys(text) > 0 {
		return true
	}
	_, err := recipe.LoadPatch(filesOf(e.tree), e.path)
	return err == nil
}

func readsAsMap(data []byte) bool {
	_, err := fieldmap.Parse(data)
	return err == nil
}

// readsAsPatch reports a file that `fwkit patch` would take, and that sets a key in a section of a card.
// A page of documentation may end with such a key, so it counts only if a recipe or a patch uses it.
func readsAsPatch(e entry, data []byte) bool {
	if len(data) > inicfg.MaxSize || hasEnding(e.path, ".md", ".rst") {
		return false
	}
	patch, err := recipe.LoadPatch(filesOf(e.tree), e.path)
	if err != nil {
		return false
	}
	settings := iniOf(e.path, patch.Settings).Text
	return source.HasFirmwareSection(settings) && source.CountKnownKeys(settings) > 0
}
