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
	for _, l := range []level{levelError, levelWarning, levelNotice} {
		ofLevel := slices.DeleteFunc(slices.Clone(all), func(a annotation) bool { return a.level != l })
		slices.SortStableFunc(ofLevel, func(a, b annotation) int { return cmp.Compare(a.rank, b.rank) })
		if len(ofLevel) > annotationsPerLevel {
			const kept = annotationsPerLevel - 1 // The last place is for the count.
			ofLevel = append(ofLevel[:kept], leftOutAnnotation(l, len(ofLevel)-kept))
		}
		for _, a := range ofLevel {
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
