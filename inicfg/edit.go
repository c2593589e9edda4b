package inicfg

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"fwkit/internal/spelling"

	"gopkg.in/ini.v1"
)

// Edit sets or removes one key.
type Edit struct {
	Section string
	Key     string
	Value   Value
	Unset   bool
	// TextOnly marks the key as changed in the text alone. Without it, an
	// earlier mark on the key is removed.
	TextOnly bool
}

func (e Edit) place() place { return place{strings.ToUpper(e.Section), spelling.Key(e.Key)} }

// Apply returns the document with the edits spliced in; of two edits of one key
// the later counts. Other lines keep their bytes, and so does a line whose value
// is already Equal. A changed text is UTF-8 and keeps its line ends.
func (d *Document) Apply(edits []Edit) (*Document, error) {
	for _, e := range edits {
		if err := e.check(); err != nil {
			return nil, err
		}
	}
	text := cmp.Or(d, &Document{}).splice(edits)
	if bytes.Equal(text, d.Text()) {
		return d, nil
	}
	edited, err := Parse(text)
	if edited == nil { // A key that the text states twice is no fault of the edits.
		return nil, err
	}
	for _, e := range edits {
		if written, ok := edited.LookupIn(e.Section, e.Key); ok && !edited.readsAlikeElsewhere(written) {
			return nil, fmt.Errorf("%s: other INI readers would misread %s; leave out its quotes",
				e.Key, excerpt(string(written.Value)))
		}
	}
	return edited, nil
}

func (e Edit) check() error {
	if !isName(e.Section) || !isName(e.Key) {
		return fmt.Errorf("[%s] %s: a name may contain only letters, digits and _", e.Section, excerpt(e.Key))
	}
	value := string(e.Value)
	switch {
	case e.Unset:
		return nil
	case strings.ContainsFunc(value, unicode.IsControl):
		return fmt.Errorf("%s: the value contains a line break or another control character", e.Key)
	case withoutComment(spelling.Key(e.Key), value) != value:
		return fmt.Errorf("%s: part of %s would be read as a comment", e.Key, excerpt(value))
	}
	return nil
}

// readsAlikeElsewhere asks an independent INI reader whether it finds the same value on a setting's line.
func (d *Document) readsAlikeElsewhere(setting Setting) bool {
	l := d.lines[setting.Line-1]
	options := ini.LoadOptions{
		IgnoreInlineComment:     true,
		IgnoreContinuation:      true,
		PreserveSurroundedQuote: true,
		KeyValueDelimiters:      "=",
	}
	file, err := ini.LoadSources(options, []byte(l.text[:l.valueEnd]))
	if err != nil {
		return false
	}
	keys := file.Section("").Keys()
	return len(keys) == 1 && valueOf(setting.Key, keys[0].Value()) == setting.Value
}
