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

// Reference is what learning needs of an untouched vendor image. It is small.
type Reference struct {
	psid    string
	chip    fwimage.Chip
	version fwimage.Version
	build   string
	tables  []fwimage.Table
	text    *inicfg.Document
	header  [4]uint32
	// flash holds what [FW] and nv_* keys may set outside the tables.
	flash [4]int
}

// NewReference takes an image to learn from. Its error says why an image is unfit:
// it is damaged, or shows that its text was edited after it was compiled.
func NewReference(image *fwimage.Image, extra ...*Map) (*Reference, error) {
	if err := image.Damage(); err != nil {
		return nil, err
	}
	raw, _ := image.INI()
	if raw == nil {
		return nil, errors.New("it has no INI text")
	}
	text, err := inicfg.Parse(raw)
	if err != nil {
		return nil, fmt.Errorf("its INI text: %w", err)
	}
	if len(text.Marks()) > 0 {
		return nil, errors.New("it is doctored: it has text-only keys")
	}
	if image.Has(fwimage.StaleSize) {
		return nil, errors.New("it is doctored: its size word is stale, as after an edit of the text alone")
	}
	view := Bind(image, text, extra...)
	if drift := view.Drift(); len(drift) > 0 {
		return nil, fmt.Errorf("it is doctored: it has drift, as %s", drift[0])
	}
	if slices.Contains(slices.Collect(maps.Values(view.index)), -1) {
		return nil, errors.New("an address stands twice in one of its tables")
	}
	if keys, words := len(text.Settings()), len(slices.Concat(view.tables...)); keys > maxLearntKeys || words > maxLearntWords {
		return nil, fmt.Errorf("it has %d keys and %d compiled words, and the limits are %d and %d", keys, words, maxLearntKeys, maxLearntWords)
	}
	info := image.Info()
	return &Reference{
		psid: cmp.Or(info.PSID, "no-PSID"), chip: info.Chip(), version: info.Version, build: BuildOf(image),
		tables: view.tables, text: text, header: image.HeaderWords(),
		flash: [4]int{image.ChunkSize(), info.ConfigSectors, info.ConfigPad, info.ConfigSectorSize},
	}, nil
}

// Learning by value tries every key at every bit, so both are bounded, at about
// ten times a real image's.
const (
	maxLearntKeys  = 4000
	maxLearntWords = 10_000
)

// Build returns the BuildOf the reference's image.
func (r *Reference) Build() string { return r.build }

// Repeats reports whether two references would teach the same.
func (r *Reference) Repeats(other *Reference) bool {
	return r.build == other.build && slices.EqualFunc(r.tables, other.tables, slices.Equal) &&
		bytes.Equal(r.text.Bytes(), other.text.Bytes())
}
