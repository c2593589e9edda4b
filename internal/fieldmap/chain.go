package fieldmap

import (
	"slices"

	"fwkit/internal/spelling"
)

// Chain is the list of the card's PCI Express capabilities, for a key that switches one of them. A host sees
// the capability only while the list leads to it.
//
// The capability at offset n starts with the word at Base+n, in the key's table. That word holds its id, and
// the offset of the next one.
type Chain struct {
	Base  uint32 `json:"base"`
	First uint32 `json:"first"`
	// Own is the offset of the key's capability, which has this ID, and is linked in behind After.
	Own   uint32 `json:"own"`
	ID    uint32 `json:"id"`
	After uint32 `json:"after"`
}

// links is a Chain in one table.
type links struct {
	Chain
	table int
}

func (l links) idOf(offset uint32) Place {
	return Place{Table: l.table, Address: l.Base + offset, Mask: lowBits(wordBits), Width: 16}
}

func (l links) nextOf(offset uint32) Place {
	return Place{Table: l.table, Address: l.Base + offset, Mask: lowBits(wordBits), Bit: 20, Width: 12}
}

// orderIn lists the offsets. It fails if the image has no such chain, or one that does not end.
func (l links) orderIn(v *View) (order []uint32, isSound bool) {
	if id, found := v.At(l.idOf(l.Own)); !found || id != l.ID {
		return nil, false
	}
	for offset := l.First; offset != 0; {
		next, found := v.At(l.nextOf(offset))
		if !found || slices.Contains(order, offset) {
			return nil, false
		}
		order = append(order, offset)
		offset = next
	}
	return order, true
}

// switchIn links the capability in or out, and reports whether the chain allows that.
func (l links) switchIn(v *View, on bool) bool {
	order, isSound := l.orderIn(v)
	position := slices.Index(order, l.Own)
	switch {
	case !isSound:
		return false
	case on == (position >= 0):
		return true
	case on && slices.Contains(order, l.After):
		v.set(l.nextOf(l.Own), v.read(l.nextOf(l.After)))
		v.set(l.nextOf(l.After), l.Own)
		return true
	case !on && position > 0:
		v.set(l.nextOf(order[position-1]), v.read(l.nextOf(l.Own)))
		return true
	}
	return false
}

func linksOf(fields []Field, remarks *Remarks) (l links, hasChain bool) {
	if len(fields) == 0 || remarks == nil || remarks.Chain == (Chain{}) {
		return links{}, false
	}
	return links{remarks.Chain, fields[0].Table}, true
}

// Linked reports whether a host sees the capability that a key switches.
func (v *View) Linked(key string) (isLinked, known bool) {
	if v == nil {
		return false, false
	}
	key = spelling.Key(key)
	l, hasChain := linksOf(v.fields[key], v.remarks[key])
	if !hasChain {
		return false, false
	}
	order, isSound := l.orderIn(v)
	return slices.Contains(order, l.Own), isSound
}

// chainDisagrees reports a located key whose field says one thing, and its chain the other.
func (v *View) chainDisagrees(key string) bool {
	isLinked, known := v.Linked(key)
	return known && isLinked != (v.read(v.fields[key][0].Place) != 0)
}

// Relinked returns the links of each chain that differs in another image only as its key does.
func (v *View) Relinked(other *View) []Field {
	var changed []Field
	for key, remarks := range v.remarks {
		l, hasChain := linksOf(v.fields[key], remarks)
		if !hasChain {
			continue
		}
		field := v.fields[key][0]
		ownRest, ownIsOn, ownFits := l.restIn(v, field)
		otherRest, otherIsOn, otherFits := l.restIn(other, field)
		if !ownFits || !otherFits || ownIsOn == otherIsOn || !slices.Equal(ownRest, otherRest) {
			continue
		}
		for _, offset := range append(ownRest, l.Own) {
			changed = append(changed, Field{Key: key, Place: l.nextOf(offset), Evidence: field.Evidence})
		}
	}
	return changed
}

// restIn lists the other capabilities. fits says that the chain is sound, and agrees with the key's field.
func (l links) restIn(v *View, field Field) (rest []uint32, isOn, fits bool) {
	order, isSound := l.orderIn(v)
	value, found := v.At(field.Place)
	isOn = slices.Contains(order, l.Own)
	rest = slices.DeleteFunc(order, func(offset uint32) bool { return offset == l.Own })
	return rest, isOn, isSound && found && isOn == (value != 0)
}
