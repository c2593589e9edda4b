package fieldmap

import (
	"fmt"
	"maps"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/prose"
)

// This file compiles keys through the bits that vary with them among references.

// addLearnt notes which reference has a key's new value, or says why none can serve.
func (d *draft) addLearnt(e inicfg.Edit, now cell) string {
	references := d.from.columns[e.Key]
	wanted := cell{e.Value, true}
	if e.Unset {
		wanted = cell{}
	}
	target, newSeen := references.find(wanted)
	_, oldSeen := references.find(now)
	switch {
	case references == nil && d.from.unusable[e.Key] != "":
		return d.from.unusable[e.Key]
	case references == nil:
		return "the references do not differ in it"
	case references.beyond:
		return "it may set header words or Image Info, which differ among the references and are never written"
	case !newSeen:
		return "no reference has the new value"
	case !oldSeen:
		return "no reference has the value that the image has now"
	}
	d.changes[e.Key] = target
	return ""
}

// moveLearntBits flips each bit on which all its possible owners agree.
func (d *draft) moveLearntBits() {
	if len(d.changes) == 0 {
		return
	}
	v := d.from
	touched := false
	for _, g := range v.groups {
		changed := d.changedKeys(g)
		if len(changed) == 0 {
			continue
		}
		touched = true
		for _, r := range g.runs {
			votes := v.vote(g, r, d.changes)
			if votes.orphans != 0 {
				reason := fmt.Sprintf("the image differs from the references at %s, which its text does not explain", r.Place)
				d.block(changed[0], reason)
			}
			d.blockDispute(g, changed, votes)
			// A bit that a field has written already keeps its new value.
			flipped := v.read(r.Place) ^ votes.flip
			d.to.set(r.Place, (d.to.read(r.Place)&^votes.flip)|(flipped&votes.flip))
		}
	}
	if touched {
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

func (d *draft) blockDispute(g *group, changed []string, votes ballot) {
	disputed := votes.flip & votes.keep
	if disputed == 0 {
		return
	}
	rivals := slices.DeleteFunc(slices.Clone(g.keys), func(key string) bool { return votes.keepers[key]&disputed == 0 })
	for _, key := range changed {
		if votes.flippers[key]&disputed != 0 {
			d.block(key, "the references do not tell it apart from "+prose.Some(rivals, 3))
		}
	}
}

func (d *draft) learntAssumptions() []string {
	if len(d.changes) == 0 {
		return nil
	}
	all := []string{"No bit that moves with these keys also depends on a key outside the group."}
	if n := len(d.from.unexplained()); n > 0 {
		all = append(all, fmt.Sprintf("The bits that follow no single key among the references (at %d places) "+
			"do not depend on these keys. They were left alone.", n))
	}
	return all
}
