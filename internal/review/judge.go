package review

import (
	"cmp"
	"errors"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/offer"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
	"fwkit/profiles"
)

func (o Order) judge(before, after side) File {
	file := File{
		Path: cmp.Or(after, before).path, Member: cmp.Or(after, before).member, Status: statusOf(before, after), Verdict: Changed,
		Concerns: []compare.Concern{}, Categories: []inicfg.Category{}, Patches: []string{}, Failures: []string{}, Notes: []string{},
	}
	if file.Status == Renamed {
		file.OldPath = before.path
	}
	unread := after
	if after.err == nil && errors.Is(before.err, gitrepo.ErrLFS) && file.Status != Deleted {
		unread = before
	}
	switch {
	case unread.err != nil:
		file.Verdict, file.Error, file.Failures = Unreadable, unread.cause(), []string{string(Unreadable)}
		return file
	case file.Status == Deleted:
	case before.err != nil:
		o.compareNew(&file, after.source)
		file.unchecked("The old file cannot be compared: " + before.cause() + ".")
	case file.Status == Added:
		o.compareNew(&file, after.source)
	default:
		file.compare(before.source, after.source)
	}
	if after.source != nil && after.source.Dump != nil && after.digest != before.digest {
		file.unchecked("Of a raw flash dump only the live image is compared; `fwkit unpack` saves that alone.")
	}
	if file.Diff != nil && file.Against == "" && !file.Diff.Differs && !slices.Contains(file.Concerns, compare.Unchecked) {
		file.Verdict, file.Concerns = Cosmetic, []compare.Concern{}
		return file
	}
	if len(file.Concerns) > 0 || slices.ContainsFunc(file.Categories, inicfg.Category.Guarded) {
		file.Verdict = Dangerous
	}
	file.Failures = o.Policy.Failures(file.Concerns, file.Categories)
	if len(o.Policy.FailOn) == 0 && len(file.Concerns)+len(file.Categories) == 0 {
		file.Failures = []string{string(file.Status)}
	}
	return file
}

func statusOf(before, after side) Status {
	switch {
	case before.path == "":
		return Added
	case after.path == "":
		return Deleted
	case before.path != after.path:
		return Renamed
	}
	return Modified
}

// compareNew compares a file without an old side with the vendor's image of its
// PSID, else the first one given, else a built-in board.
func (o Order) compareNew(file *File, s *source.Source) {
	var against *source.Source
	if len(o.Against) > 0 {
		against = o.Against[max(0, slices.IndexFunc(o.Against, func(vendor *source.Source) bool { return vendor.PSID() == s.PSID() }))]
		file.Against = against.Name
	} else {
		var why string
		against, why = s.Counterpart()
		file.Against = "the built-in board " + against.Name + ", " + why
	}
	file.compare(against, s)
}

func (f *File) unchecked(why string) {
	if f.Notes, f.OnlyPatches = append(f.Notes, why), false; !slices.Contains(f.Concerns, compare.Unchecked) {
		f.Concerns = append(f.Concerns, compare.Unchecked)
	}
}

func (f *File) compare(before, after *source.Source) {
	f.Diff = compare.Sources(before, after)
	f.Concerns, f.Categories, f.Notes = f.Diff.Concerns(), f.Diff.Categories(), append(f.Notes, after.Notes...)
	if after.Image != nil && before.Image == nil {
		f.unchecked("Its code, ROM and compiled settings are not checked; give the vendor's image with --against.")
	}
	rest := f.matchPatches(after.Config)
	f.OnlyPatches = len(f.Patches) > 0 && len(rest)+len(f.Concerns)+len(f.Diff.Marked) == 0 && (f.Diff.Images == nil || len(f.Diff.Images.Facts) == 0)
}

// matchPatches names the curated patches that the new text holds whole, and
// returns the changes that are none of theirs.
func (f *File) matchPatches(after *inicfg.Document) []inicfg.Change {
	rest := f.Diff.Changes
	if len(rest) == 0 {
		return nil
	}
	held := slices.DeleteFunc(profiles.Patches(), func(patch profiles.Patch) bool {
		again, err := profiles.ApplyToText(after, profiles.Request{Patches: []profiles.Patch{patch}})
		return err != nil || len(inicfg.Diff(after, again.Config)) > 0
	})
	without := func(patch profiles.Patch) []inicfg.Change {
		return slices.DeleteFunc(slices.Clone(rest), func(c inicfg.Change) bool {
			addsPolarity := slices.Contains(patch.Promises, profiles.PromiseInfiniBand) && c.Kind == inicfg.Added
			if addsPolarity && offer.FollowsEthernet(c.Key, after, nil) {
				return true
			}
			return slices.ContainsFunc(patch.Settings, func(s inicfg.Setting) bool {
				return s.Section == c.Section && s.Key == c.Key && (c.Kind == inicfg.Removed && slices.Contains(patch.DefaultWillDo, c.Key) || inicfg.Equal(c.Key, s.Value, c.New))
			})
		})
	}
	// One patch may include another, so the smallest that covers most goes first.
	for len(held) > 0 {
		best := slices.MinFunc(held, func(a, b profiles.Patch) int {
			return cmp.Or(len(without(a))-len(without(b)), len(a.Settings)-len(b.Settings))
		})
		if len(without(best)) == len(rest) {
			break
		}
		f.Patches, rest = append(f.Patches, best.Name), without(best)
	}
	return rest
}
