package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/prose"
)

// This file builds the sections of a comparison.

// diffSections lists the changes by risk. With fold set, the same change on both ports is one entry.
func diffSections(r *compare.Report, fold bool) []section {
	var sections []section
	for _, category := range inicfg.Categories() {
		sections = append(sections, keySection(category, compare.Of(r.Changes, category), fold))
	}
	sections = append(sections, unstatedSection(r.Unstated))
	if r.Images != nil {
		sections = append(sections, modelSection(r.Images.Model), factSection(r.Images.Facts), wordSection(r.Images, fold))
	}
	return withEntries(sections...)
}

// openGuardedRows is how many dangerous keys of one category Markdown shows without folding.
const openGuardedRows = 4 * openRows

func keySection(category inicfg.Category, changes []inicfg.Change, fold bool) section {
	s := section{
		tone: toneOf(category), title: categoryTitle(category, len(changes)), remark: categoryPhrase(category),
		subject: "Key", topic: string(category) + " key", category: category,
		rank: rankFirstCategory + slices.Index(inicfg.Categories(), category),
	}
	for _, row := range compare.Rows(changes, fold) {
		e := keyEntry(row.Change)
		e.label, e.meaning = row.Label, row.Meaning
		s.entries = append(s.entries, e)
	}
	s.isOpen = category.Guarded() && len(s.entries) <= openGuardedRows
	if category == inicfg.SerDes {
		s.instead = "Signal tuning: " + countsPhrase(changes) + "."
	}
	return s
}

func keyEntry(c inicfg.Change) entry {
	return entry{
		kind: c.Kind, label: c.Key, key: c,
		old: value{string(c.Old), c.OldTextOnly || (c.Kind == inicfg.Removed && c.NewTextOnly)},
		new: value{string(c.New), c.NewTextOnly && c.Kind != inicfg.Removed},
	}
}

func unstatedSection(differences []compare.Unstated) section {
	s := section{
		tone: danger, title: "COMPILED VALUES, " + prose.Plural(len(differences), "key"),
		remark:  "the cards differ in these keys, though the texts do not show it",
		subject: "Key", topic: "compiled value", rank: rankFirstCategory, isOpen: len(differences) <= openGuardedRows,
	}
	for _, d := range differences {
		after := fmt.Sprintf("%s (%s)", cmp.Or(d.New, unknown), inicfg.Describe("", d.Key).Category)
		s.entries = append(s.entries, changed(d.Key, cmp.Or(string(d.Old), unknown), after))
	}
	return s
}

func modelSection(model *compare.Model) section {
	s := section{
		tone: caution, title: "WHAT THE CARD OFFERS", remark: "the firmware's own answers, in a model",
		subject: "Answer", topic: "offer", rank: rankConcern, isOpen: true,
	}
	for _, change := range cmp.Or(model, &compare.Model{}).Changes {
		s.entries = append(s.entries, changed(change.Label(), change.Old, change.New))
	}
	return s
}

func factSection(facts []compare.Fact) section {
	s := section{
		tone: strong, title: "IMAGE", remark: "what differs apart from the settings",
		subject: "Part", topic: "image", rank: rankLast,
	}
	for _, fact := range facts {
		s.entries = append(s.entries, changed(fact.Name, cmp.Or(fact.Old, "none"), cmp.Or(fact.New, "none")))
	}
	return s
}

// wordSection always lists unexplained bits between images with the same code: there they are the
// finding. Between two builds they are expected.
func wordSection(images *compare.Images, fold bool) section {
	const fewWords = 12
	words := images.UnexplainedWords()
	s := section{
		tone: strong, title: "COMPILED SETTINGS, " + prose.Plural(len(images.Words), "word"),
		remark:  "all belong to known keys",
		subject: "Word", topic: "compiled word", rank: rankLast,
	}
	if len(words) > 0 {
		s.remark = fmt.Sprintf("%d with bits that no known key explains", len(words))
	}
	if len(words) == 0 {
		s.instead = "They follow from the keys."
	}
	explained := slices.DeleteFunc(slices.Clone(images.Words), func(w compare.WordChange) bool { return !w.Explained() })
	for i, w := range append(words, explained...) {
		keys := len(w.Keys)
		if fold {
			keys = 1
		}
		withMask := w.Kind != inicfg.Changed || w.OldMask != w.NewMask
		s.entries = append(s.entries, entry{
			kind: w.Kind, label: fmt.Sprintf("table %d %#x", w.Table, w.Address), cause: wordCause(w, keys),
			old: wordValue(w.Old, w.OldMask, withMask), new: wordValue(w.New, w.NewMask, withMask),
			isDetail: w.Explained() || (i >= fewWords && !images.SameCode), isExpected: w.Explained(),
		})
	}
	return s
}

func wordValue(word, mask uint32, withMask bool) value {
	if withMask {
		return value{text: fmt.Sprintf("%08x, mask %08x", word, mask)}
	}
	return value{text: fmt.Sprintf("%08x", word)}
}

func wordCause(w compare.WordChange, keys int) string {
	var causes []string
	if len(w.Keys) > 0 {
		causes = append(causes, prose.Some(w.Keys, keys))
	}
	if w.Unexplained != 0 && w.Kind == inicfg.Changed {
		causes = append(causes, "unexplained: "+bitsPhrase(w.Unexplained))
	}
	return strings.Join(causes, "; ")
}

func toneOf(category inicfg.Category) tone {
	if category.Guarded() {
		return danger
	}
	return strong
}
