package manual

import (
	"fmt"
	"strings"

	"fwkit/internal/glossary"
)

const glossaryTitle = "# Glossary\n\n" +
	"<!-- Made from internal/glossary/terms.ini by go generate ./... -->\n\n" +
	"`fwkit explain TERM` prints any of these.\n\n" +
	"| Term | Meaning |\n|---|---|\n"

// glossaryPage returns a Markdown page with every term.
func glossaryPage() []byte {
	page := []byte(glossaryTitle)
	for _, term := range glossary.Terms() {
		names := append([]string{"**" + term.Name + "**"}, term.OtherNames...)
		page = fmt.Appendf(page, "| %s | %s |\n", strings.Join(names, ", "), term.Definition)
	}
	return page
}
