package fieldmap

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/prose"
)

// Wish is an edit to compile.
type Wish struct {
	inicfg.Edit
	// DefaultWillDo accepts the key's absence, and so the vendor's default, in
	// place of the value.
	DefaultWillDo bool
}

func (w Wish) grantedBy(c cell) bool {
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
	// Assumptions are what the new tables rest on, beyond the map's evidence.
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
		now := cellOf(v.text, wish.Key)
		_, valueSeen := v.columns[wish.Key].find(cell{wish.Value, true})
		_, defaultSeen := v.columns[wish.Key].find(cell{})
		if wish.DefaultWillDo && (!now.stated || (!wish.grantedBy(now) && !valueSeen && defaultSeen)) {
			edits[i].Unset = true
		}
	}
	return v.compileEdits(edits)
}

func lastOfEachKey(wishes []Wish) (last []Wish) {
	at := map[string]int{}
	for _, wish := range wishes {
		wish.Key, wish.TextOnly = inicfg.KeyName(wish.Key), false
		if i, repeated := at[wish.Key]; repeated {
			last[i] = wish
		} else {
			at[wish.Key], last = len(last), append(last, wish)
		}
	}
	return last
}

func (v *View) checkFit(e inicfg.Edit) error {
	for _, field := range v.fields[e.Key] {
		if n, ok := e.Value.Number(); !e.Unset && (!ok || (n > uint64(field.largest()) && !field.mayBeWider())) {
			return fmt.Errorf("%s = %s does not fit its %d-bit field, which holds 0 to %#x", e.Key, e.Value, field.Width, field.largest())
		}
	}
	return nil
}

// draft is a compilation under way: from is read, and to is written.
type draft struct {
	from, to  *View
	obstacles []Obstacle
	// changes names, for each key that moves learnt bits, a reference with its new value.
	changes map[string]int
}

func (v *View) compileEdits(edits []inicfg.Edit) (Compilation, error) {
	next := *v
	next.tables = v.Tables()
	d := draft{from: v, to: &next, changes: map[string]int{}}
	for _, e := range edits {
		if reason := d.add(e); reason != "" {
			d.block(e.Key, reason)
		}
	}
	d.moveLearntBits()
	if len(d.obstacles) > 0 {
		return Compilation{Obstacles: d.obstacles}, nil
	}
	var err error
	if next.text, err = v.text.Apply(edits); err != nil {
		return Compilation{}, err
	}
	return Compilation{View: &next, Edits: edits, Assumptions: d.assumptions()}, nil
}

func (d *draft) block(key, reason string) {
	if !slices.ContainsFunc(d.obstacles, func(o Obstacle) bool { return o.Key == key }) {
		d.obstacles = append(d.obstacles, Obstacle{key, reason})
	}
}

// add takes in one edit, or says why it cannot.
func (d *draft) add(e inicfg.Edit) string {
	v, now := d.from, cellOf(d.from.text, e.Key)
	unchanged := Wish{Edit: e}.grantedBy(now)
	fields, column := v.fields[e.Key], v.columns[e.Key]
	switch {
	case unchanged && (!now.stated || !v.Contradicts(e.Key)):
		return ""
	case unchanged && fields == nil:
		return "the text states it, but the bits are those of references that do not"
	case len(v.maps) == 0:
		return "no field map is confirmed by this image"
	case fields == nil && len(v.references) < 2:
		return "no place in the compiled settings is known"
	}
	if fields != nil {
		if reason := d.writeFields(e); reason != "" || unchanged || column == nil || column.groups == nil {
			return reason
		}
	}
	target, newSeen := column.find(cell{e.Value, true})
	if e.Unset {
		target, newSeen = column.find(cell{})
	}
	_, oldSeen := column.find(now)
	switch {
	case column == nil:
		return "the references do not differ in it"
	case column.beyond:
		return "it may set header words or Image Info, which differ among the references and are never written"
	case !newSeen:
		return "no reference has the new value"
	case !oldSeen:
		return "no reference has the value that the image has now"
	}
	d.changes[e.Key] = target
	return ""
}

func (d *draft) writeFields(e inicfg.Edit) string {
	v := d.from
	value, _ := e.Value.Number()
	if e.Unset {
		byDefault, known := v.defaults[e.Key]
		if !known {
			return "the vendor's default is unknown"
		}
		value = uint64(byDefault)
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
	return ""
}

func (v *View) holdsItsValue(field Field) bool {
	held := v.read(field.Place)
	if now := cellOf(v.text, field.Key); now.stated {
		stated, ok := now.value.Number()
		return ok && stated == uint64(held)
	}
	byDefault, known := v.defaults[field.Key]
	return known && byDefault == held
}

// confirmsInferred reports whether the text's value stands in the field and could
// not as well be a neighbour's. A zero or a single bit agrees too easily.
func (v *View) confirmsInferred(field Field) bool {
	held := v.read(field.Place)
	if !cellOf(v.text, field.Key).stated || !v.holdsItsValue(field) || held == 0 || field.Width == 1 {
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

// moveLearntBits flips each bit on which all its possible owners agree.
func (d *draft) moveLearntBits() {
	v, touched := d.from, false
	for _, g := range v.groups {
		changed := slices.DeleteFunc(slices.Clone(g.keys), func(key string) bool { _, ok := d.changes[key]; return !ok })
		if len(changed) == 0 {
			continue
		}
		touched = true
		for _, r := range g.runs {
			b := v.vote(g, r, d.changes)
			if b.orphans != 0 {
				d.block(changed[0], fmt.Sprintf("the image differs from the references at %s, which its text does not explain", r.Place))
			}
			d.blockDispute(g, changed, b)
			d.to.set(r.Place, v.read(r.Place)^b.flip)
		}
	}
	if !touched {
		for _, key := range slices.Sorted(maps.Keys(d.changes)) {
			d.block(key, "no bit of the references changes with it")
		}
	}
}

func (d *draft) blockDispute(g *group, changed []string, b ballot) {
	disputed := b.flip & b.keep
	if disputed == 0 {
		return
	}
	rivals := slices.DeleteFunc(slices.Clone(g.keys), func(key string) bool { return b.keepers[key]&disputed == 0 })
	for _, key := range changed {
		if b.flippers[key]&disputed != 0 {
			d.block(key, "the references do not tell it apart from "+prose.Some(rivals, 3))
		}
	}
}

func (d *draft) assumptions() []string {
	if len(d.changes) == 0 {
		return nil
	}
	all := []string{"No bit that moves with these keys also depends on a key outside the group."}
	if n := len(d.from.unexplained()); n > 0 {
		all = append(all, fmt.Sprintf("The bits that follow no single key among the references (at %d places) do not depend on these keys. They were left alone.", n))
	}
	return all
}

func (v *View) set(p Place, value uint32) {
	word := v.word(p)
	word.Value = word.Value&^p.Bits() | value<<p.Bit
}
