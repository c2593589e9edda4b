// Package lint finds mistakes in a configuration. Check takes a source, and File
// loads one first; each finding names its rule and line.
package lint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/source"
)

// The rules, beside the traps of package offer.
const (
	Syntax               finding.Check = "syntax"
	DuplicateKey         finding.Check = "duplicate-key"
	NearMiss             finding.Check = "near-miss"
	WrongSection         finding.Check = "wrong-section"
	WrongType            finding.Check = "wrong-type"
	TooWide              finding.Check = "too-wide"
	OnePortOnly          finding.Check = "one-port-only"
	EnableWithoutAbility finding.Check = "enable-without-ability"
	NoSuchPort           finding.Check = "no-such-port"
	DeviceIDMismatch     finding.Check = "device-id-mismatch"
	PSIDMismatch         finding.Check = "psid-mismatch"
	InfiniBandNotOffered finding.Check = "ib-not-offered"
)

// Waivable lists the rules that can be switched off.
func Waivable() []finding.Check {
	return []finding.Check{
		DuplicateKey, NearMiss, WrongSection, WrongType, TooWide, offer.LaneMap, OnePortOnly,
		EnableWithoutAbility, NoSuchPort, DeviceIDMismatch, PSIDMismatch, offer.TooManyVFs,
		offer.VoltagePin, offer.CagePin, offer.NoProtocol, InfiniBandNotOffered,
		offer.InfiniBandPolarity, offer.FDRTuning,
	}
}

// Findings is a list of mistakes. A warning is one that could be meant.
type Findings []finding.Finding

// MarshalJSON gives the fields that lint has promised.
func (all Findings) MarshalJSON() ([]byte, error) {
	type mistake struct {
		File     string           `json:"file"`
		Line     int              `json:"line"`
		Rule     finding.Check    `json:"rule"`
		Severity finding.Severity `json:"severity"`
		Section  string           `json:"section"`
		Key      string           `json:"key"`
		Category inicfg.Category  `json:"category"`
		Message  string           `json:"message"`
		InImage  bool             `json:"in_image"`
	}
	list := make([]mistake, len(all))
	for i, f := range all {
		list[i] = mistake{
			File: f.Where.File, Line: f.Where.Line, Rule: f.Check, Severity: f.Severity, Section: f.Where.Section,
			Key: f.Where.Key, Category: f.Where.Category, Message: f.Message, InImage: f.Where.InImage,
		}
	}
	return json.Marshal(list)
}

// File loads and checks a source. A line that cannot be parsed is a finding.
func File(loader source.Loader, name string, pick source.Pick) (Findings, error) {
	s, err := loader.Load(name, pick)
	if err != nil {
		return syntaxFinding(finding.Where{File: name}, err)
	}
	return Source(s)
}

// Source checks a source that may have no text, or may be damaged.
func Source(s *firmware.Firmware) (Findings, error) {
	if s.Config == nil {
		return syntaxFinding(finding.Where{File: s.Name, InImage: true}, s.NeedConfig())
	}
	if s.Image != nil && s.Image.Damage() != nil {
		return nil, fmt.Errorf("%s: %w; `fwkit verify` lists its problems", s.Name, s.Image.Damage())
	}
	return Check(s), nil
}

// syntaxFinding passes on any error that is not one of syntax.
func syntaxFinding(where finding.Where, err error) (Findings, error) {
	syntax, isSyntax := errors.AsType[*inicfg.SyntaxError](err)
	if !isSyntax {
		return nil, err
	}
	where.Line = syntax.Line
	where.Category = inicfg.Other
	return Findings{{Check: Syntax, Severity: finding.Error, Where: where, Message: syntax.Reason}}, nil
}

// Check returns the mistakes in a source's text, by line.
func Check(s *firmware.Firmware) Findings {
	// A mistake in a text-only key is one all the same, as the key may be compiled later.
	l := &linter{Firmware: s.AsWritten()}
	l.ports = l.PortCount()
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
	l.deviceIDs()
	l.psid()
	l.firmwareTraps()
	slices.SortStableFunc(l.found, func(a, b finding.Finding) int { return cmp.Compare(a.Where.Line, b.Where.Line) })
	return l.found
}

type linter struct {
	*firmware.Firmware
	ports   int
	unknown int
	found   Findings
}

func (l *linter) fail(rule finding.Check, at inicfg.Setting, format string, values ...any) {
	l.report(finding.Error, rule, at, fmt.Sprintf(format, values...))
}

func (l *linter) warn(rule finding.Check, at inicfg.Setting, format string, values ...any) {
	l.report(finding.Warning, rule, at, fmt.Sprintf(format, values...))
}

func (l *linter) report(severity finding.Severity, rule finding.Check, at inicfg.Setting, message string) {
	where := finding.Where{
		File: l.Name, Line: at.Line, InImage: l.Image != nil,
		Section: at.Section, Key: at.Key, Category: inicfg.Describe(at.Section, at.Key).Category,
	}
	l.found = append(l.found, finding.Finding{Check: rule, Severity: severity, Where: where, Message: message})
}
