package inspect

import (
	"errors"
	"iter"
	"runtime"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/source"
)

// Report is the verdict on one file.
type Report struct {
	Name string `json:"name"`
	// OK says that there is no error, and under strict rules no warning.
	OK       bool      `json:"ok"`
	Problems []Finding `json:"problems"`
	Sample   bool      `json:"sample"`
	// Keys counts the keys of the text, and Located those of them that could be
	// checked against the compiled settings.
	Keys    int      `json:"keys"`
	Located int      `json:"located_keys"`
	Notes   []string `json:"notes,omitempty"`
	// Err is set for a file that is no image at all.
	Err error `json:"-"`
}

// CheckAll checks the files on all cores and yields their reports in order. It
// holds at most two images for each core at a time.
func CheckAll(loader source.Loader, names []string, strict bool) iter.Seq[Report] {
	return func(yield func(Report) bool) {
		if len(names) == 1 {
			yield(checkFile(loader, names[0], strict))
			return
		}
		// Each slot reads into its own buffer, which spares the collector the images.
		type slot struct {
			loader source.Loader
			result chan Report
		}
		slots := make([]slot, min(len(names), 2*runtime.GOMAXPROCS(0)))
		start := func(i int) {
			if s := slots[i%len(slots)]; i < len(names) {
				go func() { s.result <- checkFile(s.loader, names[i], strict) }()
			}
		}
		for i := range slots {
			loader.Buffer = make([]byte, usualImage)
			slots[i] = slot{loader, make(chan Report, 1)}
			start(i)
		}
		for i := range names {
			report := <-slots[i%len(slots)].result
			if start(i + len(slots)); !yield(report) {
				return
			}
		}
	}
}

const usualImage = 2 << 20

func checkFile(loader source.Loader, name string, strict bool) Report {
	s, err := loader.LoadImage(name)
	if broken, ok := errors.AsType[*fwimage.FormatError](err); ok {
		problem := fwimage.Problem{Kind: Structure, Offset: broken.Offset, Message: broken.Reason}
		return Report{Name: name, Problems: []Finding{{Error, problem}}}
	}
	if err != nil {
		return Report{Name: name, Err: err, Problems: []Finding{{Error, fwimage.Problem{Kind: Unreadable, Message: err.Error()}}}}
	}
	findings := Check(s)
	return Report{
		Name: name, Problems: findings, Sample: s.Image.Info().Sample(), Notes: s.Notes,
		OK:   !slices.ContainsFunc(findings, func(f Finding) bool { return strict || f.Severity == Error }),
		Keys: len(s.Config.Settings()), Located: s.View.Located(),
	}
}
