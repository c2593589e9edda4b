package psid

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// fileRevisions matches the end of a part number in the name of a firmware file.
	fileRevisions = regexp.MustCompile(`^(.+)_([A-Z][x\d](?:-[A-Z]\d)?)$`)
	// orderSuffix, as in MCX314A-BCCT_C11, is not a revision of the board.
	orderSuffix = regexp.MustCompile(`(?i)[_ ]C\d\d\b`)
	// A revision is either labelled, or the last word.
	labelledRevision = regexp.MustCompile(
		`(?i)[ ,(_-]+(?:rev(?:ision)?|engineering changes)[. -]*([A-Z][A-Z\d]?\d?|\d[A-Z\d])\b\)?`)
	trailingRevision = regexp.MustCompile(`(?i)(?:[ _]([A-Z][X\d]|A[A-Z]|A\d\d)(?:-[A-Z]\d)?|-([A-Z]\d))$`)
)

// splitRevisions splits MCX354A-FCB_A2-A5 into MCX354A-FCB and A2-A5.
func splitRevisions(partNumber string) (model, revisions string) {
	if parts := fileRevisions.FindStringSubmatch(partNumber); parts != nil {
		return parts[1], parts[2]
	}
	return partNumber, ""
}

// cutRevision takes the revision and any suffix out of a typed name.
func cutRevision(name string) (rest, revision string) {
	name = orderSuffix.ReplaceAllString(name, "")
	for _, pattern := range []*regexp.Regexp{labelledRevision, trailingRevision} {
		if parts := pattern.FindStringSubmatch(name); parts != nil {
			return pattern.ReplaceAllString(name, ""), strings.ToUpper(strings.Join(parts[1:], ""))
		}
	}
	return name, ""
}

// ofRevision drops the boards that a revision rules out. Cards were built after their file was
// named, so a later revision rules a board out only if another board of that model has it.
func ofRevision(entries []Entry, revision string) []Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(entry Entry) bool {
		model, revisions := splitRevisions(entry.partNumber())
		if covers(revisions, revision) {
			return false
		}
		return predates(revision, revisions) || slices.ContainsFunc(entries, func(other Entry) bool {
			otherModel, otherRevisions := splitRevisions(other.partNumber())
			return otherModel == model && covers(otherRevisions, revision)
		})
	})
}

// predates reports a revision from before a range such as A2-A5. The file's name leaves it out on purpose.
func predates(revision, revisions string) bool {
	first, _, isRange := strings.Cut(revisions, "-")
	return isRange && len(revision) == len(first) && revision[0] == first[0] && revision < first
}

// covers reports whether revisions, such as A1, A2-A5 or Ax, include one revision.
func covers(revisions, revision string) bool {
	if len(revision) != len("A1") || revisions == "" {
		return false
	}
	if strings.HasSuffix(revisions, "x") {
		return revision[0] == revisions[0]
	}
	first, last, isRange := strings.Cut(revisions, "-")
	if !isRange {
		return revision == first
	}
	return first <= revision && revision <= last
}

// revisionPhrase returns "" if the board's revisions do not tell it from another board.
func (e Entry) revisionPhrase() string {
	model, revisions := splitRevisions(e.partNumber())
	if revisions == "" || len(Find(model)) < 2 {
		return ""
	}
	if first, last, isRange := strings.Cut(revisions, "-"); isRange {
		return "revisions " + first + " to " + last
	}
	if letter, isAny := strings.CutSuffix(revisions, "x"); isAny {
		return "revisions that start with " + letter
	}
	return "revision " + revisions
}
