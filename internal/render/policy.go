package render

import (
	"strings"

	"fwkit/internal/compare"
)

// Outcome says why a comparison passes or fails a policy that the user set.
func (p *Printer) Outcome(failures []string, policy compare.Policy) {
	text := policyPhrase(failures, policy)
	if text == "" {
		return
	}
	p.Blank()
	p.hanging(span{}, span{choose(len(failures) == 0, good, danger), text})
}

// policyPhrase is empty if the user set no policy, because every difference then fails.
func policyPhrase(failures []string, policy compare.Policy) string {
	switch {
	case len(policy.FailOn)+len(policy.Allow) == 0:
		return ""
	case len(failures) == 0:
		return "The check passes."
	}
	return "The check fails on: " + strings.Join(failures, ", ") + "."
}

// concernPhrase words a concern as a clause. One that has no wording here is still shown, by its name.
func concernPhrase(concern compare.Concern) string {
	switch concern {
	case compare.Damage:
		return "the image is damaged"
	case compare.CodeChanged:
		return "firmware code or boot blocks change"
	case compare.ROMChanged:
		return "the ROM changes"
	case compare.HeaderChanged:
		return "header words or Image Info change"
	case compare.UnexplainedBits:
		return "bits change that the text does not explain"
	case compare.Drift:
		return "text and compiled settings disagree"
	case compare.Unchecked:
		return "part of it could not be checked"
	}
	return "the concern " + string(concern) + " applies"
}
