package fieldmap

import (
	"fmt"
	"maps"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/prose"
)

// This file compiles a key that has no field, by copying its bits from a reference that
// has the new value.
//
// A bit changes only if all the keys that could own it agree. Say that do_sense or
// dpdp_en owns a bit, which is 0 where both are false and 1 where both are true. Setting
// both to true flips the bit. Setting only do_sense is refused: the bit would have to
// flip if it belongs to do_sense, and to stay if it belongs to dpdp_en.

// addLearnt notes which reference has a key's new value. If none will do, it returns the reason.
func (d *draft) addLearnt(e inicfg.Edit, current textValue) string {
	c := d.from.columns[e.Key]
	wanted := textValue{e.Value, true}
	if e.Unset {
		wanted = textValue{}
	}
	target, hasWanted := c.referenceWith(wanted)
	_, hasCurrent := c.referenceWith(current)
	switch {
	case c == nil && d.from.whyDropped[e.Key] != "":
		return d.from.whyDropped[e.Key]
	case c == nil:
		return "the references do not differ in it"
	case c.outsideTables:
		return "it may set header words or Image Info, which differ among the references and are never written"
	case !hasWanted:
		return "no reference has the new value"
	case !hasCurrent:
		return "no reference has the value that the image has now"
	}
	d.changes[e.Key] = target
	return ""
}

// moveLearntBits writes the bits of every group in which a key changes.
func (d *draft) moveLearntBits() {
	if len(d.changes) == 0 {
		return
	}
	foundBits := false
	for _, g := range d.from.groups {
		changed := d.changedKeys(g)
		if len(changed) == 0 {
			continue
		}
		foundBits = true
		for _, run := range g.runs {
			d.moveRun(g, run, changed)
		}
	}
	if foundBits {
		return
	}
	for _, key := range slices.Sorted(maps.Keys(d.changes)) {
		d.block(key, "no bit of the references changes with it")
	}
}

func (d *draft) changedKeys(g *group) []string {
	var keys []string
	for _, key := range g.keys {
		if _, changed := d.changes[key]; changed {
			keys = append(keys, key)
		}
	}
	return keys
}

func (d *draft) moveRun(g *group, run bitRun, changed []string) {
	p := d.from.propose(g, run, d.changes)
	if p.contradicted != 0 {
		reason := fmt.Sprintf("the image differs from the references at %s, which its text does not explain", run.Place)
		d.block(changed[0], reason)
	}
	if p.flip != 0 && d.from.isRefuted(run.Place) {
		d.block(changed[0], whyRefuted)
	}
	d.blockDisagreement(g, changed, p)
	// The bits are flipped from the original, so that a bit which a field has already
	// written is not flipped back.
	flipped := ^d.from.read(run.Place) & p.flip
	others := d.to.read(run.Place) &^ p.flip
	d.to.set(run.Place, flipped|others)
}

// blockDisagreement blocks each changed key that would flip a bit which another key would keep.
func (d *draft) blockDisagreement(g *group, changed []string, p proposal) {
	disputed := p.flip & p.keep
	if disputed == 0 {
		return
	}
	var keeping []string
	for _, key := range g.keys {
		if p.keepByKey[key]&disputed != 0 {
			keeping = append(keeping, key)
		}
	}
	const keysNamed = 3
	for _, key := range changed {
		if p.flipByKey[key]&disputed != 0 {
			d.block(key, "the references do not tell it apart from "+prose.Some(keeping, keysNamed))
		}
	}
}

// proposal is what the keys of a group would do to one run of bits, if they owned it.
type proposal struct {
	// flip and keep hold the bits that at least one key would flip, or would keep.
	flip, keep           uint32
	flipByKey, keepByKey map[string]uint32
	// contradicted holds the bits of the image that fit none of the keys.
	contradicted uint32
}

// propose works out what becomes of a run when each key in changes takes the value that
// it has in the given reference.
func (v *View) propose(g *group, run bitRun, changes map[string]int) proposal {
	held := v.read(run.Place)
	p := proposal{flipByKey: map[string]uint32{}, keepByKey: map[string]uint32{}}
	for _, key := range g.keys {
		// The key cannot own a bit in which the image differs from a reference with the same value.
		mayOwn := run.largest()
		if alike, found := v.columns[key].referenceWith(textValueOf(v.text, key)); found {
			mayOwn &^= run.values[alike] ^ held
		}
		var changing uint32
		if target, changed := changes[key]; changed {
			changing = run.values[target] ^ held
		}
		flip := mayOwn & changing
		keep := mayOwn &^ changing
		p.flipByKey[key] = flip
		p.keepByKey[key] = keep
		p.flip |= flip
		p.keep |= keep
	}
	hasOwner := p.flip | p.keep
	p.contradicted = run.largest() &^ hasOwner
	return p
}

// learntAssumptions says what the copied bits take for granted.
func (d *draft) learntAssumptions() []string {
	if len(d.changes) == 0 {
		return nil
	}
	assumptions := []string{"No bit that moves with these keys also depends on a key outside the group."}
	if count := len(d.from.unexplained()); count > 0 {
		assumptions = append(assumptions, fmt.Sprintf("The bits that follow no single key among the references "+
			"(at %d places) do not depend on these keys. They were left alone.", count))
	}
	return assumptions
}
