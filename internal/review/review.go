// Package review audits the images and INIs that a range of commits changes.
// Run is its one call.
package review

import (
	"cmp"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
)

// Order says what to review, and by which rules.
type Order struct {
	Range gitrepo.Range
	// Against holds the vendor's images, to compare added files with.
	Against []*source.Source
	Policy  compare.Policy
}

// Verdict sums up a file, or the gravest of all files.
type Verdict string

// The verdicts.
const (
	Unreadable Verdict = "unreadable"
	Dangerous  Verdict = "dangerous"
	Changed    Verdict = "changed"
	Cosmetic   Verdict = "cosmetic"
	Nothing    Verdict = "nothing"
)

func (v Verdict) rank() int {
	return slices.Index([]Verdict{Unreadable, Dangerous, Changed, Cosmetic, Nothing}, v)
}

// Status says what became of a file.
type Status string

// The statuses.
const (
	Added    Status = "added"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
	Modified Status = "modified"
)

// File is the review of one image or INI.
type File struct {
	Path string `json:"path"`
	// Member names the image, if Path is an archive.
	Member  string  `json:"member,omitempty"`
	OldPath string  `json:"old_path,omitempty"`
	Status  Status  `json:"status"`
	Verdict Verdict `json:"verdict"`
	// Error says why the file could not be reviewed.
	Error string `json:"error,omitempty"`
	// Against names what stands in for the old side, where there is none.
	Against    string            `json:"against,omitempty"`
	Concerns   []compare.Concern `json:"concerns"`
	Categories []inicfg.Category `json:"categories"`
	// Patches names the curated patches that the change makes, and OnlyPatches
	// says that it makes nothing else.
	Patches     []string        `json:"patches"`
	OnlyPatches bool            `json:"only_patches"`
	Failures    []string        `json:"failures"`
	Notes       []string        `json:"notes"`
	Diff        *compare.Report `json:"diff,omitempty"`
}

// Skipped is a file with a firmware's name and other content.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Report is the review of a range.
type Report struct {
	Base    string  `json:"merge_base"`
	Verdict Verdict `json:"verdict"`
	// OK says that every file was read and none fails the policy.
	OK bool `json:"ok"`
	// Files has the gravest first.
	Files   []File    `json:"files"`
	Skipped []Skipped `json:"skipped"`
}

// Run reviews a range of the repository that dir is in.
func Run(loader source.Loader, dir string, order Order) (*Report, error) {
	repo, err := gitrepo.Open(dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	base, changes, err := repo.Changes(order.Range)
	if err != nil {
		return nil, err
	}
	report := &Report{Base: base, Verdict: Nothing, OK: true, Files: []File{}, Skipped: []Skipped{}}
	for before, after := range pairs(changes, func(blob gitrepo.Blob) []side { return load(loader, repo, blob) }) {
		if before.ours || after.ours {
			report.add(order.judge(before, after))
		} else if last := cmp.Or(after, before); hasFirmwareName(last.path) {
			report.Skipped = append(report.Skipped, Skipped{last.path, last.cause()})
		}
	}
	slices.SortStableFunc(report.Files, func(a, b File) int {
		return cmp.Or(a.Verdict.rank()-b.Verdict.rank(), min(len(b.Failures), 1)-min(len(a.Failures), 1))
	})
	return report, nil
}

func (r *Report) add(file File) {
	r.Files, r.OK = append(r.Files, file), r.OK && len(file.Failures) == 0
	if file.Verdict.rank() < r.Verdict.rank() {
		r.Verdict = file.Verdict
	}
}
