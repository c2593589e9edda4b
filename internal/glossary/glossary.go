// Package glossary defines the terms that fwkit uses. Lookup finds one, and Terms lists them all.
package glossary

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"gopkg.in/ini.v1"
)

//go:embed terms.ini
var termsINI []byte

// Term is one entry of the glossary.
type Term struct {
	Name       string   `json:"term"`
	OtherNames []string `json:"other_names"`
	Definition string   `json:"definition"`
}

// Terms returns the glossary in alphabetical order.
func Terms() []Term {
	file, err := ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true}, termsINI)
	if err != nil {
		panic(fmt.Sprintf("built-in terms.ini: %v", err))
	}
	var terms []Term
	for _, section := range file.Sections() {
		if section.Name() == ini.DefaultSection {
			continue
		}
		terms = append(terms, Term{
			Name:       section.Name(),
			OtherNames: section.Key("also").Strings(","),
			Definition: section.Key("means").Value(),
		})
	}
	return terms
}

// Lookup finds a term by any of its names. Letter case, spaces, dashes and a plural s do not matter.
func Lookup(name string) (Term, bool) {
	wanted := simplified(name)
	for _, term := range Terms() {
		if slices.ContainsFunc(term.names(), func(known string) bool { return simplified(known) == wanted }) {
			return term, true
		}
	}
	return Term{}, false
}

// Suggest returns the term that a name is probably a typo of.
func Suggest(name string) (Term, bool) {
	typed := simplified(name)
	allowedEdits := min(2, (len(typed)-1)/2)
	for _, term := range Terms() {
		if levenshtein.ComputeDistance(typed, simplified(term.Name)) <= allowedEdits {
			return term, true
		}
	}
	return Term{}, false
}

// Names returns each term as one word, for a shell to complete.
func Names() []string {
	var names []string
	for _, term := range Terms() {
		names = append(names, strings.ReplaceAll(term.Name, " ", "-"))
	}
	return names
}

func (t Term) names() []string { return append([]string{t.Name}, t.OtherNames...) }

func simplified(name string) string {
	joined := strings.NewReplacer(" ", "", "-", "", "_", "").Replace(strings.ToLower(name))
	return strings.TrimSuffix(joined, "s")
}
