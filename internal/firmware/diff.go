package firmware

import (
	"cmp"
	"maps"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
)

// Change says how a setting differs between two firmwares.
type Change string

// The changes.
const (
	// Changed means that the cards run on other values.
	Changed Change = "changed"
	// OneSided means that only one text states the key, and that the other side's value is not known for sure.
	OneSided Change = "one-sided"
	// Doubtful means that the texts agree, and that bits differ at a place which may not be the key's.
	Doubtful Change = "doubtful"
	// CopiedPolarity gives InfiniBand the board's own Ethernet lane polarity. That changes no wiring.
	CopiedPolarity Change = "copied-polarity"
	// LostPolarity takes such a copy away again, which matters only to a port that runs InfiniBand.
	LostPolarity Change = "lost-polarity"
	// TextOnly means that the texts differ, and the cards do not.
	TextOnly Change = "text-only"
)

// Difference is a setting that differs.
type Difference struct {
	Key      string
	Old, New Setting
	Change   Change
	Category inicfg.Category
	// InText says that the texts from which the settings were compiled differ in the key.
	InText bool
	// Place is where the bits differ. It is nil if they are not known to.
	Place *fieldmap.Field
}

// AsChange returns the difference in the form of a change of the text. A value that is not known counts as left out.
func (d Difference) AsChange() inicfg.Change {
	change := inicfg.Change{
		Section: inicfg.Describe("", d.Key).Section, Key: d.Key, Kind: inicfg.Changed, Category: d.Category,
		Old: cmp.Or(d.Old.Spelling(), d.Old.Recorded), New: cmp.Or(d.New.Spelling(), d.New.Recorded),
	}
	if change.Old == "" {
		change.Kind = inicfg.Added
	} else if change.New == "" {
		change.Kind = inicfg.Removed
	}
	return change
}

// Diff lists the settings that differ from a to b, by key. Compiled bits decide wherever their place is
// known, and the texts decide the rest.
func Diff(a, b *Firmware) []Difference {
	sameLabel := SameLabel(a, b)
	p := pair{
		a: a, b: b,
		places:   changedPlaces(a, b, sameLabel || SameCode(a, b)),
		recorded: textChanges(a.record, b.record),
		// A vendor builds one image for each board and release, so a second one has been edited.
		fromVendor: !sameLabel && b.MayBeVendors(),
	}
	var differences []Difference
	for _, key := range p.candidates() {
		if d := p.compare(key); d.Change != "" {
			differences = append(differences, d)
		}
	}
	return differences
}

// pair is two firmwares, with what differs in each of their layers.
type pair struct {
	a, b     *Firmware
	places   map[string]changedPlace
	recorded map[string]inicfg.Change
	// fromVendor says that b may be a vendor's own file, which outranks a place that is only probable.
	fromVendor bool
}

// textChanges is empty unless both sides have a text.
func textChanges(a, b *inicfg.Document) map[string]inicfg.Change {
	changes := map[string]inicfg.Change{}
	if a == nil || b == nil {
		return changes
	}
	// A key can change in two sections. The more dangerous change comes first, and must not be hidden.
	for _, change := range slices.Backward(inicfg.Diff(a, b)) {
		changes[change.Key] = change
	}
	return changes
}

// candidates lists the keys that may differ.
func (p pair) candidates() []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(p.places)), maps.Keys(p.recorded))
	for _, f := range []*Firmware{p.a, p.b} {
		keys = slices.Concat(keys, f.TextOnlyKeys(), f.RepeatedKeys())
		for _, drift := range append(f.View.Drift(), f.View.Doubts()...) {
			keys = append(keys, drift.Key)
		}
		if p.a.Config == nil || p.b.Config == nil {
			keys = append(keys, f.Keys()...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// compare returns no Change for a setting that is the same.
func (p pair) compare(key string) Difference {
	d := Difference{Key: key, Old: p.a.Setting(key), New: p.b.Setting(key)}
	recorded, inText := p.recorded[key]
	d.InText = inText || (d.Old.Stated && d.New.Stated && !inicfg.Equal(key, d.Old.Recorded, d.New.Recorded))
	d.Category = cmp.Or(recorded.Category, inicfg.Describe("", key).Category)
	place, bitsDiffer := p.places[key]
	if place.inBoth {
		d.Place = new(place.Field)
		d.Old, d.New = place.read(p.a, d.Old), place.read(p.b, d.New)
	}
	d.Change = p.classify(d, bitsDiffer)
	if _, isPolarity := EthernetTwin(key); isPolarity && d.Change != "" {
		d.Change = p.classifyPolarity(d)
	}
	return d
}

func (p pair) classify(d Difference, bitsDiffer bool) Change {
	bothClaim := (d.Old.Known() || d.Old.Stated) && (d.New.Known() || d.New.Stated)
	valuesDiffer := d.Place != nil || (bothClaim && !sameClaim(d.Old, d.New))
	isProbable := d.Old.Evidence == fieldmap.Probable || d.New.Evidence == fieldmap.Probable
	isContradicted := d.Old.Contradicted || d.New.Contradicted
	textConfirms := d.InText && (d.Place != nil || (d.Old.Stated && d.New.Stated))
	isRepeated := p.a.repeated[d.Key] != nil || p.b.repeated[d.Key] != nil
	switch {
	case d.InText && isRepeated && p.runAlike():
		return TextOnly
	case valuesDiffer && (textConfirms || !isProbable || !p.fromVendor):
		return Changed
	case d.InText && (valuesDiffer || !bothClaim):
		return OneSided
	case valuesDiffer || bitsDiffer || (isContradicted && !BothAreImages(p.a, p.b)):
		return Doubtful
	case d.InText || p.textsReadDifferently(d.Key):
		return TextOnly
	}
	return ""
}

// runAlike reports two images whose cards cannot differ, whatever the texts claim.
func (p pair) runAlike() bool {
	return SameTables(p.a, p.b) && SameCode(p.a, p.b) && SameHeader(p.a, p.b)
}

func sameClaim(a, b Setting) bool {
	return a.Is(b.claim()) || b.Is(a.claim()) || a.Equals(b) || inicfg.Equal(a.Key, a.claim(), b.claim())
}

func (p pair) textsReadDifferently(key string) bool {
	return p.a.Config != nil && p.b.Config != nil && !inicfg.Equal(key, p.a.Config.Value(key), p.b.Config.Value(key))
}

// classifyPolarity knows that only VPI boards state an InfiniBand lane polarity.
func (p pair) classifyPolarity(d Difference) Change {
	a, b := p.a, p.b
	if d.Change == TextOnly {
		a, b = a.AsWritten(), b.AsWritten()
	}
	twin, _ := EthernetTwin(d.Key)
	// The place of a difference may be one that b itself does not trust.
	isReadAlike := d.Place == nil || d.New.Equals(p.b.Setting(d.Key))
	switch {
	case !a.ChoosesPolarity(d.Key) && b.followsEthernet(d.Key) && a.Setting(twin).Known() && isReadAlike:
		return CopiedPolarity
	case a.followsEthernet(d.Key) && !b.ChoosesPolarity(d.Key) && !d.New.IsOn() && d.Change != TextOnly:
		return LostPolarity
	}
	return d.Change
}
