// Package profiles holds the built-in vendor boards and curated patches, and
// applies a patch to both layers of an image: its INI text and the compiled
// settings that the card runs on.
//
// LookupPatch and LookupBoard find the built-in data, and Apply carries out a
// Request and reports for each key whether the card will act on it.
package profiles

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

// Request is a set of changes. Where two touch one key, the later field wins.
type Request struct {
	// Text is an edited copy of the INI text; its differences by key are made.
	Text    *inicfg.Document
	Patches []Patch
	// Edits may leave Section empty for a key that fwkit or the text knows.
	Edits []inicfg.Edit
	// Allow lists the guarded categories whose keys may change.
	Allow []inicfg.Category
	// Maps are used beside the built-in ones.
	Maps []*fieldmap.Map
}

// Effect says what became of a key.
type Effect string

// The effects.
const (
	Compiled  Effect = "compiled"  // the compiled settings have it
	Unchanged Effect = "unchanged" // the input had it already
	TextOnly  Effect = "text-only" // the card will not act on it
)

// KeyResult is one key of a Result. Old and New are empty where the text does
// not state the key.
type KeyResult struct {
	Section string       `json:"section"`
	Key     string       `json:"key"`
	Effect  Effect       `json:"effect"`
	Old     inicfg.Value `json:"old"`
	New     inicfg.Value `json:"new"`
	// Reason says why a key is text-only.
	Reason string `json:"reason,omitempty"`
}

// Result is a patched image or text.
type Result struct {
	Image    *fwimage.Image   `json:"-"` // nil from ApplyToText
	Config   *inicfg.Document `json:"-"`
	Keys     []KeyResult      `json:"keys"`
	Warnings []string         `json:"warnings"`
}

// Count returns the number of keys with an effect.
func (r *Result) Count(effect Effect) int {
	n := 0
	for _, key := range r.Keys {
		if key.Effect == effect {
			n++
		}
	}
	return n
}

// Apply makes the requested changes in both layers of a sound image. A key that
// cannot be compiled goes into the text with a text-only mark, and so do the
// other keys of its patch.
func Apply(image *fwimage.Image, request Request) (*Result, error) {
	if err := image.Damage(); err != nil {
		return nil, err
	}
	if chip := image.Info().Chip(); !chip.Supported() {
		return nil, fmt.Errorf("the image is for %s, and only ConnectX-3 and ConnectX-3 Pro images are patched", chip)
	}
	text, err := image.INI()
	if err != nil {
		return nil, err
	}
	hasText := text != nil
	if !hasText {
		text = []byte("[ADAPTER]\n")
	}
	config, err := inicfg.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("its INI text: %w", err)
	}
	job := &job{request: request, config: config, view: fieldmap.Bind(image, config, request.Maps...)}
	job.warnOfDoctoring(image)
	result, err := job.run()
	if err != nil {
		return nil, err
	}
	if result.Image, err = image.WithTables(job.view.Tables()); err != nil {
		return nil, err
	}
	if hasText {
		result.Image, err = result.Image.WithINI(result.Config.Bytes())
		return result, err
	}
	if slices.ContainsFunc(result.Keys, func(k KeyResult) bool { return k.Effect == TextOnly || k.New == "" }) {
		return nil, errors.New("the image has no INI text, so only keys with a known place can be set")
	}
	result.Config = nil
	return result, nil
}

// ApplyToText makes the requested changes in an INI text. Nothing is compiled,
// so every changed key is text-only.
func ApplyToText(config *inicfg.Document, request Request) (*Result, error) {
	return (&job{request: request, config: config}).run()
}

// job is one Apply under way. config stays the input's, while view advances.
type job struct {
	request  Request
	config   *inicfg.Document
	view     *fieldmap.View // nil for a bare text
	edits    []inicfg.Edit
	reasons  map[string]string
	warnings []string
}

func (j *job) run() (*Result, error) {
	units, err := j.units()
	if err != nil {
		return nil, err
	}
	before := j.view
	j.reasons = map[string]string{}
	for _, u := range units {
		if err := j.compile(u); err != nil {
			return nil, err
		}
	}
	config, err := j.config.Apply(j.edits)
	if err != nil {
		return nil, err
	}
	keys := j.keyResults(config, before)
	if err := checkAllowed(keys, j.request.Allow); err != nil {
		return nil, err
	}
	return &Result{Config: config, Keys: keys, Warnings: append([]string{}, j.warnings...)}, nil
}

func (j *job) compile(u unit) error {
	if j.view == nil {
		j.leaveInText(u, nil, "an INI file has no compiled settings")
		return nil
	}
	compilation, err := j.view.Compile(u.wishes)
	if err != nil {
		return err
	}
	if compilation.View == nil {
		j.leaveInText(u, compilation.Obstacles, u.name+" is compiled whole or not at all")
		return nil
	}
	j.view = compilation.View
	j.edits = append(j.edits, compilation.Edits...)
	return nil
}

func (j *job) leaveInText(u unit, obstacles []fieldmap.Obstacle, otherwise string) {
	for _, wish := range u.wishes {
		if _, stated := j.config.Lookup(wish.Key); !stated && wish.DefaultWillDo {
			wish.Unset = true
		}
		wish.TextOnly = true
		j.edits = append(j.edits, wish.Edit)
		j.reasons[wish.Key] = otherwise
	}
	for _, obstacle := range obstacles {
		j.reasons[obstacle.Key] = obstacle.Reason
	}
}

// keyResults judges each edited key by the outcome, not by the plan.
func (j *job) keyResults(after *inicfg.Document, before *fieldmap.View) []KeyResult {
	keys := []KeyResult{}
	seen := map[string]bool{}
	for _, e := range j.edits {
		if seen[e.Section+"."+e.Key] {
			continue
		}
		seen[e.Section+"."+e.Key] = true
		old, wasSet := j.config.LookupIn(e.Section, e.Key)
		now, isSet := after.LookupIn(e.Section, e.Key)
		heldBefore, _ := before.Read(e.Key)
		heldNow, _ := j.view.Read(e.Key)
		key := KeyResult{Section: e.Section, Key: e.Key, Effect: Compiled, Old: old.Value, New: now.Value}
		switch {
		case after.TextOnly(e.Key) || (e.TextOnly && j.view.Drifts(e.Key)):
			key.Effect, key.Reason = TextOnly, j.reasons[e.Key]
		case wasSet == isSet && old.Value == now.Value && heldBefore == heldNow && !j.config.TextOnly(e.Key):
			key.Effect = Unchanged
		}
		keys = append(keys, key)
	}
	return keys
}

func (j *job) warnOfDoctoring(image *fwimage.Image) {
	if drift := j.view.Drift(); len(drift) > 0 {
		j.warn("the input's text and compiled settings disagree on %d of its keys, such as %s", len(drift), drift[0].Key)
	}
	if slices.ContainsFunc(image.Check(), func(p fwimage.Problem) bool { return p.Kind == fwimage.StaleSize }) {
		j.warn("the input's size word is stale, as a tool that edits only the text leaves it: the card may not " +
			"act on keys that are reported as unchanged. Start from the vendor's image if you can")
	}
}

func (j *job) warn(format string, values ...any) {
	j.warnings = append(j.warnings, fmt.Sprintf(format, values...))
}
