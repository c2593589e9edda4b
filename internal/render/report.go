package render

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"fwkit/internal/card"
	"fwkit/internal/evidence"
	"fwkit/internal/prose"
	"fwkit/internal/simulate"
)

// shortDigest is how many hex digits tell builds apart.
const shortDigest = 12

// Report prints evidence as one block of Markdown, and says whether that fits in a comment on GitHub.
// Nothing is left out to make it fit.
func (p *Printer) Report(r *evidence.Report) (fits bool) {
	m := reportWriter{markdown: &markdown{}, isSingle: len(r.Images) == 1}
	m.block("### fwkit report")
	m.block(fmt.Sprintf("Made by fwkit %s on %s.", code(r.Version), r.System))
	m.images(r.Images)
	if r.Card != nil {
		m.card(r.Card)
	}
	for _, answer := range r.Answers {
		m.answer(answer, r.Card)
	}
	for _, rows := range r.Maps {
		m.mapRows(rows)
	}
	p.write(strings.TrimRight(m.String(), "\n") + "\n")
	return m.Len() <= commentLimit
}

type reportWriter struct {
	*markdown
	// isSingle says that there is one image, which needs no number.
	isSingle bool
}

func (m reportWriter) wholeTable(header []string, rows [][]string) {
	m.table(header, len(rows), math.MaxInt, func(i int) []string { return rows[i] })
}

// which names some of the images.
func (m reportWriter) which(numbers []int) string {
	switch {
	case m.isSingle:
		return "the image"
	case len(numbers) == 1:
		return "image " + numberRanges(numbers)
	}
	return "images " + numberRanges(numbers)
}

func (m reportWriter) images(images []evidence.Image) {
	var rows [][]string
	for _, image := range images {
		rows = append(rows, []string{
			fmt.Sprint(image.Number),
			cmp.Or(code(image.Board), unknown),
			cmp.Or(code(image.PSID), "none"),
			fmt.Sprint(image.Chip, " ", image.Firmware),
			code(fmt.Sprintf("%.*s", shortDigest, image.Code)),
			code(fmt.Sprintf("%.*s", shortDigest, image.Build)),
			cmp.Or(strings.Join(image.Flaws, ", "), "none"),
			sentence(image.OriginPhrase()),
		})
	}
	m.wholeTable([]string{"Image", "Board", "PSID", "Firmware", "Code", "Build", "Flaws", "Origin"}, rows)
}

func (m reportWriter) card(c *evidence.Running) {
	m.block("#### The card")
	running := "unknown, because no driver shows it"
	if c.RunningFirmware != "" {
		running = code(c.RunningFirmware) + " with the PSID " + cmp.Or(code(c.RunningPSID), unknown)
	}
	stored := "unknown, so the model assumes none"
	if c.Stored != nil {
		stored = strings.Join(prose.Words(c.Stored), ", ")
	}
	area := []string{string(c.Settings.Status)}
	for _, name := range c.Settings.Stored.Names() {
		area = append(area, code(fmt.Sprintf("%s=%d", name, c.Settings.Stored[name])))
	}
	m.block(fmt.Sprintf("- Read with mstflint %s\n- Running firmware: %s\n- Stored port types: %s\n- Settings area: %s",
		cmp.Or(c.Mstflint, "of an unknown version"), running, stored, strings.Join(area, ", ")))
}

// answer prints what the model says of each port, below what the port of a real card does.
func (m reportWriter) answer(answer *evidence.Answer, c *evidence.Running) {
	m.block("#### The ports of " + m.which(answer.Images))
	if answer.NoAnswer != "" {
		m.block("There is no answer, because " + answer.NoAnswer + ".")
	} else {
		m.block(
			strings.Join(slices.Concat([]string{ModelCaveat}, answer.Caveats, []string{factsPhrase(answer.Card)}), " ") + ".",
		)
	}

	if len(answer.Refuted) > 0 {
		m.block(
			"**Its code refutes the places** of `" + strings.Join(answer.Refuted, " ") + "`, whatever the text says below.",
		)
	}
	if len(answer.Confirmed) > 0 {
		m.block("Its code confirms the places of `" + strings.Join(answer.Confirmed, " ") + "`.")
	}

	portCount := len(answer.Ports)
	var rows [][]string
	if c != nil {
		portCount = max(portCount, len(c.Ports))
		rows = append(rows, portRow("**The real card**", portCount, func(i int) string {
			return realPortPhrase(c.Ports, i+1)
		}))
	}
	if len(answer.Ports) > 0 {
		for index, fact := range answer.Ports[0] {
			rows = append(rows, portRow(fact.Name, portCount, func(i int) string {
				if i >= len(answer.Ports) {
					return "no such port"
				}
				return answer.Ports[i][index].Value
			}))
		}
	}
	if portCount > 0 {
		m.wholeTable(portRow("", portCount, func(i int) string { return fmt.Sprint("Port ", i+1) }), rows)
	}
}

func portRow(label string, portCount int, cell func(i int) string) []string {
	row := []string{label}
	for i := range portCount {
		row = append(row, cell(i))
	}
	return row
}

func factsPhrase(facts []simulate.Fact) string {
	var phrases []string
	for _, fact := range facts {
		phrases = append(phrases, fact.Name+": "+fact.Value)
	}
	return strings.Join(phrases, ". ")
}

func realPortPhrase(ports []card.Port, number int) string {
	index := slices.IndexFunc(ports, func(port card.Port) bool { return port.Number == number })
	if index < 0 {
		return "the driver does not show it"
	}
	port := ports[index]
	return code(strings.Join([]string{port.LinkLayer, port.State, port.Physical, port.Rate}, ", "))
}

func (m reportWriter) mapRows(rows *evidence.Map) {
	m.block("#### The rows of the map " + code(rows.Name))
	switch {
	case len(rows.UsedOn) > 0:
		m.block("fwkit uses this map on " + m.which(rows.UsedOn) + ".")
	case m.isSingle:
		m.block("fwkit does not use this map on the image.")
	default:
		m.block("fwkit does not use this map on any of the images.")
	}
	var items []string
	for _, group := range rows.Groups() {
		keys := strings.Join(foldKeys(group.Keys), " ")
		// The keys are our own, so they need no escaping, and they must not be shortened.
		count := prose.Plural(len(group.Keys), "row")
		items = append(items, fmt.Sprintf("- **%s** (%s): `%s`", m.outcomes(group), count, keys))
	}
	m.block(strings.Join(items, "\n"))
	m.surprises(rows.Surprises)
}

func (m reportWriter) outcomes(group evidence.Group) string {
	words := map[evidence.Outcome]string{
		evidence.Contradicts:   "Contradicted by",
		evidence.Confirms:      "Confirmed by",
		evidence.ConfirmsZero:  "Confirmed with the value 0 by",
		evidence.AgreesPatched: "Equal, but not confirmed, because fwkit has patched",
		evidence.UnknownValue:  "Stated with an unknown value by",
		evidence.NotStated:     "Not stated by",
		evidence.NoWord:        "No such word in",
	}
	var phrases []string
	for _, outcome := range evidence.Outcomes() {
		if images := group.Images[outcome]; len(images) > 0 {
			phrases = append(phrases, words[outcome]+" "+m.which(images))
		}
	}
	return strings.Join(phrases, ". ")
}

func (m reportWriter) surprises(surprises []*evidence.Surprise) {
	if len(surprises) == 0 {
		return
	}
	m.block("The map does not explain these values:")
	var rows [][]string
	for _, surprise := range surprises {
		rows = append(rows, []string{
			code(surprise.Key),
			string(surprise.Evidence),
			cmp.Or(code(string(surprise.Text)), "not stated"),
			fmt.Sprintf("%#x", surprise.Value),
			numberRanges(surprise.Images),
		})
	}
	m.wholeTable([]string{"Key", "Evidence", "Text", "Compiled", "Images"}, rows)
}
