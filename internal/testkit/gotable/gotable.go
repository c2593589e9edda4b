// Package gotable keeps a package's tables_gen.go equal to its data files. The tables are compiled in,
// so that no command spends time on parsing them.
package gotable

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
)

const file = "tables_gen.go"

var generate = flag.Bool("generate", false, "rewrite "+file)

// Of returns the declaration of a table, with a row on each line.
func Of[Row any](name string, rows []Row) string {
	rowType := reflect.TypeFor[Row]().String()
	var text strings.Builder
	fmt.Fprintf(&text, "var %s = []%s{\n", name, rowType)
	for _, row := range rows {
		text.WriteString(strings.TrimPrefix(fmt.Sprintf("%#v,\n", row), rowType))
	}
	return text.String() + "}\n"
}

// Check fails if the package's file does not hold these declarations. With -generate, it writes them.
func Check(t *testing.T, packageName, source string, declarations ...string) {
	t.Helper()
	ownPackage := regexp.MustCompile(`\b` + packageName + `\.(\w+[{(])`)
	body := ownPackage.ReplaceAllString(strings.Join(declarations, "\n"), "$1")
	want, err := format.Source(fmt.Appendf(nil,
		"// Code generated from %s by go generate. DO NOT EDIT.\n\npackage %s\n\n%s", source, packageName, body))
	if err == nil && *generate {
		err = os.WriteFile(file, want, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(file); !bytes.Equal(got, want) {
		t.Errorf("%s differs from %s; run `go generate ./...`", file, source)
	}
}
