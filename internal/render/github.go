package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/internal/prose"
)

// level is how GitHub Actions shows an annotation.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNotice  level = "notice"
)

// annotationsPerLevel is how many annotations of one level GitHub shows for a step. It drops the rest silently.
const annotationsPerLevel = 10

// annotation is a remark that GitHub Actions shows beside a file.
type annotation struct {
	level level
	// rank orders the annotations of a level. The lowest is the worst.
	rank int
	// file is empty for a remark about no file, and line is 0 for one about a whole file.
	file           string
	line           int
	title, message string
}

// annotations prints as many as GitHub shows, the worst first, and says how many are left out.
func (p *Printer) annotations(all []annotation) {
	var worst worstAnnotations
	worst.add(all...)
	worst.print(p)
}

// worstAnnotations keeps the worst annotations of each level, and counts them all. Its zero value is empty.
type worstAnnotations struct {
	kept   map[level][]annotation
	counts map[level]int
}

func (w *worstAnnotations) add(all ...annotation) {
	if w.kept == nil {
		w.kept = map[level][]annotation{}
		w.counts = map[level]int{}
	}
	for _, a := range all {
		kept := w.kept[a.level]
		kept = append(kept, a)
		slices.SortStableFunc(kept, func(a, b annotation) int { return cmp.Compare(a.rank, b.rank) })
		w.kept[a.level] = kept[:min(len(kept), annotationsPerLevel)]
		w.counts[a.level]++
	}
}

func (w *worstAnnotations) print(p *Printer) {
	for _, l := range []level{levelError, levelWarning, levelNotice} {
		shown := w.kept[l]
		if w.counts[l] > annotationsPerLevel {
			const room = annotationsPerLevel - 1 // The last place is for the count.
			shown = append(shown[:room], leftOutAnnotation(l, w.counts[l]-room))
		}
		for _, a := range shown {
			p.write(a.String() + "\n")
		}
	}
}

func leftOutAnnotation(l level, count int) annotation {
	message := fmt.Sprintf("%s are left out, because GitHub shows only %d of each level. The text report has them all.",
		prose.Plural(count, "more "+string(l)), annotationsPerLevel)
	return annotation{level: l, title: "fwkit", message: message}
}

// String gives the workflow command. It is always one line, because safe spells out line breaks.
func (a annotation) String() string {
	escapeProperty := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
	var properties []string
	if a.file != "" {
		file := filepath.ToSlash(filepath.Clean(a.file))
		properties = append(properties, "file="+escapeProperty(safe(file)))
		if a.line > 0 {
			properties = append(properties, fmt.Sprint("line=", a.line))
		}
	}
	properties = append(properties, "title="+escapeProperty(safe(a.title)))
	message := strings.ReplaceAll(safe(a.message), "%", "%25")
	return fmt.Sprintf("::%s %s::%s", a.level, strings.Join(properties, ","), message)
}
