// Package review audits everything in a range of commits that decides what a card will run: images, INIs,
// recipes, patches and field maps. What it cannot look into is reported, and never taken for unchanged.
//
// Run is its one call. It reads from git's objects, writes nothing to the repository, and downloads nothing.
package review

import (
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
)

// Request says what to review, and by which rules.
type Request struct {
	Range gitrepo.Range
	// Loader has the maps that explain compiled bits. Its Stock must not download.
	Loader source.Loader
	// Against holds the vendor's images, to compare added files with.
	Against []*firmware.Firmware
	Policy  compare.Policy
}

// reviewer holds the state of one review.
type reviewer struct {
	Request
	comparison *gitrepo.Comparison
	// changed has the old and the new path of every file that differs.
	changed      map[string]bool
	catalog      catalog
	outputChecks []outputCheck
	// oldWriters has the changed recipes at the old end of the range, by the key of their output.
	oldWriters map[string]entry
	report     *Report
}

// Run reviews a range of the repository that dir is in.
func Run(dir string, request Request) (*Report, error) {
	repo, err := gitrepo.Open(dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()
	comparison, err := repo.Compare(request.Range)
	if err != nil {
		return nil, err
	}
	r := &reviewer{
		Request:    request,
		comparison: comparison,
		changed:    changedPaths(comparison.Changes),
		report:     &Report{Base: comparison.MergeBase, Files: []File{}, Skipped: []Skipped{}},
	}
	if len(comparison.Changes) > 0 {
		r.catalog = catalogOf(comparison.New)
	}
	r.reviewChangedFiles()
	r.reviewAffectedRecipes()
	r.applyOutputChecks()
	r.checkLetterCase()
	r.checkMovedLinks()
	r.pointPatchesAtRecipes()
	if err := r.checkAttributes(); err != nil {
		return nil, err
	}
	for i := range r.report.Files {
		r.report.Files[i].applyPolicy(request.Policy)
	}
	r.report.sumUp()
	return r.report, nil
}

func changedPaths(changes []gitrepo.Change) map[string]bool {
	paths := map[string]bool{}
	for _, change := range changes {
		paths[change.Old.Path] = true
		paths[change.New.Path] = true
	}
	delete(paths, "")
	return paths
}

func (r *reviewer) reviewChangedFiles() {
	var changes []entryChange
	for _, change := range r.comparison.Changes {
		if r.comparison.Selects(change.Old.Path) || r.comparison.Selects(change.New.Path) {
			changes = append(changes, followLinks(r.comparison, change)...)
		}
	}
	p := pairer{load: r.load, visit: r.reviewPair, untouched: func(archive entry) {
		r.skip(archive.path, "its images stay the same, and the other files in an archive are not reviewed")
	}}
	p.run(changes)
}

func (r *reviewer) reviewPair(before, after side) {
	latest := after
	if !after.exists() {
		latest = before
	}
	switch {
	case latest.kind != foreign || before.isOurs():
		r.add(r.judge(before, after))
	case hasFirmwareName(latest.path):
		r.skip(latest.path, latest.cause())
	}
}

func (r *reviewer) add(file File) {
	r.report.Files = append(r.report.Files, file)
}

// noteUnchecked says why a changed file is not fully checked. It adds the file if it is not in the report yet.
func (r *reviewer) noteUnchecked(change gitrepo.Change, why string) {
	name := change.New.Path
	if r.report.fileAt(name) == nil {
		status := Added
		if change.Old.Exists() {
			status = Modified
		}
		r.add(emptyFile(name, Unknown, status))
	}
	r.report.fileAt(name).unchecked(why)
}

func (r *reviewer) skip(path, reason string) {
	r.report.Skipped = append(r.report.Skipped, Skipped{path, reason})
}
