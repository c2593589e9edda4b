package render

import (
	"strings"

	"fwkit/internal/review"
)

// ReviewJSON prints what JSON would print, but one file at a time. In one piece, the text of a thousand files
// would take hundreds of megabytes.
func (p *Printer) ReviewJSON(r *review.Report) error {
	if len(r.Files) == 0 {
		return JSON(p, r)
	}
	frame := *r
	frame.Files = []review.File{}
	frameText, err := jsonText(frame)
	if err != nil {
		return err
	}
	const listStart, indent = `"files": [`, "\n    "
	head, tail, _ := strings.Cut(frameText, listStart)
	p.write(head + listStart)
	separator := ""
	for _, file := range r.Files {
		text, err := jsonText(file)
		if err != nil {
			return err
		}
		p.write(separator + indent + strings.ReplaceAll(strings.TrimSpace(text), "\n", indent))
		separator = ","
	}
	p.write("\n  " + tail)
	return nil
}

func jsonText[T review.Report | review.File](value T) (string, error) {
	var text strings.Builder
	err := JSON(New(&text), value)
	return text.String(), err
}
