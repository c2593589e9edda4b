package review

import (
	"cmp"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
)

// Verdict sums up one file. A report has the worst verdict of its files.
type Verdict string

// The verdicts, the worst first.
const (
	Unreadable Verdict = "unreadable"
	Dangerous  Verdict = "dangerous"
	Changed    Verdict = "changed"
	Cosmetic   Verdict = "cosmetic"
	Nothing    Verdict = "nothing"
)

// Verdicts returns all verdicts, the worst first.
func Verdicts() []Verdict { return []Verdict{Unreadable, Dangerous, Changed, Cosmetic, Nothing} }

func (v Verdict) rank() int { return slices.Index(Verdicts(), v) }

// Status says what became of a file.
type Status string

// The statuses.
const (
	Added    Status = "added"
	Deleted  Status = "deleted"
	Renamed  Status = "renamed"
	Modified Status = "modified"
	// Affected is a file that stays the same, while another file changes what it means.
	Affected Status = "affected"
)

// Kind says what a file is, by its content.
type Kind string

// The kinds of file.
const (
	Image     Kind = "image"
	INI       Kind = "ini"
	Patch     Kind = "patch"
	Map       Kind = "map"
	Recipe    Kind = "recipe"
	Submodule Kind = "submodule"
	// Unknown is a file that fwkit cannot look into. It may hold firmware.
	Unknown Kind = "unknown"
	// foreign is a file that has nothing to do with a card.
	foreign Kind = ""
)

// The concerns that only a review has.
const (
	// OfferChanged is a change in what the card offers that the changed keys do not announce.
	OfferChanged compare.Concern = "offer"
	MapChanged   compare.Concern = "map"
	// WrongOutput is a committed image that is not what its recipe builds. It cannot be allowed.
	WrongOutput compare.Concern = "output"
	// RefusedRecipe is a recipe whose image can be shown, but which a build refuses. It cannot be allowed.
	RefusedRecipe compare.Concern = "recipe"
)

// File is the review of one file, or of one image in an archive.
type File struct {
	Path string `json:"path"`
	// Member names the image, if Path is an archive.
	Member  string  `json:"member,omitempty"`
	OldPath string  `json:"old_path,omitempty"`
	Kind    Kind    `json:"kind"`
	Status  Status  `json:"status"`
	Verdict Verdict `json:"verdict"`
	// Error says why the file could not be reviewed.
	Error string `json:"error,omitempty"`
	// Against names what the file is compared with, if that is not its old version.
	Against    string            `json:"against,omitempty"`
	Concerns   []compare.Concern `json:"concerns"`
	Categories []inicfg.Category `json:"categories"`
	// Patches names the curated patches that the change applies. OnlyPatches says that it does nothing else.
	Patches     []string `json:"patches"`
	OnlyPatches bool     `json:"only_patches"`
	// Failures names the concerns and categories that fail the policy.
	Failures []string `json:"failures"`
	Notes    []string `json:"notes"`
	// NeedsVendorImage says that an image had no other image to be compared with.
	NeedsVendorImage bool `json:"needs_vendor_image,omitempty"`
	// Origin is that of the new image.
	firmware.Origin
	// Diff compares the two versions. For a recipe, those are the images that it builds.
	Diff *compare.Report `json:"diff,omitempty"`

	// Properties lists the changes in a patch's [PATCH] section, or in a recipe's [BUILD] section.
	Properties []inicfg.Change `json:"properties,omitempty"`
	// ShownUnder names the recipes whose differences show the effect of this patch or output.
	ShownUnder []string `json:"shown_under,omitempty"`
	// Map is set for a field map.
	Map *MapChange `json:"map,omitempty"`
	// ChangedInputs lists the files that a recipe reads and that the range changes.
	ChangedInputs []string `json:"changed_inputs,omitempty"`
	// Output is set for a recipe that was built, and for the image that it writes.
	Output *Output `json:"output,omitempty"`
	// Missing names the boards whose stock image the review needs and the library does not have.
	Missing []string `json:"missing_stock,omitempty"`

	// lineOf is nil for a file that has no lines to point at.
	lineOf func(inicfg.Change) int
}

// OutputState says how a recipe's output in git compares with what the recipe builds.
type OutputState string

// The states of an output.
const (
	Exact        OutputState = "exact"
	Different    OutputState = "different"
	NotCommitted OutputState = "not-committed"
)

// Output ties an image to the recipe that writes it.
type Output struct {
	Path   string      `json:"path"`
	Recipe string      `json:"recipe"`
	State  OutputState `json:"state"`
	// SHA256 is that of the image which the recipe builds.
	SHA256 string `json:"sha256"`
}

// LineOf returns the line of the file at which a change shows, or 0 if there is no such line.
func (f File) LineOf(change inicfg.Change) int {
	if f.lineOf == nil {
		return 0
	}
	return f.lineOf(change)
}

// Skipped is a changed file that has a firmware's name, but other content.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Report is the review of a range.
type Report struct {
	Base    string  `json:"merge_base"`
	Verdict Verdict `json:"verdict"`
	// OK says that every file was read and that none fails the policy.
	OK bool `json:"ok"`
	// Files has the worst first.
	Files   []File    `json:"files"`
	Skipped []Skipped `json:"skipped"`
}

// fileAt returns the review of a file, or nil. It is valid until a file is added.
func (r *Report) fileAt(path string) *File {
	i := slices.IndexFunc(r.Files, func(file File) bool { return file.Path == path })
	if i < 0 {
		return nil
	}
	return &r.Files[i]
}

// sumUp sorts the files, and takes the verdict from them.
func (r *Report) sumUp() {
	passes := func(file File) int { return 1 - min(len(file.Failures), 1) }
	refersToRecipe := func(file File) int { return min(len(file.ShownUnder), 1) }
	slices.SortStableFunc(r.Files, func(a, b File) int {
		return cmp.Or(a.Verdict.rank()-b.Verdict.rank(), passes(a)-passes(b), refersToRecipe(a)-refersToRecipe(b))
	})
	r.OK = !slices.ContainsFunc(r.Files, func(file File) bool { return len(file.Failures) > 0 })
	r.Verdict = Nothing
	if len(r.Files) > 0 {
		r.Verdict = r.Files[0].Verdict
	}
}
