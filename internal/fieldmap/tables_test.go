package fieldmap

import (
	"os"
	"path/filepath"
	"testing"

	"fwkit/internal/testkit/gotable"
)

func TestTablesAreCurrent(t *testing.T) {
	paths, _ := filepath.Glob("../../profiles/fieldmap/maps/*.map")
	var heads []builtinMap
	var fields []builtinField
	for i, path := range paths {
		text, _ := os.ReadFile(path)
		m, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		head := builtinMap{
			name: m.name, chip: string(m.chip), build: m.build, fingerprints: m.fingerprints, overruled: m.overruled,
		}
		if len(m.references) > 0 {
			head.variation = string((&Map{chip: m.chip, variation: m.variation}).Format())
		}
		heads = append(heads, head)
		for _, field := range m.fields {
			row := builtinField{owner: i, Field: field, remarks: m.Remarks(field.Key)}
			row.byDefault, row.hasDefault = m.Default(field.Key)
			fields = append(fields, row)
		}
	}
	gotable.Check(t, "fieldmap", "profiles/fieldmap/maps",
		gotable.Of("builtinMaps", heads), gotable.Of("builtinFields", fields))
}
