package compare

import (
	"cmp"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/source"
	"fwkit/profiles/fieldmap"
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
	// Unexplained holds the changed bits that no change in the text is known to cause.
	Unexplained uint32 `json:"unexplained_bits"`
}

// Explained reports a word whose every changed bit follows from the text.
func (w WordChange) Explained() bool { return w.Unexplained == 0 && w.Kind == inicfg.Changed }

type wordID struct {
	table   int
	address uint32
}

func compareWords(a, b *source.Source) []WordChange {
	words := map[wordID]*WordChange{}
	before, after := withoutCommon(a.Image.Tables(), b.Image.Tables())
	eachWord(before, func(id wordID, w fwimage.Word) {
		words[id] = &WordChange{Table: id.table, Address: id.address, Kind: inicfg.Removed, Old: w.Value, OldMask: w.Mask}
	})
	eachWord(after, func(id wordID, w fwimage.Word) {
		if change := words[id]; change != nil && change.Kind != inicfg.Added {
			change.Kind, change.New, change.NewMask = inicfg.Changed, w.Value, w.Mask
		} else {
			words[id] = &WordChange{Table: id.table, Address: id.address, Kind: inicfg.Added, New: w.Value, NewMask: w.Mask}
		}
	})
	for id, w := range words {
		w.Keys, w.Unexplained = []string{}, (w.Old^w.New)|(w.OldMask^w.NewMask)
		if w.Explained() {
			delete(words, id)
		}
	}
	if len(words) > 0 {
		explain(words, a, b)
	}
	changes := make([]WordChange, 0, len(words))
	for _, w := range words {
		changes = append(changes, *w)
	}
	slices.SortFunc(changes, func(x, y WordChange) int { return cmp.Or(x.Table-y.Table, cmp.Compare(x.Address, y.Address)) })
	return changes
}

// withoutCommon drops the words that stand the same at the same index.
func withoutCommon(a, b []fwimage.Table) (restA, restB []fwimage.Table) {
	for t := range min(len(a), len(b)) {
		kept, shared := 0, min(len(a[t]), len(b[t]))
		for i := range shared {
			if a[t][i] != b[t][i] {
				a[t][kept], b[t][kept] = a[t][i], b[t][i]
				kept++
			}
		}
		a[t], b[t] = slices.Delete(a[t], kept, shared), slices.Delete(b[t], kept, shared)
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

// explain names changed bits, and strikes out those that follow from the text.
// A map that one image confirms names a word that the other has with the same mask.
func explain(words map[wordID]*WordChange, a, b *source.Source) {
	oldText, newText := a.Config.Compiled(), b.Config.Compiled()
	for _, field := range slices.Concat(changedFields(words, a.View), changedFields(words, b.View)) {
		w := words[wordID{field.Table, field.Address}]
		if !slices.Contains(w.Keys, field.Key) {
			w.Keys = append(w.Keys, field.Key)
		}
		if follows(field, w.New, oldText.Value(field.Key), newText.Value(field.Key)) {
			w.Unexplained &^= field.Bits()
		}
	}
	for _, change := range inicfg.Diff(oldText, newText) {
		before, after := a.View.Expected(change.Key), b.View.Expected(change.Key)
		for i := 0; i < len(before) && len(before) == len(after); i++ {
			w, bit := words[wordID{before[i].Table, before[i].Address}], before[i].Bit
			if w == nil {
				continue
			}
			asLearnt := before[i].Bits() & (w.Old ^ w.New) &^ (w.Old ^ before[i].Value<<bit) &^ (w.New ^ after[i].Value<<bit)
			if w.Unexplained &^= asLearnt; asLearnt != 0 && !slices.Contains(w.Keys, change.Key) {
				w.Keys = append(w.Keys, change.Key)
			}
		}
	}
}

func changedFields(words map[wordID]*WordChange, view *fieldmap.View) (changed []fieldmap.Field) {
	for field := range view.Fields() {
		if w := words[wordID{field.Table, field.Address}]; w != nil && w.OldMask == w.NewMask && (w.Old^w.New)&field.Bits() != 0 {
			changed = append(changed, field)
		}
	}
	slices.SortFunc(changed, func(a, b fieldmap.Field) int { return a.Bit - b.Bit })
	return changed
}

// follows reports whether the text changed to the value that the field now
// holds. A key that was dropped proves nothing: its default is unknown.
func follows(field fieldmap.Field, word uint32, before, after inicfg.Value) bool {
	stated, ok := after.Number()
	return ok && !inicfg.Equal(field.Key, before, after) && stated == uint64(word&field.Bits()>>field.Bit)
}
