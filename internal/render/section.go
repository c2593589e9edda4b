package render

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/compare"
)

// A comparison and a review are built once, as sections. This file prints them in each format.

// section is a titled list of changes. Its title and remark must not come from a file.
type section struct {
	tone          tone
	title, remark string
	// subject heads the first column in Markdown.
	subject string
	entries []entry
	// instead, if set, is all that a terminal shows of the entries.
	instead string
	// isOpen keeps a long table from being folded in Markdown.
	isOpen bool

	// topic starts the title of each annotation, and rank orders them. Those of a category of keys take
	// their level from the policy.
	topic    string
	rank     int
	category inicfg.Category
}

// entry is one change.
type entry struct {
	kind     inicfg.ChangeKind
	label    string
	old, new value
	// meaning says what the label stands for, and cause why it has changed.
	meaning, cause string
	// isDetail leaves the entry to --all on a terminal, and isExpected gives it no annotation.
	isDetail, isExpected bool
	// key is set for a change that has a line in the file.
	key inicfg.Change
}

// value is one side of an entry. Its text may come from a file.
type value struct {
	text     string
	textOnly bool
}

func (v value) String() string {
	if v.textOnly {
		return strings.TrimSpace(v.text + " (text-only)")
	}
	return v.text
}

func changed(label, before, after string) entry {
	return entry{kind: inicfg.Changed, label: label, old: value{text: before}, new: value{text: after}}
}

// values gives the sides that the entry has.
func (e entry) values() string {
	switch e.kind {
	case inicfg.Added:
		return e.new.String()
	case inicfg.Removed:
		return e.old.String()
	}
	return e.old.String() + " -> " + e.new.String()
}

func withEntries(sections ...section) []section {
	return slices.DeleteFunc(sections, func(s section) bool { return len(s.entries) == 0 })
}

func (p *Printer) sections(sections []section, all bool) {
	for _, s := range sections {
		p.heading(s.tone, s.title, s.remark)
		if s.instead != "" && !all {
			p.line(span{faint, entryIndent + s.instead + " --all lists them."})
			continue
		}
		shown := slices.DeleteFunc(slices.Clone(s.entries), func(e entry) bool { return e.isDetail && !all })
		p.entries(shown)
		if hidden := len(s.entries) - len(shown); hidden > 0 {
			p.line(span{faint, fmt.Sprintf("%s%d more; --all lists them.", entryIndent, hidden)})
		}
	}
}

func (p *Printer) heading(t tone, title, remark string) {
	p.Blank()
	p.hanging(span{t, title + ": "}, span{plain, remark})
}

const entryIndent = "  "

// entries prints each meaning once, under the run of entries that share it.
func (p *Printer) entries(entries []entry) {
	for i, e := range entries {
		switch {
		case e.cause != "":
			p.entry(signOf(e.kind), e.label+"  "+e.values(), e.cause)
		case e.kind == inicfg.Changed && !p.fits(e.label, e.values()):
			p.entry(signOf(e.kind), e.label, "")
			p.hanging(span{plain, entryIndent + "       "}, span{plain, e.old.String()})
			p.hanging(span{plain, entryIndent + "    -> "}, span{plain, e.new.String()})
		default:
			p.entry(signOf(e.kind), e.label, e.values())
		}
		if e.meaning != "" && (i == len(entries)-1 || entries[i+1].meaning != e.meaning) {
			p.hanging(span{plain, entryIndent + "    "}, span{faint, e.meaning})
		}
	}
}

func (p *Printer) fits(label, value string) bool {
	return len(entryIndent)+2+columns(pad(label, keyWidth))+columns(value) <= p.width
}

func (p *Printer) entry(sign span, label, value string) {
	if p.fits(label, value) {
		p.line(span{plain, entryIndent}, sign, span{plain, " " + pad(label, keyWidth) + value})
		return
	}
	p.line(span{plain, entryIndent}, sign, span{plain, " " + label})
	p.hanging(span{plain, entryIndent + "    "}, span{plain, value})
}

func (m *markdown) sections(sections []section) {
	for _, s := range sections {
		header := []string{s.subject, "Old", "New"}
		if slices.ContainsFunc(s.entries, func(e entry) bool { return e.meaning != "" }) {
			header = append(header, "Meaning")
		} else if slices.ContainsFunc(s.entries, func(e entry) bool { return e.cause != "" }) {
			header = append(header, "Cause")
		}
		m.group(s.title, s.remark, s.isOpen, header, len(s.entries), func(i int) []string {
			e := s.entries[i]
			cells := []string{
				code(e.label), e.old.cell(e.kind != inicfg.Added), e.new.cell(e.kind != inicfg.Removed),
				sentence(e.meaning + e.cause),
			}
			return cells[:len(header)]
		})
	}
}

func (v value) cell(isSet bool) string {
	v.text = code(v.text)
	if !isSet {
		v.text = "not set"
	}
	return v.String()
}

func sectionAnnotations(sections []section, policy compare.Policy, lineOf func(inicfg.Change) int) []annotation {
	var all []annotation
	for _, s := range sections {
		for _, e := range s.entries {
			a := annotation{
				level: levelWarning, rank: s.rank, line: lineOf(e.key), title: s.topic + " " + string(e.kind),
				message: strings.TrimSpace(e.label + ": " + e.values() + " " + e.cause),
			}
			if s.category != "" {
				a.level = levelOfCategory(s.category, policy)
				a.message += fmt.Sprintf(" (%s); %s", e.meaning, s.remark)
			}
			if !e.isExpected {
				all = append(all, a)
			}
		}
	}
	return all
}
