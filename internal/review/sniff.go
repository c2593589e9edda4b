package review

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/source"
)

// patchSection is where a patch file describes itself.
const patchSection = "PATCH"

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
func (r *reviewer) kindOfText(name string, data []byte) Kind {
	switch {
	case !source.IsText(data):
		return foreign
	case isMap(data):
		return Map
	case isPatch(name, data):
		return Patch
	}
	return foreign
}

// isMap looks at the first statement. Dropping the NULs and the byte order mark lets it read UTF-16 too.
func isMap(text []byte) bool {
	const byteOrderMarks = "\ufeff\xff\xfe"
	for line := range bytes.Lines(text) {
		statement, _, _ := bytes.Cut(line, []byte("#"))
		statement = bytes.ReplaceAll(statement, []byte{0}, nil)
		statement = bytes.TrimSpace(bytes.TrimLeft(statement, byteOrderMarks))
		if len(statement) > 0 {
			return bytes.HasPrefix(bytes.ToLower(statement), []byte("fwkit-map"))
		}
	}
	return false
}

// isPatch needs more than the section, because other programs have a [patch] too.
// A broken patch also needs the name of an INI, so that a page which quotes a patch is not taken for one.
func isPatch(name string, text []byte) bool {
	document, err := inicfg.Parse(text)
	if document == nil {
		hasSection := bytes.Contains(bytes.ToUpper(text), []byte("["+patchSection+"]"))
		return err != nil && hasSection && hasEnding(name, ".ini") && source.CountKnownKeys(text) > 0
	}
	properties := propertiesOf(document)
	includes := slices.ContainsFunc(properties, func(s inicfg.Setting) bool { return s.Key == "include" })
	return includes || (len(properties) > 0 && source.CountKnownKeys(text) > 0)
}

func propertiesOf(patch *inicfg.Document) []inicfg.Setting {
	return slices.DeleteFunc(slices.Clone(patch.Settings()), func(s inicfg.Setting) bool {
		return s.Section != patchSection
	})
}
