package render

import (
	"strings"

	"fwkit/internal/glossary"
)

// Term prints an entry of the glossary.
func (p *Printer) Term(term glossary.Term) {
	otherNames := ""
	if len(term.OtherNames) > 0 {
		otherNames = " (also: " + strings.Join(term.OtherNames, ", ") + ")"
	}
	p.line(span{strong, term.Name}, span{faint, otherNames})
	p.Paragraph(term.Definition)
}
