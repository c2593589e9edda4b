package fieldmap

import (
	"fmt"
	"slices"

	"fwkit/inicfg"
)

// Wish is an edit to compile.
type Wish struct {
	inicfg.Edit
	// DefaultWillDo accepts the key's absence, and so the vendor's default, in
	// place of the value.
	DefaultWillDo bool
}

// GrantedBy reports whether a text already says what is wished.
func (w Wish) GrantedBy(text *inicfg.Document) bool {
	setting, stated := text.LookupIn(w.Section, w.Key)
	if !stated {
		return w.Unset || w.DefaultWillDo
	}
	return !w.Unset && inicfg.Equal(w.Key, setting.Value, w.Value)
}

// Obstacle says why a key keeps a set of wishes from being compiled.
type Obstacle struct {
	Key    string `json:"key"`
	Reason string `json:"reason"`
}

// Compilation is the outcome of View.Compile.
type Compilation struct {
	// View has the new tables. It is nil when there are Obstacles.
	View      *View
	Obstacles []Obstacle
	// Edits bring the text into line with the new tables.
	Edits []inicfg.Edit
}

// Check reports a value that does not fit its key's field.
func (v *View) Check(e inicfg.Edit) error {
	reading, located := v.Read(e.Key)
	if !located || e.Unset {
		return nil
	}
	if n, ok := e.Value.Number(); !ok || n > uint64(reading.largest()) {
		return fmt.Errorf("%s = %s does not fit its %d-bit field, which holds 0 to %#x", e.Key, e.Value, reading.Width, reading.largest())
	}
	return nil
}

// Compile writes all of the wishes into the compiled settings, or none.
func (v *View) Compile(wishes []Wish) (Compilation, error) {
	next := *v
	next.tables = v.Tables()
	var result Compilation
	for _, wish := range wishes {
		if err := v.Check(wish.Edit); err != nil {
			return Compilation{}, err
		}
		granted := wish.GrantedBy(v.text)
		reason := v.whyNot(wish.Edit)
		_, stated := v.text.Lookup(wish.Key)
		switch {
		case granted && !stated:
			wish.Unset = true
		case reason == "":
			next.write(wish.Edit)
		case !granted || v.Drifts(wish.Key):
			result.Obstacles = append(result.Obstacles, Obstacle{wish.Key, reason})
		}
		result.Edits = append(result.Edits, wish.Edit)
	}
	if len(result.Obstacles) > 0 {
		return Compilation{Obstacles: result.Obstacles}, nil
	}
	var err error
	next.text, err = v.text.Apply(result.Edits)
	result.View = &next
	return result, err
}

// whyNot says why an edit cannot be written to its fields, or "" if it can.
func (v *View) whyNot(e inicfg.Edit) string {
	fields := v.fields[inicfg.KeyName(e.Key)]
	switch {
	case len(v.maps) == 0:
		return "no field map is confirmed by this image"
	case len(fields) == 0:
		return "no place in the compiled settings is known"
	case e.Unset:
		return "the vendor's default is unknown"
	case slices.ContainsFunc(fields, func(f Field) bool { return f.Evidence == Inferred && !v.confirmsField(f) }):
		return "the place is inferred, and this image does not confirm it"
	}
	return ""
}

// confirmsField reports whether the text's value stands in the field and could
// not as well be a neighbour's. A zero or a single bit agrees too easily.
func (v *View) confirmsField(field Field) bool {
	held := v.read(field.Place)
	if stated, ok := v.text.Value(field.Key).Number(); !ok || stated != uint64(held) || held == 0 || field.Width == 1 {
		return false
	}
	for _, fields := range v.fields {
		for _, other := range fields {
			if other != field && other.word() == field.word() && other.Width == field.Width && v.read(other.Place) == held {
				return false
			}
		}
	}
	return true
}

func (v *View) write(e inicfg.Edit) {
	n, _ := e.Value.Number()
	for _, field := range v.fields[inicfg.KeyName(e.Key)] {
		v.set(field.Place, uint32(n))
	}
}

func (v *View) set(p Place, value uint32) {
	word := v.word(p)
	word.Value = word.Value&^p.Bits() | value<<p.Bit
}
