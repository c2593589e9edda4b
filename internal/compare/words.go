package compare

import (
	"cmp"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
)

// WordChange is one word of the compiled settings that differs. A word that one
// side lacks has the mask 0 there.
type WordChange struct {
	Table   int               `json:"table"`
	Address uint32            `json:"address"`
	Kind    inicfg.ChangeKind `json:"kind"`
	Old     uint32            `json:"old"`
	New     uint32            `json:"new"`
	OldMask uint32            `json:"old_mask"`
	NewMask uint32            `json:"new_mask"`
	// Keys names the changed fields that a map knows.
	Keys []string `json:"keys"`
	// Unexplained holds the changed bits that no key is known to own.
	Unexplained uint32 `json:"unexplained_bits"`
}

// Explained reports a word whose every changed bit belongs to a known key.
func (w WordChange) Explained() bool { return w.Unexplained == 0 && w.Kind == inicfg.Changed }

func (w *WordChange) addKey(key string) {
	if !slices.Contains(w.Keys, key) {
		w.Keys = append(w.Keys, key)
	}
}

type wordID struct {
	table   int
	address uint32
}

// changedWords holds the words that differ.
type changedWords map[wordID]*WordChange

func (words changedWords) at(place fieldmap.Place) *WordChange {
	return words[wordID{place.Table, place.Address}]
}

// compareWords takes the changes between the texts that the images were compiled from.
func compareWords(a, b *firmware.Firmware, inText []firmware.Difference) []WordChange {
	words := differingWords(a.Image.Tables(), b.Image.Tables())
	if len(words) > 0 {
		words.explainBy(slices.AppendSeq(a.View.Relinked(b.View), a.View.Fields()))
		words.explainBy(slices.AppendSeq(b.View.Relinked(a.View), b.View.Fields()))
		words.explainByVariation(a, b, inText)
	}
	changes := make([]WordChange, 0, len(words))
	for _, w := range words {
		changes = append(changes, *w)
	}
	slices.SortFunc(changes, func(x, y WordChange) int {
		return cmp.Or(x.Table-y.Table, cmp.Compare(x.Address, y.Address))
	})
	return changes
}

func differingWords(before, after []fwimage.Table) changedWords {
	words := changedWords{}
	before, after = withoutCommon(before, after)
	eachWord(before, func(id wordID, w fwimage.Word) {
		words[id] = &WordChange{Table: id.table, Address: id.address, Kind: inicfg.Removed, Old: w.Value, OldMask: w.Mask}
	})
	eachWord(after, func(id wordID, w fwimage.Word) {
		change := words[id]
		if change == nil || change.Kind == inicfg.Added {
			words[id] = &WordChange{Table: id.table, Address: id.address, Kind: inicfg.Added, New: w.Value, NewMask: w.Mask}
			return
		}
		change.Kind = inicfg.Changed
		change.New, change.NewMask = w.Value, w.Mask
	})
	for id, w := range words {
		w.Keys = []string{}
		w.Unexplained = (w.Old ^ w.New) | (w.OldMask ^ w.NewMask)
		if w.Explained() {
			delete(words, id)
		}
	}
	return words
}

// withoutCommon drops the words that stand the same at the same index.
func withoutCommon(a, b []fwimage.Table) (restA, restB []fwimage.Table) {
	for t := range min(len(a), len(b)) {
		shared := min(len(a[t]), len(b[t]))
		kept := 0
		for i := range shared {
			if a[t][i] != b[t][i] {
				a[t][kept], b[t][kept] = a[t][i], b[t][i]
				kept++
			}
		}
		a[t] = slices.Delete(a[t], kept, shared)
		b[t] = slices.Delete(b[t], kept, shared)
	}
	return a, b
}

func eachWord(tables []fwimage.Table, visit func(wordID, fwimage.Word)) {
	for t, table := range tables {
		for _, word := range table {
			visit(wordID{t + 1, word.Address}, word)
		}
	}
}

// explainBy gives changed bits to their keys. A map that one image confirms names a word that the
// other has with the same mask.
func (words changedWords) explainBy(fields []fieldmap.Field) {
	for _, field := range words.changedFields(fields) {
		w := words.at(field.Place)
		w.addKey(field.Key)
		w.Unexplained &^= field.Bits()
	}
}

func (words changedWords) changedFields(fields []fieldmap.Field) []fieldmap.Field {
	var changed []fieldmap.Field
	for _, field := range fields {
		w := words.at(field.Place)
		if w != nil && w.OldMask == w.NewMask && (w.Old^w.New)&field.Bits() != 0 {
			changed = append(changed, field)
		}
	}
	slices.SortFunc(changed, func(a, b fieldmap.Field) int { return a.Bit - b.Bit })
	return changed
}

// explainByVariation strikes out the bits that change as they do among a map's references.
func (words changedWords) explainByVariation(a, b *firmware.Firmware, inText []firmware.Difference) {
	for _, change := range inText {
		before, after := a.View.Expected(change.Key), b.View.Expected(change.Key)
		if len(before) != len(after) {
			continue
		}
		for i, expected := range before {
			w := words.at(expected.Place)
			if w == nil {
				continue
			}
			changed := expected.Bits() & (w.Old ^ w.New)
			unlikeBefore := w.Old ^ (expected.Value << expected.Bit)
			unlikeAfter := w.New ^ (after[i].Value << expected.Bit)
			asLearnt := changed &^ unlikeBefore &^ unlikeAfter
			if asLearnt != 0 {
				w.Unexplained &^= asLearnt
				w.addKey(change.Key)
			}
		}
	}
}
