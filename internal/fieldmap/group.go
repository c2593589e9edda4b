package fieldmap

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/inicfg"
)

// This file holds what a learnt map remembers of its references' bits. A group is some
// bits with all the keys that could own them (see byvariation.go):
//
//	keys                meaning
//	do_sense            the bits are that key's place
//	do_sense, dpdp_en   the references do not tell the two keys apart
//	none                no single key explains the bits, so they are never written

// group is bits that any of its keys could own.
type group struct {
	keys []string
	runs []bitRun
}

// bitRun is neighbouring bits of one word, with the value that they have in each reference.
type bitRun struct {
	Place
	values []uint32
}

// differs reports whether two references differ in any bit of the group.
func (g *group) differs(a, b int) bool {
	return slices.ContainsFunc(g.runs, func(run bitRun) bool { return run.values[a] != run.values[b] })
}

func (g *group) places() []Place {
	places := make([]Place, len(g.runs))
	for i, run := range g.runs {
		places[i] = run.Place
	}
	return places
}

// compareGroups puts the groups with the fewest keys first.
func compareGroups(a, b *group) int {
	return cmp.Or(len(a.keys)-len(b.keys), slices.Compare(a.keys, b.keys))
}

// ownsBits reports whether there are bits that only this key could own.
func (v *variation) ownsBits(key string) bool {
	c := v.columns[key]
	return c != nil && slices.ContainsFunc(c.groups, func(g *group) bool { return len(g.keys) == 1 })
}

// Group is bits that belong to one or more of several keys, which the references
// do not tell apart.
type Group struct {
	Keys   []string `json:"keys"`
	Places []Place  `json:"places"`
	// Settle describes an image that would narrow the group down.
	Settle string `json:"settle"`
}

// Groups returns what is ambiguous in a learnt map.
func (m *Map) Groups() []Group {
	groups := []Group{}
	for _, g := range m.groups {
		if len(g.keys) > 1 && len(g.runs) > 0 {
			groups = append(groups, Group{Keys: slices.Clone(g.keys), Places: g.places(), Settle: m.describeHelpfulImage(g)})
		}
	}
	return groups
}

// describeHelpfulImage describes an image that would split a group. It mixes the values of
// two references that differ in the group's bits, so that two keys predict opposite things.
func (m *Map) describeHelpfulImage(g *group) string {
	const first = 0
	last := len(m.references) - 1
	differing := first
	for differing < last && !g.differs(first, differing) {
		differing++
	}
	describe := func(key string, reference int) string {
		return fmt.Sprintf("%s %s (as in %s)", key, m.columns[key].values[reference], m.references[reference])
	}
	oneKey, otherKey := g.twoUnlikeKeys()
	return fmt.Sprintf("an image that takes some of these keys from each side, such as %s with %s",
		describe(oneKey, first), describe(otherKey, differing))
}

// twoUnlikeKeys picks keys of different categories if it can, because a vendor rarely
// changes one key of a feature without the others.
func (g *group) twoUnlikeKeys() (string, string) {
	first := g.keys[0]
	category := inicfg.Describe("", first).Category
	for _, key := range g.keys {
		if inicfg.Describe("", key).Category != category {
			return first, key
		}
	}
	return first, g.keys[len(g.keys)-1]
}

// Unexplained returns the bits that vary among a learnt map's references and
// follow no single key. They are never written.
func (m *Map) Unexplained() []Place { return m.unexplained() }

func (v *variation) unexplained() []Place {
	places := []Place{}
	for _, g := range v.groups {
		if len(g.keys) == 0 {
			places = append(places, g.places()...)
		}
	}
	return places
}
