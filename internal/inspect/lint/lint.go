// Package lint finds mistakes in a configuration. Check takes a source, and File
// loads one first; each finding names its Rule and line.
package lint

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/inspect"
	"fwkit/internal/source"
)

// Rule is a check's stable name.
type Rule string

// The rules.
const (
	Syntax               Rule = "syntax"
	DuplicateKey         Rule = "duplicate-key"
	NearMiss             Rule = "near-miss"
	WrongSection         Rule = "wrong-section"
	WrongType            Rule = "wrong-type"
	TooWide              Rule = "too-wide"
	LaneMap              Rule = "lane-map"
	OnePortOnly          Rule = "one-port-only"
	EnableWithoutAbility Rule = "enable-without-ability"
	NoSuchPort           Rule = "no-such-port"
	DeviceIDMismatch     Rule = "device-id-mismatch"
	PSIDMismatch         Rule = "psid-mismatch"
	TooManyVFs           Rule = "too-many-vfs"
)

// Waivable lists the rules that can be switched off.
func Waivable() []Rule {
	return []Rule{
		DuplicateKey, NearMiss, WrongSection, WrongType, TooWide, LaneMap, OnePortOnly,
		EnableWithoutAbility, NoSuchPort, DeviceIDMismatch, PSIDMismatch, TooManyVFs,
	}
}

// Finding is one mistake. A warning is one that could be meant.
type Finding struct {
	File     string           `json:"file"`
	Line     int              `json:"line"`
	Rule     Rule             `json:"rule"`
	Severity inspect.Severity `json:"severity"`
	Section  string           `json:"section"`
	Key      string           `json:"key"`
	Category inicfg.Category  `json:"category"`
	Message  string           `json:"message"`
	// InImage says that Line counts in the text that `fwkit ini` prints.
	InImage bool `json:"in_image"`
}

// File loads and checks a source. A line that cannot be parsed is a finding.
func File(loader source.Loader, name string, pick source.Pick) ([]Finding, error) {
	s, err := loader.Load(name, pick)
	if err == nil && s.Config == nil {
		err = s.NeedConfig()
	}
	if syntax, ok := errors.AsType[*inicfg.SyntaxError](err); ok {
		return []Finding{{File: name, Line: syntax.Line, Rule: Syntax, Severity: inspect.Error, Category: inicfg.Other, Message: syntax.Reason, InImage: s != nil}}, nil
	}
	if err != nil {
		return nil, err
	}
	if s.Image != nil && s.Image.Damage() != nil {
		return nil, fmt.Errorf("%s: %w; `fwkit verify` tells more", name, s.Image.Damage())
	}
	return Check(s), nil
}

// Check returns the mistakes in a source's text, by line.
func Check(s *source.Source) []Finding {
	l := &linter{Source: s, ports: s.Traits().Ports}
	l.duplicates()
	for _, setting := range s.Config.Settings() {
		info := inicfg.Describe(setting.Section, setting.Key)
		if !info.Known {
			l.nearMiss(setting)
			continue
		}
		l.section(setting, info)
		l.value(setting, info)
		l.port(setting, info)
		l.ability(setting)
	}
	l.laneMaps()
	l.deviceIDs()
	l.psid()
	l.virtualFunctions()
	slices.SortStableFunc(l.found, func(a, b Finding) int { return a.Line - b.Line })
	return l.found
}

type linter struct {
	*source.Source
	ports   int
	unknown int
	found   []Finding
}

func (l *linter) report(severity inspect.Severity, rule Rule, at inicfg.Setting, format string, values ...any) {
	l.found = append(l.found, Finding{
		File: l.Name, Line: at.Line, Rule: rule, Severity: severity, Section: at.Section, Key: at.Key,
		Category: inicfg.Describe(at.Section, at.Key).Category, Message: fmt.Sprintf(format, values...), InImage: l.Image != nil,
	})
}
