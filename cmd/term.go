package cmd

import (
	"fmt"

	"fwkit/inicfg"
	"fwkit/internal/glossary"
	"fwkit/internal/inspect"
)

// termAndKey is the JSON of a word that is both a term and a key. It has the fields of both.
type termAndKey struct {
	glossary.Term
	inspect.Key
}

// explainTerm prints a definition. A term that is also a key, such as PSID, is explained as both.
func (a *app) explainTerm(term glossary.Term, typed, image string) error {
	if !inicfg.Describe("", typed).Known {
		return report(a, term, func() { a.out.Term(term) })
	}
	key, err := a.describeKey(typed, image)
	if err != nil {
		return err
	}
	return report(a, termAndKey{Term: term, Key: key}, func() {
		a.out.Term(term)
		a.out.Blank()
		a.out.Key(key)
	})
}

// suggestTerm replaces the error about an unknown key if the word is nearly a term.
func suggestTerm(typed string, unknownKey error) error {
	if term, ok := glossary.Suggest(typed); ok {
		return fmt.Errorf("%q is not a known key or term; did you mean %s?", typed, term.Name)
	}
	return unknownKey
}
