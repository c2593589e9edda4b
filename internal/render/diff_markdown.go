package render

import (
	"cmp"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/profiles/fieldmap"
)

// openGuardedRows is how many dangerous keys of one category are shown without folding.
const openGuardedRows = 4 * openRows

// DiffMarkdown prints a comparison as a pull-request comment.
func (p *Printer) DiffMarkdown(r *compare.Report, policy compare.Policy, all bool) {
	outcome := "No difference."
	if r.Differs {
		outcome = policyPhrase(policy.Judge(r), policy)
	}
	p.comment(func(m *markdown) {
		rows := sideRows(r)
		header := []string{"", "A: " + code(r.A.Name), "B: " + code(r.B.Name)}
		m.table(header, len(rows), len(rows), func(i int) []string {
			return []string{rows[i][0], sentence(rows[i][1]), sentence(rows[i][2])}
		})
		m.summary(answers(r), reportCaveats(r, "A", "B"))
		if outcome != "" {
			m.block("**" + outcome + "**")
		}
		m.changes(r, all)
	})
}

func (m *markdown) summary(answers []answer, notes []string) {
	var items []string
	for _, a := range answers {
		items = append(items, "**"+a.question+"** "+sentence(a.text))
	}
	for _, note := range notes {
		items = append(items, "**Note** "+sentence(note))
	}
	m.bullets(items)
}

func (m *markdown) changes(r *compare.Report, all bool) {
	for _, category := range inicfg.Categories() {
		m.keys(category, compare.Of(r.Changes, category), all)
	}
	m.unstated(r.Unstated)
	if r.Images != nil {
		m.modelChanges(r.Images.Model)
		m.facts(r.Images.Facts)
		m.words(r.Images)
	}
}

func (m *markdown) keys(category inicfg.Category, changes []inicfg.Change, all bool) {
	if len(changes) == 0 {
		return
	}
	rows := compare.Rows(changes, !all)
	title := categoryTitle(category, len(changes))
	open := category.Guarded() && len(rows) <= openGuardedRows
	header := []string{"Key", "Old", "New", "Meaning"}
	m.group(title, categoryPhrase(category), open, header, len(rows), func(i int) []string {
		row := rows[i]
		before := valueCell(row.Old, row.Kind != inicfg.Added, row.OldTextOnly)
		after := valueCell(row.New, row.Kind != inicfg.Removed, row.NewTextOnly)
		return []string{code(row.Label), before, after, sentence(row.Meaning)}
	})
}

func (m *markdown) unstated(differences []fieldmap.Difference) {
	if len(differences) == 0 {
		return
	}
	open := len(differences) <= openGuardedRows
	header := []string{"Key", "Change"}
	m.group(unstatedTitle(differences), unstatedRemark, open, header, len(differences), func(i int) []string {
		return []string{code(differences[i].Key), code(unstatedPhrase(differences[i]))}
	})
}

func valueCell(value inicfg.Value, stated, textOnly bool) string {
	text := "not set"
	if stated {
		text = code(string(value))
	}
	if textOnly {
		text += " (text-only)"
	}
	return strings.TrimSpace(text)
}

func (m *markdown) facts(facts []compare.Fact) {
	if len(facts) == 0 {
		return
	}
	m.group("IMAGE", factsRemark, false, []string{"Part", "Old", "New"}, len(facts), func(i int) []string {
		return []string{facts[i].Name, cmp.Or(code(facts[i].Old), "none"), cmp.Or(code(facts[i].New), "none")}
	})
}

// words lists the unexplained words first, so that they are the last to be left out.
func (m *markdown) words(images *compare.Images) {
	if len(images.Words) == 0 {
		return
	}
	words := images.UnexplainedWords()
	for _, w := range images.Words {
		if w.Explained() {
			words = append(words, w)
		}
	}
	header := []string{"Word", "Change", "Cause"}
	m.group(wordsTitle(images), wordsPhrase(images), false, header, len(words), func(i int) []string {
		w := words[i]
		change := "`" + wordPhrase(w) + "`"
		if w.Kind != inicfg.Changed {
			change = string(w.Kind) + " " + change
		}
		return []string{wordPlace(w), change, sentence(wordCause(w, 2))}
	})
}
