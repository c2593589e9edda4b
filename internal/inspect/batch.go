package inspect

import (
	"errors"
	"iter"
	"runtime"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/source"
)

// Report is the verdict on one file.
type Report struct {
	Name string `json:"name"`
	// OK says that there is no error, and under strict rules no warning.
	OK       bool     `json:"ok"`
	Problems Problems `json:"problems"`
	Sample   bool     `json:"sample"`
	// Keys counts the keys of the text, and Located those of them that could be
	// checked against the compiled settings.
	Keys    int      `json:"keys"`
	Located int      `json:"located_keys"`
	Notes   []string `json:"notes,omitempty"`
	firmware.Origin
	// Err is set for a file that is not an image at all.
	Err error `json:"-"`
}

// CheckAll checks the files on all cores and yields their reports in order. It
// holds at most two images for each core at a time.
func CheckAll(loader source.Loader, names []string, pick source.Pick, strict bool) iter.Seq[Report] {
	return func(yield func(Report) bool) {
		if len(names) == 1 {
			yield(checkFile(loader, names[0], pick, strict))
			return
		}
		// Each slot reads into a buffer of its own, so the collector never sees the images.
		slots := make([]slot, min(len(names), 2*runtime.GOMAXPROCS(0)))
		start := func(i int) {
			s := slots[i%len(slots)]
			go func() { s.result <- checkFile(s.loader, names[i], pick, strict) }()
		}
		for i := range slots {
			slots[i] = slot{loader.Reusing(make([]byte, usualImageSize)), make(chan Report, 1)}
			start(i)
		}
		for i := range names {
			report := <-slots[i%len(slots)].result
			if next := i + len(slots); next < len(names) {
				start(next)
			}
			if !yield(report) {
				return
			}
		}
	}
}

// usualImageSize is the size of the flash, and so more than any vendor's image needs.
const usualImageSize = 2 << 20

// slot checks one file at a time.
type slot struct {
	loader source.Loader
	result chan Report
}

func checkFile(loader source.Loader, name string, pick source.Pick, strict bool) Report {
	s, err := loader.LoadImage(name, pick)
	report := Report{Name: name}
	if broken, isBroken := errors.AsType[*fwimage.FormatError](err); isBroken {
		report.Problems.add(finding.Error, Structure, broken.Offset, broken.Reason)
		return report
	}
	if err != nil {
		report.Err = err
		report.Problems.add(finding.Error, Unreadable, 0, err.Error())
		return report
	}
	fails := func(f finding.Finding) bool { return strict || f.Severity == finding.Error }
	report.Problems = Check(s)
	report.OK = !slices.ContainsFunc(report.Problems, fails)
	report.Sample = s.Image.Info().Sample()
	report.Notes = s.Notes
	report.Origin = s.Origin()
	report.Keys = len(s.Config.Settings())
	report.Located = s.View.Located()
	return report
}
