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
func CheckAll(loader source.Loader, names []string, pick source.Pick, strict bool) iter.Seq[Report] {
	return func(yield func(Report) bool) {
		if len(names) == 1 {
			yield(checkFile(loader, names[0], pick, strict))
			return
		}
		// The workers run ahead of the reader by at most the length of this queue.
		queue := make(chan chan Report, 2*runtime.GOMAXPROCS(0)-1)
		stop := make(chan struct{})
		defer close(stop)
		go func() {
			defer close(queue)
			for _, name := range names {
				result := make(chan Report, 1)
				select {
				case queue <- result:
				case <-stop:
					return
				}
				go func() { result <- checkFile(loader, name, pick, strict) }()
			}
		}()
		for result := range queue {
			if !yield(<-result) {
				return
			}
		}
	}
}

func checkFile(loader source.Loader, name string, pick source.Pick, strict bool) Report {
	s, err := loader.LoadImage(name, pick)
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
