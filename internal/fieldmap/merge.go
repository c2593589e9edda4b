package fieldmap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// This file compiles keys that the references do not tell apart from others. It works
// like a three-way merge in git, with two references as the base and the donor:
//
//	         do_sense   dpdp_en   bits that either key could own
//	base     false      false     00
//	donor    true       true      11
//	image    false      false     00
//
// The wish is do_sense = true. Nobody knows which of the two bits that sets. But the image
// equals the base here, so it can take the donor's bits if it takes dpdp_en = true as
// well. We say that dpdp_en comes along. merge_option.go chooses the base and the donor.

// Merge is Compile, except that it makes a three-way merge where the references do not
// tell the wished keys apart from others. It finds a base reference that the image equals
// and a donor that has the wished values, and carries over what changes between them.
// The keys that come along contradict none of the pinned wishes.
func (v *View) Merge(wishes, pinned []Wish) (Compilation, error) {
	direct, err := v.Compile(wishes)
	if err != nil || direct.View != nil {
		return direct, err
	}
	wishes = lastOfEachKey(wishes)
	variesInReferences := func(w Wish) bool { return v.columns[w.Key] != nil }
	if !slices.ContainsFunc(wishes, variesInReferences) {
		return direct, nil
	}
	m := newMerger(v, slices.Concat(pinned, wishes))
	options := m.options(wishes)
	if len(options) == 0 {
		return direct, nil
	}
	return m.compile(slices.MinFunc(options, compareOptions))
}

// noReference stands for a value that no reference has.
const noReference = -1

// merger holds an image and all that is wished of it.
type merger struct {
	*View
	wishByKey map[string]Wish
	// likeImage gives, for each key, the first reference with the image's value, or noReference.
	likeImage map[string]int
}

func newMerger(v *View, wishes []Wish) merger {
	m := merger{View: v, wishByKey: map[string]Wish{}, likeImage: make(map[string]int, len(v.columns))}
	for _, wish := range wishes {
		m.wishByKey[spelling.Key(wish.Key)] = wish
	}
	for key, c := range v.columns {
		reference, found := c.referenceWith(textValueOf(v.text, key))
		if !found {
			reference = noReference
		}
		m.likeImage[key] = reference
	}
	return m
}

// compile carries out an option. One with conflicts is compiled too, but only to report
// all its obstacles at once.
func (m merger) compile(option mergeOption) (Compilation, error) {
	along := m.alongEdits(option)
	merged, err := m.compileEdits(slices.Concat(option.edits, along))
	if len(option.conflicts) > 0 {
		return Compilation{Obstacles: m.obstacles(option, merged.Obstacles)}, nil
	}
	if merged.View == nil {
		return merged, err
	}
	merged.Edits = option.edits
	merged.Along = along
	sameBoard := fmt.Sprintf("The references %s and %s share a circuit board.",
		m.references[option.base], m.references[option.donor])
	merged.Assumptions = slices.Insert(merged.Assumptions, 0, sameBoard)
	return merged, nil
}

// alongEdits gives the donor's value to each key that comes along.
func (m merger) alongEdits(option mergeOption) []inicfg.Edit {
	var edits []inicfg.Edit
	for _, key := range slices.Sorted(slices.Values(option.along)) {
		c := m.columns[key]
		inImage, _ := m.text.Lookup(key)
		inDonor := c.values[option.donor]
		section := cmp.Or(inImage.Section, c.section)
		edits = append(edits, inicfg.Edit{Section: section, Key: key, Value: inDonor.value, Unset: !inDonor.stated})
	}
	return edits
}

// obstacles lists an option's conflicts, and then what compiling found for other keys.
func (m merger) obstacles(option mergeOption, fromCompiling []Obstacle) []Obstacle {
	var obstacles []Obstacle
	for _, key := range slices.Sorted(maps.Keys(option.conflicts)) {
		obstacles = append(obstacles, Obstacle{Key: key, Reason: m.describeConflict(option, key)})
	}
	for _, obstacle := range fromCompiling {
		if option.conflicts[obstacle.Key] == noConflict {
			obstacles = append(obstacles, obstacle)
		}
	}
	return obstacles
}

func (m merger) describeConflict(option mergeOption, key string) string {
	base := m.references[option.base]
	donor := m.references[option.donor]
	inBase := m.columns[key].values[option.base]
	inDonor := m.columns[key].values[option.donor]
	switch option.conflicts[key] {
	case differentBoards:
		return fmt.Sprintf("it is %s in %s and %s in %s, so the two may not share a circuit board",
			inBase, base, inDonor, donor)
	case imageUnlikeBase:
		return fmt.Sprintf("it is %s in the image and %s in the reference %s", textValueOf(m.text, key), inBase, base)
	default:
		return fmt.Sprintf("it would come along as %s, against the request", inDonor)
	}
}
