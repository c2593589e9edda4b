package lint

import (
	"strconv"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/inspect"
	"fwkit/profiles"
)

// This file has the rules that look at one key.

// maxUnknown is the keys of a whole board. Each costs a search of all known ones.
const maxUnknown = 300

func (l *linter) duplicates() {
	for _, again := range l.Config.Repeats() {
		first, _ := l.Config.LookupIn(again.Section, again.Key)
		if inicfg.Equal(again.Key, first.Value, again.Value) {
			l.report(inspect.Warning, DuplicateKey, again, "%s is on line %d already; delete one of the two", again.Key, first.Line)
		} else {
			l.report(inspect.Error, DuplicateKey, again, "%s is %.40s here and %.40s on line %d; delete one of the two", again.Key, again.Value, first.Value, first.Line)
		}
	}
}

func (l *linter) nearMiss(s inicfg.Setting) {
	if l.unknown++; l.unknown == maxUnknown+1 {
		l.report(inspect.Warning, NearMiss, s, "more than %d keys are unknown, and the rest are not checked for typos; is this a card's INI?", maxUnknown)
	}
	if l.unknown > maxUnknown {
		return
	}
	if known, near := inicfg.Suggest(s.Key); near {
		l.report(inspect.Warning, NearMiss, s, "%s is no key that fwkit knows; did you mean %s?", s.Key, known)
		l.found[len(l.found)-1].Category = inicfg.Describe(s.Section, known).Category
	}
}

func (l *linter) section(s inicfg.Setting, info inicfg.KeyInfo) {
	if s.Section != info.Section {
		l.report(inspect.Error, WrongSection, s, "%s belongs in [%s], not in [%s]", s.Key, info.Section, s.Section)
	}
}

func (l *linter) value(s inicfg.Setting, info inicfg.KeyInfo) {
	n, isNumber := s.Value.Number()
	switch err := profiles.CheckValue(s.Key, s.Value); {
	case err != nil && (isNumber || info.Type == inicfg.Text) && info.Type != inicfg.Boolean:
		l.report(inspect.Error, TooWide, s, "%v", err)
	case err != nil:
		l.report(inspect.Error, WrongType, s, "%v", err)
	case info.Bits > 1 && (s.Value == "true" || s.Value == "false"):
		l.report(inspect.Error, WrongType, s, "%s takes a number of %d bits, not %s", s.Key, info.Bits, s.Value)
	case s.Key == "num_of_ports" && (!isNumber || n > 2) && !inicfg.Equal(s.Key, s.Value, "One_Port") && !inicfg.Equal(s.Key, s.Value, "Two_Ports"):
		l.report(inspect.Error, WrongType, s, "num_of_ports is One_Port or Two_Ports, not %.40s", s.Value)
	}
}

// port leaves wiring and SerDes keys alone: a board's ports may differ in those.
func (l *linter) port(s inicfg.Setting, info inicfg.KeyInfo) {
	if info.Port > l.ports && l.ports > 0 && inicfg.IsInfiniBandKey(s.Key) && s.Value.IsTrue() {
		l.report(inspect.Error, NoSuchPort, s, "%s is for the second port, and the board has one", s.Key)
	}
	if l.ports != 2 || info.Port == 0 || (info.Category != inicfg.Protocol && !strings.HasPrefix(s.Key, "module_power_level")) {
		return
	}
	sibling, stated := l.Config.Lookup(info.Sibling)
	other, known := l.valueOf(info.Sibling)
	switch {
	case known && inicfg.Equal(s.Key, s.Value, other), stated && sibling.Line > s.Line:
	case stated:
		l.report(inspect.Warning, OnePortOnly, s, "%s is %.40s, and %s is %.40s on line %d; was only one port patched?", s.Key, s.Value, sibling.Key, other, sibling.Line)
	default:
		l.report(inspect.Warning, OnePortOnly, s, "%s is set and %s is not; was only one port patched?", s.Key, info.Sibling)
	}
}

func (l *linter) ability(s inicfg.Setting) {
	mode, isEnable := strings.CutSuffix(s.Key, "_enable")
	if !isEnable || !strings.Contains(mode, "_802_3ap_") || !s.Value.IsTrue() {
		return
	}
	switch ability, known := l.valueOf(mode + "_ability"); {
	case !known:
		l.report(inspect.Warning, EnableWithoutAbility, s, "%s is on, and %s_ability is left at the vendor's default; set both", s.Key, mode)
	case !ability.IsTrue():
		l.report(inspect.Error, EnableWithoutAbility, s, "%s is on, and %s_ability is off; set both", s.Key, mode)
	}
}

// valueOf falls back on an image's compiled value, which shows the default.
func (l *linter) valueOf(key string) (inicfg.Value, bool) {
	if s, stated := l.Config.Lookup(key); stated {
		return s.Value, true
	}
	reading, located := l.View.Read(key)
	return inicfg.Value(strconv.FormatUint(uint64(reading.Value), 10)), located
}
