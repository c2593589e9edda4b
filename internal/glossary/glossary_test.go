package glossary

import (
	"slices"
	"strings"
	"testing"
)

func TestEveryNameFindsItsOwnTerm(t *testing.T) {
	for _, term := range Terms() {
		for _, name := range term.names() {
			if found, _ := Lookup(name); found.Name != term.Name {
				t.Errorf("%q finds %q, want %q", name, found.Name, term.Name)
			}
		}
		if !strings.HasSuffix(term.Definition, ".") {
			t.Errorf("the definition of %s is cut short: %q", term.Name, term.Definition)
		}
	}
}

func TestTermsAreInOrder(t *testing.T) {
	alphabetical := func(a, b string) int { return strings.Compare(strings.ToLower(a), strings.ToLower(b)) }
	if !slices.IsSortedFunc(Names(), alphabetical) {
		t.Errorf("terms.ini is out of order: %v", Names())
	}
}

func TestLookupTakesNamesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"serdes": "SerDes", "GUIDs": "GUID", "text only": "text-only", "Field_Map": "field map", "sriov": "SR-IOV",
		"": "", "dpdp_en": "",
	} {
		if term, _ := Lookup(typed); term.Name != want {
			t.Errorf("%q finds %q, want %q", typed, term.Name, want)
		}
	}
}
