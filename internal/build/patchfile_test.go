package build

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func including(names string) []byte {
	return []byte("[PATCH]\ninclude = " + names + "\n[HCA]\ntotal_vfs = 4\n")
}

func TestIncludesStartFromTheIncludingFile(t *testing.T) {
	loader := loaderOf(map[string][]byte{
		"site/a.ini":   including("../common/b.ini"),
		"common/b.ini": including("c.ini, 56gbe"),
		"common/c.ini": []byte("[HCA]\ntotal_vfs = 2\nnum_pfs = 1\n"),
	})
	spec, inputs, err := Request{Patches: []string{"site/a.ini"}}.Resolve(loader)
	if err != nil || !slices.Equal(inputs, []string{"site/a.ini", "common/b.ini", "common/c.ini"}) {
		t.Fatal(inputs, err)
	}
	values := map[string]string{}
	for _, setting := range spec.Patches[0].Settings {
		values[setting.Key] = string(setting.Value)
	}
	if values["total_vfs"] != "4" || values["num_pfs"] != "1" || values["port1_802_3ap_56kr4_enable"] != "true" {
		t.Errorf("the patch has %v", values)
	}
}

func TestIncludeCycle(t *testing.T) {
	loader := loaderOf(map[string][]byte{"a.ini": including("sub/b.ini"), "sub/b.ini": including("../a.ini")})
	_, err := LoadPatch(loader, "a.ini")
	if !errors.Is(err, ErrIncludeCycle) || !strings.Contains(err.Error(), "a.ini -> sub/b.ini -> a.ini") {
		t.Error(err)
	}
}

func TestIncludesAreBounded(t *testing.T) {
	chain := func(depth, copies int) error {
		files := map[string][]byte{fmt.Sprint(depth): including("")}
		for level := range depth {
			files[fmt.Sprint(level)] = including(strings.Repeat(fmt.Sprint(level+1, " "), copies))
		}
		_, err := LoadPatch(loaderOf(files), "0")
		return err
	}
	if err := chain(maxIncludeDepth, 1); err != nil {
		t.Error(err)
	}
	if err := chain(maxIncludeDepth+1, 1); err == nil || !strings.Contains(err.Error(), "nested deeper") {
		t.Errorf("a deep chain: %v", err)
	}
	if err := chain(10, 10); err == nil || !strings.Contains(err.Error(), "limit of 500 files") {
		t.Errorf("ten thousand million includes: %v", err)
	}
}

func TestAnIncludeIsAlwaysAFile(t *testing.T) {
	for _, name := range []string{"-", "stock:MCX354A-FCCT"} {
		loader := loaderOf(map[string][]byte{"a.ini": including(name)})
		loader.Stdin = strings.NewReader("[HCA]\nnum_pfs = 1\n")
		loader.Stock = func(string) ([]byte, error) { return []byte("[HCA]\nnum_pfs = 1\n"), nil }
		if _, err := LoadPatch(loader, "a.ini"); err == nil {
			t.Errorf("%s was included", name)
		}
	}
}
