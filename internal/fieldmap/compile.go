package fieldmap

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// Wish is an edit to compile.
type Wish struct {
	inicfg.Edit
	// DefaultWillDo accepts the key's absence, and so the vendor's default, in
	// place of the value.
	DefaultWillDo bool
}

func (w Wish) grantedBy(c textValue) bool {
	if !c.stated {
		return w.Unset || w.DefaultWillDo
	}
	return !w.Unset && inicfg.Equal(w.Key, c.value, w.Value)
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
	// Edits bring the text into line with the new tables, and so do the Along
	// edits, of keys that a merge could not tell apart from the wished ones.
	Edits, Along []inicfg.Edit
	// Assumptions are what the new tables rest on: the doubts about probable places,
	// and what learning takes for granted.
	Assumptions []string
}

// Compile writes all of the wishes into the compiled settings, or none, and
// changes no other key. Of two wishes for one key the later counts. It fails on
// a value that does not fit its field, and on an edit that the text cannot take.
// It guards no category: profiles.Apply does.
func (v *View) Compile(wishes []Wish) (Compilation, error) {
	if v == nil {
		return Compilation{}, errors.New("there are no compiled settings to write to")
	}
	wishes = lastOfEachKey(wishes)
	edits := make([]inicfg.Edit, len(wishes))
	for i, wish := range wishes {
		if err := v.checkFit(wish.Edit); err != nil {
			return Compilation{}, err
		}
		edits[i] = wish.Edit
		if v.leavesAtDefault(wish) {
			edits[i].Unset = true
		}
	}
	return v.compileEdits(edits)
}

// leavesAtDefault reports a wish that is best granted by leaving the key out.
func (v *View) leavesAtDefault(wish Wish) bool {
	if !wish.DefaultWillDo || !v.hasText {
		return false
	}
	now := textValueOf(v.text, wish.Key)
	references := v.columns[wish.Key]
	if !now.stated {
		// Where the default can be read, it will do only if it is the wished value.
		return v.fields[wish.Key] == nil || references != nil || v.Holds(wish.Key, wish.Value)
	}
	_, valueSeen := references.referenceWith(textValue{wish.Value, true})
	_, defaultSeen := references.referenceWith(textValue{})
	return !wish.grantedBy(now) && !valueSeen && defaultSeen
}

func lastOfEachKey(wishes []Wish) []Wish {
	var last []Wish
	position := map[string]int{}
	for _, wish := range wishes {
		wish.Key = spelling.Key(wish.Key)
		wish.TextOnly = false
		if i, repeated := position[wish.Key]; repeated {
			last[i] = wish
			continue
		}
		position[wish.Key] = len(last)
		last = append(last, wish)
	}
	return last
}

func (v *View) checkFit(e inicfg.Edit) error {
	remarks := v.remarks[e.Key]
	number, isNumber := remarks.Number(e.Value)
	if e.Unset || (!isNumber && remarks.hasNames()) {
		return nil
	}
	for _, field := range v.fields[e.Key] {
		if !isNumber || (number > uint64(field.largest()) && !field.mayBeWider()) {
			return fmt.Errorf("%s = %s does not fit its %d-bit field; choose a value from 0 to %#x",
				e.Key, e.Value, field.Width, field.largest())
		}
		if remarks != nil && remarks.Largest != 0 && number > uint64(remarks.Largest) {
			return fmt.Errorf("%s = %s is too large; choose a value from 0 to %d", e.Key, e.Value, remarks.Largest)
		}
	}
	return nil
}

// draft is a compilation under way: from is read, and to is written.
type draft struct {
	from, to  *View
	obstacles []Obstacle
	blocked   map[string]bool
	// written lists the keys whose fields change.
	written []string
	// changes names, for each key that moves learnt bits, a reference with its new value.
	changes map[string]int
}

func (v *View) compileEdits(edits []inicfg.Edit) (Compilation, error) {
	next := *v
	next.tables = v.Tables()
	next.drift = sync.OnceValue(next.findDrift)
	d := draft{from: v, to: &next, blocked: map[string]bool{}, changes: map[string]int{}}
	for _, e := range edits {
		reason := d.add(e)
		if reason != "" {
			d.block(e.Key, reason)
		}
	}
	d.moveLearntBits()
	d.checkCompanions(edits)
	if len(d.obstacles) > 0 {
		return Compilation{Obstacles: d.obstacles}, nil
	}
	text, err := v.text.Apply(edits)
	if err != nil {
		return Compilation{}, err
	}
	next.text = text
	next.repeated = RepeatedKeys(text)
	return Compilation{View: &next, Edits: edits, Assumptions: append(d.doubts(), d.learntAssumptions()...)}, nil
}

func (d *draft) block(key, reason string) {
	if !d.blocked[key] {
		d.blocked[key] = true
		d.obstacles = append(d.obstacles, Obstacle{key, reason})
	}
}

// add takes in one edit, or says why it cannot.
func (d *draft) add(e inicfg.Edit) string {
	v := d.from
	now := textValueOf(v.text, e.Key)
	sameText := v.hasText && v.repeated[e.Key] == nil && Wish{Edit: e}.grantedBy(now)
	located := v.fields[e.Key] != nil
	switch {
	case v.chainDisagrees(e.Key):
		return d.writeFields(e)
	case sameText && !now.stated && !v.differsFromDefault(e.Key):
		return ""
	case sameText && now.stated && !v.Contradicts(e.Key):
		return ""
	case !located && len(v.references) < 2, !located && sameText:
		return v.whyNotLocated(e.Key, sameText)
	}
	if located {
		reason := d.writeFields(e)
		hasLearntBits := v.columns[e.Key] != nil && v.columns[e.Key].groups != nil
		if reason != "" || sameText || !hasLearntBits {
			return reason
		}
	}
	return d.addLearnt(e, now)
}

func (v *View) differsFromDefault(key string) bool {
	byDefault, known := v.Default(key)
	return known && v.read(v.fields[key][0].Place) != byDefault
}

func (v *View) whyNotLocated(key string, sameText bool) string {
	switch {
	case v.whyDropped[key] != "":
		return v.whyDropped[key]
	case sameText:
		return "the text states it, but the bits are those of references that do not"
	case len(v.maps) == 0:
		return "this image confirms no field map"
	}
	return "no place in the compiled settings is known"
}

func (d *draft) writeFields(e inicfg.Edit) string {
	v := d.from
	remarks := v.remarks[e.Key]
	value, isNumber := remarks.Number(e.Value)
	if e.Unset {
		byDefault, known := v.defaults[e.Key]
		if !known {
			return "the vendor's default is unknown"
		}
		value, isNumber = uint64(byDefault), true
	}
	changes := func(f Field) bool { return uint64(v.read(f.Place)) != value }
	changed := !isNumber || slices.ContainsFunc(v.fields[e.Key], changes) || v.chainDisagrees(e.Key)
	switch {
	case changed && remarks != nil && remarks.ReadOnly:
		return remarks.explain("fwkit reads it but does not change it")
	case !isNumber:
		return "the number that this name stands for is unknown"
	}
	for _, field := range v.fields[e.Key] {
		switch {
		case field.Evidence == Inferred && !v.confirmsInferred(field):
			return "the place is inferred, and this image does not confirm it"
		case value > uint64(field.largest()):
			return "the value is wider than any that the field was learnt from"
		case field.mayBeWider() && !v.holdsItsValue(field):
			return "the field's width is not known, and this image does not confirm it"
		}
		d.to.set(field.Place, uint32(value))
	}
	if l, hasChain := linksOf(v.fields[e.Key], remarks); hasChain && changed && !l.switchIn(d.to, value != 0) {
		return "it also needs a change in the chain of PCI capabilities, and this image's chain is not the known one"
	}
	if changed {
		d.written = append(d.written, e.Key)
	}
	return ""
}

// holdsItsValue reports whether a field holds what the text says, or the default.
func (v *View) holdsItsValue(field Field) bool {
	if text := textValueOf(v.text, field.Key); text.stated {
		return v.judge(field, v.remarks[field.Key], text).Outcome == Agrees
	}
	byDefault, known := v.defaults[field.Key]
	return v.hasText && known && byDefault == v.read(field.Place)
}

// confirmsInferred reports whether the text's value stands in the field and could
// not as well be a neighbour's. A zero or a single bit agrees too easily.
func (v *View) confirmsInferred(field Field) bool {
	held := v.read(field.Place)
	if !textValueOf(v.text, field.Key).stated || !v.holdsItsValue(field) || held == 0 || field.Width == 1 {
		return false
	}
	for other := range v.Fields() {
		neighbour := other != field && other.word() == field.word() && other.Width == field.Width
		if neighbour && v.read(other.Place) == held {
			return false
		}
	}
	return true
}
