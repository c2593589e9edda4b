package profiles

import (
	"cmp"
	"fmt"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/keys"
	"fwkit/internal/spelling"
)

// resolve gives an edit its section and spelling, and checks key and value. An
// edited text may hold any key, which is the way to set one that looks like a typo.
func (j *job) resolve(e *inicfg.Edit, anyKey bool) error {
	e.Key = spelling.Key(e.Key)
	e.Section = strings.ToUpper(e.Section)
	home := j.homeOf(e.Key)
	if home == "" {
		if err := j.acceptUnknown(*e, anyKey); err != nil {
			return err
		}
		home = e.Section
	}
	e.Section = cmp.Or(e.Section, home)
	if _, there := j.input.Config.LookupIn(e.Section, e.Key); !there && e.Section != home {
		return fmt.Errorf("%s belongs in [%s], not in [%s]", e.Key, home, e.Section)
	}
	if e.Unset {
		return nil
	}
	return keys.CheckValue(e.Key, e.Value)
}

// homeOf returns the section of a key, or "" if nothing knows the key.
func (j *job) homeOf(key string) string {
	stated, _ := j.input.Config.Lookup(key)
	mark, _ := j.input.Config.Mark(key)
	home := cmp.Or(stated.Section, mark.Section, inicfg.Describe("", key).Section)
	for _, m := range j.view.Maps() {
		home = cmp.Or(home, m.SectionOf(key))
	}
	return home
}

// typoChecks bounds the search for similar keys, which is slow. A text with more unknown
// keys than that has more than typos.
const typoChecks = 50

func (j *job) acceptUnknown(e inicfg.Edit, anyKey bool) error {
	j.unknownKeys++
	if anyKey && j.unknownKeys > typoChecks {
		j.warn("the text has more than %d keys that fwkit does not know; check that it is the right file", typoChecks)
		return nil
	}
	suggestion, near := keys.Suggest(e.Key)
	switch {
	case near && anyKey:
		j.warn("fwkit does not know the key %s; did you mean %s?", e.Key, suggestion)
	case near:
		return fmt.Errorf("unknown key %s; did you mean %s?", e.Key, suggestion)
	case e.Unset:
		return fmt.Errorf("unknown key %s: the text does not state it, so check its spelling", e.Key)
	case e.Section == "":
		return fmt.Errorf("unknown key %s; if it is right, give its section too, as in IB.%s", e.Key, e.Key)
	default:
		j.warn("fwkit does not know the key %s", e.Key)
	}
	return nil
}
