package lint

import (
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/keys"
	"fwkit/internal/spelling"
)

// This file has the rules that look at one key.

// maxUnknown is the keys of a whole board. Each costs a search of all known ones.
const maxUnknown = 300

func (l *linter) duplicates() {
	for _, again := range l.Config.Repeats() {
		first, _ := l.Config.LookupIn(again.Section, again.Key)
		if inicfg.Equal(again.Key, first.Value, again.Value) {
			l.warn(DuplicateKey, again, "%s is on line %d already; delete one of the two", again.Key, first.Line)
			continue
		}
		l.fail(DuplicateKey, again, "%s is %.40s here and %.40s on line %d; delete one of the two",
			again.Key, again.Value, first.Value, first.Line)
	}
}

func (l *linter) nearMiss(s inicfg.Setting) {
	l.unknown++
	if l.unknown == maxUnknown+1 {
		l.warn(NearMiss, s, "more than %d keys are unknown, and the rest are not checked for typos; "+
			"check that this is a card's INI", maxUnknown)
	}
	if l.unknown > maxUnknown {
		return
	}
	if known, near := keys.Suggest(s.Key); near {
		l.warn(NearMiss, s, "fwkit does not know the key %s; did you mean %s?", s.Key, known)
		// The typo is as dangerous as the key that was meant.
		l.found[len(l.found)-1].Where.Category = inicfg.Describe(s.Section, known).Category
	}
}

func (l *linter) section(s inicfg.Setting, info inicfg.KeyInfo) {
	if s.Section != info.Section {
		l.fail(WrongSection, s, "%s belongs in [%s], not in [%s]; move it there", s.Key, info.Section, s.Section)
	}
}

func (l *linter) value(s inicfg.Setting, info inicfg.KeyInfo) {
	_, isNumber := s.Value.Number()
	err := keys.CheckValue(s.Key, s.Value)
	switch {
	case err != nil && (isNumber || info.Type == inicfg.Text) && info.Type != inicfg.Boolean:
		l.fail(TooWide, s, "%v", err)
	case err != nil:
		l.fail(WrongType, s, "%v", err)
	case info.Bits > 1 && (s.Value == "true" || s.Value == "false"):
		l.fail(WrongType, s, "%s takes a number of %d bits, not %s", s.Key, info.Bits, s.Value)
	case s.Key == "num_of_ports" && !isPortCount(s.Value):
		l.fail(WrongType, s, "num_of_ports is One_Port or Two_Ports, not %.40s", s.Value)
	}
}

func isPortCount(value inicfg.Value) bool {
	return slices.Contains([]inicfg.Value{"0", "1", "2", "ONE_PORT", "TWO_PORTS"}, spelling.Normal("num_of_ports", value))
}

// port leaves wiring and SerDes keys alone: a board's ports may differ in those.
func (l *linter) port(s inicfg.Setting, info inicfg.KeyInfo) {
	if info.Port > l.ports && l.ports > 0 && keys.IsInfiniBand(s.Key) && s.Value.IsTrue() {
		l.fail(NoSuchPort, s, "%s is for the second port, and the board has one; remove the key", s.Key)
	}
	usuallyAlike := info.Category == inicfg.Protocol || strings.HasPrefix(s.Key, "module_power_level")
	if l.ports != 2 || info.Port == 0 || !usuallyAlike {
		return
	}
	sibling, stated := l.Config.Lookup(info.Sibling)
	other := l.Setting(info.Sibling)
	switch {
	case other.Is(s.Value), stated && inicfg.Equal(s.Key, s.Value, sibling.Value):
	case stated && sibling.Line > s.Line: // the later of the two reports it
	case stated:
		l.warn(OnePortOnly, s, "%s is %.40s, and %s is %.40s on line %d; was only one port patched?",
			s.Key, s.Value, sibling.Key, sibling.Value, sibling.Line)
	default:
		l.warn(OnePortOnly, s, "%s is set and %s is not; was only one port patched?", s.Key, info.Sibling)
	}
}

func (l *linter) ability(s inicfg.Setting) {
	mode, isEnable := strings.CutSuffix(s.Key, "_enable")
	if !isEnable || !strings.Contains(mode, "_802_3ap_") || !s.Value.IsTrue() {
		return
	}
	ability := l.Setting(mode + "_ability")
	switch {
	case !ability.Known():
		l.warn(EnableWithoutAbility, s, "%s is on, and %s_ability is left at the vendor's default; set both", s.Key, mode)
	case !ability.IsOn():
		l.fail(EnableWithoutAbility, s, "%s is on, and %s_ability is off; set both", s.Key, mode)
	}
}
