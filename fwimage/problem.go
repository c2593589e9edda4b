package fwimage

import (
	"errors"
	"fmt"
	"slices"
)

// ErrDamaged matches, with errors.Is, every error about a damaged image: a FormatError, the result
// of Image.Damage, and the refusal of an edit or a repair.
var ErrDamaged = errors.New("the image is damaged")

// ProblemKind is a problem's stable name.
type ProblemKind string

// Problems that make an image unfit to burn.
const (
	BadSectionCRC ProblemKind = "bad-section-crc"
	BadImageCRC   ProblemKind = "bad-image-crc"
	BadPointer    ProblemKind = "bad-pointer" // A pointer does not lead to its section.
	BadHeader     ProblemKind = "bad-header"
	BadContent    ProblemKind = "bad-content"  // A section is missing, or cannot be read.
	BrokenChain   ProblemKind = "broken-chain" // The chain of sections ends early, or skips some.
)

// Problems that still allow a burn.
const (
	StaleSize     ProblemKind = "stale-size"  // Tools that edit only the text leave the old size in the header.
	BlankGUIDs    ProblemKind = "blank-guids" // The GUIDs are left to be programmed later.
	BlankImageCRC ProblemKind = "blank-image-crc"
	BadMAC        ProblemKind = "bad-mac" // A MAC is not a unicast address.
	TrailingBytes ProblemKind = "trailing-bytes"
)

// Problem is something wrong with an image.
type Problem struct {
	Kind    ProblemKind `json:"kind"`
	Offset  int         `json:"offset"`
	Message string      `json:"message"`
}

// Fatal reports whether the problem makes the image unfit to burn.
func (p Problem) Fatal() bool {
	switch p.Kind {
	case BadSectionCRC, BadImageCRC, BadPointer, BadHeader, BadContent, BrokenChain:
		return true
	}
	return false
}

func (p Problem) asError() error {
	return fmt.Errorf("%w at %#x: %s", ErrDamaged, p.Offset, p.Message)
}

func sortByOffset(problems []Problem) {
	slices.SortStableFunc(problems, func(a, b Problem) int { return a.Offset - b.Offset })
}

// Check returns every problem, in the order of their offsets. It is stricter than mstflint: a wrong
// full-image CRC is fatal, and it checks the pointers and the content too.
func (im *Image) Check() []Problem { return slices.Clone(im.problems()) }

// Has reports whether Check finds a problem of this kind.
func (im *Image) Has(kind ProblemKind) bool {
	return slices.ContainsFunc(im.problems(), func(p Problem) bool { return p.Kind == kind })
}

// Damage returns an error that names a fatal problem and matches ErrDamaged, or nil if there is none.
func (im *Image) Damage() error {
	fatal := im.fatalProblems()
	if len(fatal) == 0 {
		return nil
	}
	err := mostTelling(fatal).asError()
	if len(fatal) > 1 {
		return fmt.Errorf("%w (%d problems in all)", err, len(fatal))
	}
	return err
}

func (im *Image) fatalProblems() []Problem {
	return slices.DeleteFunc(im.Check(), func(p Problem) bool { return !p.Fatal() })
}

// mostTelling picks the likely cause. A broken chain makes sections look missing, and any damage
// makes the full-image CRC fail.
func mostTelling(problems []Problem) Problem {
	if i := slices.IndexFunc(problems, func(p Problem) bool { return p.Kind == BrokenChain }); i >= 0 {
		return problems[i]
	}
	if i := slices.IndexFunc(problems, func(p Problem) bool { return p.Kind != BadImageCRC }); i >= 0 {
		return problems[i]
	}
	return problems[0]
}

// HasSound reports whether the image has a section of this type, and the first one has no fatal problem.
func (im *Image) HasSound(t SectionType) bool {
	i := im.find(t)
	breaksSection := func(p Problem) bool { return p.Offset == im.sections[i].Offset && p.Fatal() }
	return i >= 0 && !slices.ContainsFunc(im.problems(), breaksSection)
}
