package cmd

import (
	"fwkit/internal/glossary"
	"fwkit/internal/inspect"
)

// termAndKey is the JSON of a word that is both a term and a key. It has the fields of both.
type termAndKey struct {
	glossary.Term
	inspect.Key
}

// explainTerm prints a definition. A term that is also a key, such as PSID, is explained as both.
func (a *app) explainTerm(term glossary.Term, typed string) error {
	key, err := inspect.OfKey(typed, a.loader.Maps)
	if err != nil {
		return report(a, term, func() { a.out.Term(term) })
	}
	return report(a, termAndKey{Term: term, Key: key}, func() {
		a.out.Term(term)
		a.out.Blank()
		a.out.Key(key)
	})
}
