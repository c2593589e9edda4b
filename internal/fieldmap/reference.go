package fieldmap

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

// Learning by value tries every key at every bit, so both are bounded, at about
// ten times a real image's.
const (
	maxLearntKeys  = 4000
	maxLearntWords = 10_000
)

// Reference is what learning needs of an untouched vendor image. It is small.
type Reference struct {
	psid        string
	chip        fwimage.Chip
	version     fwimage.Version
	build       string
	fingerprint string
	tables      []fwimage.Table
	text        *inicfg.Document
	header      [4]uint32
	// flash holds what [FW] and nv_* keys may set outside the tables.
	flash [4]int
	// disputed lists the keys whose traced place the image contradicts.
	disputed []string
}

// NewReference takes an image to learn from. Its error says why an image is unfit:
// it is damaged, doctored, or was changed by fwkit.
func NewReference(image *fwimage.Image, extra ...*Map) (*Reference, error) {
	reference, err := Open(image, extra...).Reference()
	if err != nil {
		return nil, err
	}
	return reference, nil
}

// Reference is NewReference for an image that is open already.
//
// If the image's only fault is that it contradicts traced places, the reference is
// returned with the *DoctoredError: other images may show that those places are wrong.
// Learn from it only if Vouch returns it.
func (l Layers) Reference() (*Reference, error) {
	if err := l.checkLearnable(); err != nil {
		return nil, err
	}
	info := l.Image.Info()
	reference := &Reference{
		psid: cmp.Or(info.PSID, "no-PSID"), chip: info.Chip(), version: info.Version,
		build: l.View.origin.build(), fingerprint: l.View.origin.fingerprint,
		tables: l.View.tables, text: l.Config, header: l.Image.HeaderWords(),
		flash: [4]int{l.Image.ChunkSize(), info.ConfigSectors, info.ConfigPad, info.ConfigSectorSize},
	}
	signs := l.Doctored()
	if len(signs) == 0 {
		return reference, nil
	}
	firm := func(d Drift) bool { return d.Evidence != Traced && !d.Evidence.doubtful() }
	if len(signs) > 1 || signs[0].Kind != Drifted || slices.ContainsFunc(l.ProvenDrift(), firm) {
		return nil, &DoctoredError{signs}
	}
	for _, drift := range l.ProvenDrift() {
		if drift.Evidence == Traced {
			reference.disputed = append(reference.disputed, drift.Key)
		}
	}
	return reference, &DoctoredError{signs}
}

func (l Layers) checkLearnable() error {
	if l.Image == nil {
		return errors.New("it is not a firmware image")
	}
	if err := l.Image.Damage(); err != nil {
		return err
	}
	keys := len(l.Config.Settings())
	words := len(slices.Concat(l.View.tables...))
	switch {
	case l.Text == nil:
		return errors.New("it has no INI text")
	case l.ConfigErr != nil:
		return fmt.Errorf("its INI text: %w", l.ConfigErr)
	case len(l.View.repeated) > 0:
		return errors.New("its INI text states a key twice, with two values")
	case l.Edited():
		return errors.New("fwkit has changed its settings, so it does not show what the vendor's compiler does")
	case slices.Contains(slices.Collect(maps.Values(l.View.index)), repeatedWord):
		return errors.New("an address appears twice in one of its tables")
	case keys > maxLearntKeys || words > maxLearntWords:
		return fmt.Errorf("it has %d keys and %d compiled words, and the limits are %d and %d",
			keys, words, maxLearntKeys, maxLearntWords)
	}
	return nil
}

// Vouch returns those of the disputed references whose contradictions the whole set
// explains: it shows another place for each such key, which no other key could own.
// All references must be of one build.
func Vouch(sound, disputed []*Reference, known ...*Map) []*Reference {
	if len(disputed) == 0 {
		return nil
	}
	learnt, err := Learn(slices.Concat(sound, disputed), known...)
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(disputed), func(r *Reference) bool {
		return slices.ContainsFunc(r.disputed, func(key string) bool { return !learnt.showsOtherPlace(key) })
	})
}

func (m *Map) showsOtherPlace(key string) bool {
	if m.byKey[key] != nil {
		return true
	}
	if m.columns[key] == nil {
		return false
	}
	hasOwnPlace := func(key string) bool { return !slices.Contains(m.overruled, key) }
	return slices.ContainsFunc(m.columns[key].groups, func(g *group) bool {
		return !slices.ContainsFunc(g.keys, hasOwnPlace)
	})
}

// Build returns the BuildOf the reference's image.
func (r *Reference) Build() string { return r.build }

// Repeats reports whether two references would teach the same.
func (r *Reference) Repeats(other *Reference) bool {
	return r.build == other.build && slices.EqualFunc(r.tables, other.tables, slices.Equal) &&
		bytes.Equal(r.text.Bytes(), other.text.Bytes())
}

// view binds maps to the reference. Its size word is known to be right.
func (r *Reference) view(known []*Map) *View {
	v := newView(r.tables, r.text)
	v.origin = origin{chip: r.chip, fingerprint: r.fingerprint, build: r.Build}
	v.bind(known, func() bool { return false })
	return v
}
