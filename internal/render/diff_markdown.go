package render

import (
	"fwkit/internal/compare"
)

// DiffMarkdown prints a comparison as a pull-request comment.
func (p *Printer) DiffMarkdown(r *compare.Report, policy compare.Policy, all bool) {
	outcome := agreementPhrase(r)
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
		m.sections(diffSections(r, !all))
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
