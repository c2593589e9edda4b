package fieldmap

import (
	"cmp"
	"slices"

	"fwkit/inicfg"
)

// This file lists the ways to make a merge (see merge.go). Each pair of a base and a donor
// is one option. An option that brings two harmless keys along is better than one that
// brings a wiring key along, and both are better than one with a conflict.

// maxTried limits the bases, and also the donors, to those that are nearest to the image.
const maxTried = 8

// conflict is the reason why a key keeps an option from being used.
type conflict int

const (
	noConflict      conflict = iota
	differentBoards          // the base and the donor state different wiring, clock or flash values
	imageUnlikeBase          // the image does not have the base's value
	againstWish              // the donor's value is not the wished one
)

// mergeOption is one choice of base and donor, with what follows from it.
type mergeOption struct {
	base, donor  int
	edits        []inicfg.Edit // the wishes
	along        []string      // the keys that come along
	guardedAlong int           // how many of those are wiring, clock or flash keys
	conflicts    map[string]conflict
}

// compareOptions puts the better option first.
func compareOptions(a, b mergeOption) int {
	return cmp.Or(
		len(a.conflicts)-len(b.conflicts),
		a.guardedAlong-b.guardedAlong,
		len(a.along)-len(b.along),
	)
}

// options pairs the nearest references that have the wished values with the nearest bases.
func (m merger) options(wishes []Wish) []mergeOption {
	nearest := m.nearestFirst()
	bases := nearest[:min(len(nearest), maxTried)]
	var options []mergeOption
	donorsTried := 0
	for _, donor := range nearest {
		edits, fromDonor := m.editsToward(donor, wishes)
		if len(fromDonor) == 0 {
			continue
		}
		for _, base := range bases {
			if base != donor {
				options = append(options, m.newOption(base, donor, edits, fromDonor))
			}
		}
		donorsTried++
		if donorsTried == maxTried {
			break
		}
	}
	return options
}

// nearestFirst sorts the references by the number of keys in which they differ from the image.
func (m merger) nearestFirst() []int {
	differingKeys := make([]int, len(m.references))
	for key, c := range m.columns {
		likeImage := m.likeImage[key]
		for reference, alike := range c.firstAlike {
			if alike != likeImage {
				differingKeys[reference]++
			}
		}
	}
	references := make([]int, len(m.references))
	for i := range references {
		references[i] = i
	}
	slices.SortStableFunc(references, func(a, b int) int { return differingKeys[a] - differingKeys[b] })
	return references
}

// editsToward turns the wishes into edits, leaving out a key where the donor does. It also
// returns the keys whose bits must come from the donor. It returns nothing if the donor
// does not have the wished value of such a key.
func (m merger) editsToward(donor int, wishes []Wish) (edits []inicfg.Edit, fromDonor []string) {
	for _, wish := range wishes {
		c := m.columns[wish.Key]
		inImage := textValueOf(m.text, wish.Key)
		needsNoDonor := c == nil || (c.groups == nil && m.fields[wish.Key] != nil)
		edit := wish.Edit
		switch {
		case needsNoDonor:
			edit.Unset = wish.Unset || m.leavesAtDefault(wish)
		case wish.grantedBy(inImage):
			edit.Unset = !inImage.stated
		case wish.grantedBy(c.values[donor]):
			edit.Unset = !c.values[donor].stated
			fromDonor = append(fromDonor, wish.Key)
		default:
			return nil, nil
		}
		edits = append(edits, edit)
	}
	return edits, fromDonor
}

func (m merger) newOption(base, donor int, edits []inicfg.Edit, fromDonor []string) mergeOption {
	option := mergeOption{base: base, donor: donor, edits: edits, conflicts: map[string]conflict{}}
	for key := range m.linkedKeys(fromDonor, base, donor) {
		if found := m.conflictOf(key, base, donor); found != noConflict {
			option.conflicts[key] = found
		}
		if slices.Contains(fromDonor, key) {
			continue
		}
		option.along = append(option.along, key)
		if m.columns[key].guarded {
			option.guardedAlong++
		}
	}
	return option
}

// conflictOf checks a key that would change from the base's value to the donor's.
func (m merger) conflictOf(key string, base, donor int) conflict {
	c := m.columns[key]
	wish, isWished := m.wishByKey[key]
	statedInBoth := c.values[base].stated && c.values[donor].stated
	switch {
	case !isWished && c.guarded && statedInBoth:
		return differentBoards
	case m.likeImage[key] != c.firstAlike[base]:
		return imageUnlikeBase
	case isWished && !wish.grantedBy(c.values[donor]):
		return againstWish
	}
	return noConflict
}

// linkedKeys returns the given keys and all that must change with them: those that share a
// group which differs between base and donor, then those that share one with these, and so on.
func (m merger) linkedKeys(keys []string, base, donor int) map[string]bool {
	linked := map[string]bool{}
	visited := map[*group]bool{}
	queue := slices.Clone(keys)
	for len(queue) > 0 {
		key := queue[0]
		queue = queue[1:]
		if linked[key] {
			continue
		}
		linked[key] = true
		for _, g := range m.columns[key].groups {
			if !visited[g] && g.differs(base, donor) {
				visited[g] = true
				queue = append(queue, g.keys...)
			}
		}
	}
	return linked
}
