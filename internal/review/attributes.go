package review

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"fwkit/internal/review/gitrepo"
)

// checkAttributes finds the files that .gitattributes makes git alter on checkout.
// People would then burn other bytes than those that were reviewed.
func (r *reviewer) checkAttributes() error {
	reviewed := map[string][]int{}
	for i, file := range r.report.Files {
		if file.Status != Deleted {
			reviewed[file.Path] = append(reviewed[file.Path], i)
		}
	}
	paths := slices.Collect(maps.Keys(reviewed))
	for name := range r.changed {
		if r.catalog.isInput[name] && reviewed[name] == nil {
			paths = append(paths, name)
		}
	}
	attributesChange := slices.ContainsFunc(r.comparison.Changes, changesAttributes)
	if attributesChange {
		paths = nil
		for _, blob := range r.comparison.New.Below(".") {
			paths = append(paths, blob.Path)
		}
	}
	conversions, err := r.comparison.New.Conversions(paths)
	if err != nil {
		return err
	}
	var others []string
	for _, name := range slices.Sorted(maps.Keys(conversions)) {
		for _, i := range reviewed[name] {
			if r.isAlteredBy(conversions[name], name, r.report.Files[i].Kind) {
				r.report.Files[i].unchecked(conversionNote(conversions[name]))
			}
		}
		if reviewed[name] == nil {
			others = append(others, name)
		}
	}
	return r.addNewlyConverted(others, conversions)
}

// isAlteredBy reports whether a conversion may change what a file means for a card.
func (r *reviewer) isAlteredBy(conversion, name string, kind Kind) bool {
	switch kind {
	case Image:
		return true
	case INI, Patch, Map, Recipe:
		return !gitrepo.ChangesOnlyLineEnds(conversion)
	}
	return r.catalog.isInput[name] && (hasFirmwareName(name) || !gitrepo.ChangesOnlyLineEnds(conversion))
}

// addNewlyConverted reports files that are not in the review yet, unless git altered them in just this way before.
func (r *reviewer) addNewlyConverted(paths []string, conversions map[string]string) error {
	earlier, err := r.comparison.Old.Conversions(paths)
	if err != nil {
		return err
	}
	for _, name := range paths {
		isAsBefore := earlier[name] == conversions[name] && !r.changed[name]
		if isAsBefore || !r.selectsAttributesOf(name) {
			continue
		}
		isAltered := func(s side) bool { return !s.isLink() && r.isAlteredBy(conversions[name], name, s.kind) }
		sides := r.load(entryAt(r.comparison.New, name))
		if i := slices.IndexFunc(sides, isAltered); i >= 0 {
			file := affectedFile(sides[i])
			file.Member = ""
			file.Kind = cmp.Or(file.Kind, Unknown)
			file.unchecked(conversionNote(conversions[name]))
			r.add(file)
		}
	}
	return nil
}

// selectsAttributesOf reports whether the range's paths include a file, or a .gitattributes above it.
func (r *reviewer) selectsAttributesOf(name string) bool {
	for folder := path.Dir(name); ; folder = path.Dir(folder) {
		if r.comparison.Selects(name) || r.comparison.Selects(path.Join(folder, attributesFile)) {
			return true
		}
		if folder == "." {
			return false
		}
	}
}

const attributesFile = ".gitattributes"

func changesAttributes(change gitrepo.Change) bool {
	return path.Base(change.Old.Path) == attributesFile || path.Base(change.New.Path) == attributesFile
}

func conversionNote(attribute string) string {
	return "The attribute `" + attribute + "` in .gitattributes lets git alter this file on checkout, " +
		"so the file on disk may not be the one that was reviewed. Give it the attribute `-text` and no other conversion."
}

// affectedFile starts the review of a file that does not change itself.
func affectedFile(s side) File {
	file := newFile(s, s)
	file.Status = Affected
	return file
}
