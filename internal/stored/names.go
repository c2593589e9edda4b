package stored

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Name is mstconfig's name for a setting.
type Name string

// The settings that fwkit changes. The last two need OfPort.
const (
	SRIOVOn  Name = "SRIOV_EN"
	VFs      Name = "NUM_OF_VFS"
	LogBAR   Name = "LOG_BAR_SIZE"
	LinkType Name = "LINK_TYPE"
	BootROM  Name = "BOOT_OPTION_ROM_EN"
)

// The settings that it only keeps.
const (
	PhyType      Name = "PHY_TYPE"
	timestamps   Name = "CQ_TIMESTAMP"
	bootVLANOn   Name = "BOOT_VLAN_EN"
	bootRetries  Name = "BOOT_RETRY_CNT"
	bootProtocol Name = "LEGACY_BOOT_PROTOCOL"
	bootVLAN     Name = "BOOT_VLAN"
)

// OfPort returns the name for one port, which counts from 1.
func (n Name) OfPort(port int) Name { return Name(fmt.Sprintf("%s_P%d", n, port)) }

// Family is the reverse of OfPort.
func (n Name) Family() Name {
	return Name(strings.TrimSuffix(strings.TrimSuffix(string(n), "_P1"), "_P2"))
}

// field is the place of a setting in the first data word of a record.
type field struct {
	name       Name
	bit, width int
	// words has mstconfig's word for each value from 0, as far as we have seen it.
	words []string
}

func (f field) mask() uint32 { return uint32(1<<f.width-1) << f.bit }

// layout describes the records of one slot.
type layout struct {
	slot
	size   int // in words
	fields []field
}

const portTypeKind = 0x12

var layouts = sync.OnceValue(func() []layout {
	onOff := []string{"False", "True"}
	all := []layout{
		{slot{kind: 0x11}, 1, []field{{SRIOVOn, 31, 1, onOff}, {VFs, 0, 16, nil}}},
		{slot{kind: 0x13}, 1, []field{{LogBAR, 0, 32, nil}}},
		{slot{kind: 0x14}, 8, []field{{timestamps, 31, 1, onOff}}},
	}
	ofPorts := []layout{
		{slot{kind: 0x10}, 2, []field{{"WOL_MAGIC_EN", 10, 1, onOff}}},
		{slot{kind: portTypeKind}, 1, []field{
			{LinkType, 0, 2, []string{"", "IB", "ETH", "VPI"}},
			{PhyType, 4, 2, nil}, {"XFI_MODE", 6, 2, []string{"_10G"}}, {"FORCE_MODE", 8, 1, onOff},
		}},
		{slot{kind: 0x2001}, 1, []field{{"IP_VER", 8, 2, []string{"IPv4"}}}},
		{slot{kind: 0x2021}, 1, []field{
			{BootROM, 31, 1, onOff}, {bootVLANOn, 30, 1, onOff}, {bootRetries, 24, 3, nil},
			{bootProtocol, 16, 8, []string{"None", "PXE"}}, {bootVLAN, 0, 12, nil},
		}},
		{slot{kind: 0x2022}, 1, []field{{"BOOT_PKEY", 0, 16, nil}}},
	}
	for port := 1; port <= MaxPorts; port++ {
		for _, l := range ofPorts {
			l.port = uint8(port)
			l.fields = slices.Clone(l.fields)
			for i := range l.fields {
				l.fields[i].name = l.fields[i].name.OfPort(port)
			}
			all = append(all, l)
		}
	}
	return all
})

// Slots yields the kind and the port of each record that has named settings.
func Slots() iter.Seq2[uint16, uint8] {
	return func(yield func(uint16, uint8) bool) {
		for _, l := range layouts() {
			if !yield(l.kind, l.port) {
				return
			}
		}
	}
}

// Spell writes a value as mstconfig prints it, such as "8" or "IB(1)".
func (n Name) Spell(value int) string {
	for _, l := range layouts() {
		for _, f := range l.fields {
			if f.name == n && value < len(f.words) && f.words[value] != "" {
				return fmt.Sprintf("%s(%d)", f.words[value], value)
			}
		}
	}
	return strconv.Itoa(value)
}

// Values are settings as the numbers that mstconfig takes. One that is missing is not known, or not stored.
type Values map[Name]int

// Names lists the settings in the order of the alphabet.
func (v Values) Names() []Name { return slices.Sorted(maps.Keys(v)) }

// Has reports a setting that has a value.
func (v Values) Has(name Name) bool {
	_, has := v[name]
	return has
}

// With returns a copy in which the changes are made.
func (v Values) With(changes Values) Values {
	changed := Values{}
	maps.Copy(changed, v)
	maps.Copy(changed, changes)
	return changed
}

// Beyond returns the values that others lacks, or has differently.
func (v Values) Beyond(others Values) Values {
	own := maps.Clone(v)
	maps.DeleteFunc(own, func(name Name, value int) bool { return others.Has(name) && others[name] == value })
	return own
}

func (r record) firstWord() uint32 {
	if len(r.data()) < wordSize {
		return 0
	}
	return be.Uint32(r.data())
}

// Values returns the stored settings that have names, also those that the firmware ignores.
func (r Records) Values() Values {
	values := Values{}
	for _, l := range layouts() {
		found := r.find(l.slot)
		if found == nil {
			continue
		}
		for _, f := range l.fields {
			values[f.name] = int(found.firstWord() & f.mask() >> f.bit)
		}
	}
	return values
}

// Unnamed counts the records of other kinds, such as the boot ROM keeps.
func (r Records) Unnamed() int {
	for _, l := range layouts() {
		r = r.without(l.slot)
	}
	return len(r.list)
}

// With returns the records with some settings changed, and every other bit as it was. A new record takes
// its other settings from defaults, or else has 0 for them.
func (r Records) With(changes, defaults Values) Records {
	for _, l := range layouts() {
		if !slices.ContainsFunc(l.fields, func(f field) bool { return changes.Has(f.name) }) {
			continue
		}
		changed := slices.Clone(r.find(l.slot))
		values := changes
		if changed == nil || len(changed.data()) == 0 {
			changed = newRecord(l.slot, l.size)
			values = defaults.With(changes)
		}
		word := changed.firstWord()
		for _, f := range l.fields {
			if values.Has(f.name) {
				word = word&^f.mask() | uint32(values[f.name])<<f.bit&f.mask()
			}
		}
		be.PutUint32(changed.data(), word)
		r = r.with(changed)
	}
	return r
}

// Without leaves out the records that hold any of these settings.
func (r Records) Without(names ...Name) Records {
	for _, l := range layouts() {
		if slices.ContainsFunc(l.fields, func(f field) bool { return slices.Contains(names, f.name) }) {
			r = r.without(l.slot)
		}
	}
	return r
}

// ChangesTo returns the least settings that With needs to arrive at the named settings of wanted.
func (r Records) ChangesTo(wanted Records, defaults Values) Values {
	values := wanted.Values()
	changes := values.Beyond(defaults.With(r.Values()))
	reached := r.With(changes, defaults).Values()
	for _, l := range layouts() {
		if first := l.fields[0].name; values.Has(first) && !reached.Has(first) {
			changes[first] = values[first] // The record is wanted, though it only repeats the defaults.
		}
	}
	return changes
}

// The firmware ignores a stored BAR size outside this range. A size is the log2 of its megabytes.
const (
	LeastLogBAR = 3
	MostLogBAR  = 9
)

// IsLogBAR reports a BAR size that the firmware takes.
func IsLogBAR(log int) bool { return LeastLogBAR <= log && log <= MostLogBAR }

// InForce returns what the stored settings make the firmware do.
func (r Records) InForce() Values {
	values := r.Values()
	if !values.Has(LinkType.OfPort(1)) {
		delete(values, LinkType.OfPort(2))
	}
	if !IsLogBAR(values[LogBAR]) {
		delete(values, LogBAR)
	}
	if values.Has(timestamps) {
		values[timestamps] = 0 // Any such record turns them off.
	}
	for port := 1; port <= MaxPorts; port++ {
		if name := LinkType.OfPort(port); values.Has(name) {
			values[name] = cmp.Or(values[name], Auto.Number())
		}
	}
	return values
}
