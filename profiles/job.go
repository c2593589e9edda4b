package profiles

import (
	"cmp"
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
)

// job is one Apply under way. input stays as it is, while view advances.
type job struct {
	request Request
	input   *firmware.Firmware
	view    *fieldmap.View
	wishes  []fieldmap.Wish
	// unguarded holds the wiring keys that come from Request.Wiring, and so need no Allow.
	unguarded   map[string]inicfg.Edit
	unknownKeys int

	compiled, along, textOnly []inicfg.Edit
	reasons                   map[string]string
	// ownObstacles are those of keys that are in their own way, and not only in a unit with such a key.
	ownObstacles                 []fieldmap.Obstacle
	obstacles                    []fieldmap.Obstacle
	assumptions, warnings, notes []string
}

func newJob(input *firmware.Firmware, request Request) *job {
	return &job{
		request: request, input: input, view: input.View,
		unguarded: map[string]inicfg.Edit{}, reasons: map[string]string{},
	}
}

func (j *job) run() (*Result, error) {
	j.warnOfDoctoring()
	units, err := j.units()
	if err != nil {
		return nil, err
	}
	j.wishes = wishesOf(units)
	if err := j.compileAll(units); err != nil {
		return nil, err
	}
	config, err := j.editText()
	if err != nil {
		return nil, err
	}
	keys := j.keyResults(config)
	if err := j.checkHasText(keys); err != nil {
		return nil, err
	}
	output, err := j.output(config)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(j.checkAllowed(keys, output), j.checkTraps(output), j.checkPinGoesWithWords(units)); err != nil {
		return nil, err
	}
	j.noteWhatWasDone(units, keys)
	j.noteProof(keys)
	result := &Result{Image: output.Image, Config: output.Config, Keys: keys, Unmet: []Unmet{}}
	if output.Image != nil { // A bare text makes no card, so it keeps and breaks no promise.
		result.Offer, result.Unmet = j.judgePromises(units, output, offer.Of)
	}
	result.Warnings = append([]string{}, j.warnings...)
	result.Obstacles = append([]Obstacle{}, j.obstacles...)
	result.Assumptions = append([]string{}, j.assumptions...)
	result.Notes = append([]string{}, j.notes...)
	return result, nil
}

// output puts the new text and the new compiled settings together.
func (j *job) output(config *inicfg.Document) (*firmware.Firmware, error) {
	if j.input.Image == nil {
		return firmware.OfText("", config), nil
	}
	if j.lacksText() {
		config = nil // It lists the edits alone, and would pass for a text that leaves the other keys out.
	}
	config, err := stamped(j.input.Layers, config, j.view)
	if err != nil {
		return nil, err
	}
	image, err := j.input.Image.WithSettings(j.view.Tables(), config.Bytes())
	if err != nil {
		return nil, err
	}
	return firmware.OfLayers("", fieldmap.Layers{Image: image, Text: config.Bytes(), Config: config, View: j.view}), nil
}

// lacksText reports an image without an INI text.
func (j *job) lacksText() bool { return j.input.Image != nil && j.input.Config == nil }

// checkHasText refuses text-only keys in an image that has no text to keep them in.
func (j *job) checkHasText(keys []KeyResult) error {
	if !j.lacksText() {
		return nil
	}
	at := slices.IndexFunc(keys, func(k KeyResult) bool { return k.Effect == TextOnly })
	if at < 0 {
		return nil
	}
	cause := append(j.ownObstacles, Obstacle{Key: keys[at].Key, Reason: keys[at].Reason})[0]
	return fmt.Errorf("the image has no INI text, so only keys with a known place can be set, "+
		"and %s cannot be compiled (%s); use an image with its text", cause.Key, cause.Reason)
}

func (j *job) editText() (*inicfg.Document, error) {
	compiled := slices.Concat(j.compiled, j.along)
	config, err := j.input.Config.Apply(slices.Concat(compiled, j.otherStatements(compiled)))
	if err != nil {
		return nil, err
	}
	// A key that one unit compiled is not text-only, even if another unit that has it is.
	done := map[string]bool{}
	for _, e := range compiled {
		done[e.Key] = true
		delete(j.reasons, e.Key)
	}
	// A mark can record only one earlier value, so a key that an image states twice stays as it is.
	if j.input.Image != nil {
		for _, key := range j.input.RepeatedKeys() {
			if j.reasons[key] != "" {
				j.reasons[key] = "the text states it twice and its place is unknown, so even the text was left as it is"
			}
			done[key] = true
		}
	}
	textOnly := slices.DeleteFunc(j.textOnly, func(e inicfg.Edit) bool { return done[e.Key] })
	if len(textOnly) == 0 {
		return config, nil
	}
	// Marks must record what was compiled just now, so they come second.
	return config.Apply(textOnly)
}

// otherStatements removes a compiled key from all other sections. It has one place, so they would be drift.
func (j *job) otherStatements(compiled []inicfg.Edit) []inicfg.Edit {
	sections := map[string]string{}
	for _, e := range compiled {
		sections[e.Key] = e.Section
	}
	var removals []inicfg.Edit
	for _, s := range j.input.Config.Settings() {
		if section := sections[s.Key]; section != "" && section != s.Section {
			removals = append(removals, inicfg.Edit{Section: s.Section, Key: s.Key, Unset: true})
		}
	}
	return removals
}

// keyResults judges each edited key by the outcome, not by the plan.
func (j *job) keyResults(after *inicfg.Document) []KeyResult {
	keys := []KeyResult{}
	seen := map[string]bool{}
	add := func(e inicfg.Edit, along bool) {
		if seen[e.Section+"."+e.Key] {
			return
		}
		seen[e.Section+"."+e.Key] = true
		key := j.judge(e, after)
		key.Along = along
		key.ConfirmedByCode = key.Effect == Compiled && j.view.ConfirmedByCode(key.Key)
		keys = append(keys, key)
	}
	for _, wish := range j.wishes {
		add(wish.Edit, false)
	}
	for _, e := range j.along {
		add(e, true)
	}
	return keys
}

func (j *job) judge(e inicfg.Edit, after *inicfg.Document) KeyResult {
	old, wasStated := j.input.Config.LookupIn(e.Section, e.Key)
	now, isStated := after.LookupIn(e.Section, e.Key)
	heldBefore, located := j.input.View.Read(e.Key)
	heldNow, _ := j.view.Read(e.Key)
	key := KeyResult{Section: e.Section, Key: e.Key, Effect: Compiled, Old: old.Value, New: now.Value}

	sameBits := heldBefore == heldNow && j.input.View.Holds(e.Key, e.Value) == j.view.Holds(e.Key, e.Value)
	reason := j.reasons[e.Key]
	isUnknown := j.input.Image != nil && j.input.Setting(e.Key).From == firmware.Unknown
	sameText := j.lacksText() || (wasStated == isStated && old.Value == now.Value && !j.input.Config.TextOnly(e.Key))
	switch {
	case after.TextOnly(e.Key), reason != "" && (j.lacksText() || isUnknown || j.view.Contradicts(e.Key)):
		key.Effect, key.Reason = TextOnly, reason
	case reason != "" && located && !e.Unset && !j.view.Holds(e.Key, e.Value):
		key.Effect, key.Reason = TextOnly, reason
	case sameText && sameBits && isUnknown:
		key.Effect, key.Reason = TextOnly, "the text says so already, but another tool may have edited that text alone"
	case sameText && sameBits:
		key.Effect = Unchanged
	case located && sameBits:
		key.Held = true
	}
	return key
}

func (j *job) noteProof(keys []KeyResult) {
	confirmed := slices.DeleteFunc(slices.Clone(keys), func(key KeyResult) bool { return !key.ConfirmedByCode })
	if len(confirmed) > 0 {
		j.note("This image's own code confirmed the places of %s: in a model, it acts on them as the build does "+
			"that fwkit's map was made for.", prose.Plural(len(confirmed), "key"))
	}
}

func (j *job) warnOfDoctoring() {
	for _, sign := range j.input.Doctored() {
		switch sign.Kind {
		case fieldmap.Drifted:
			j.warn("the input's text and compiled settings disagree on %d of its keys, such as %s", len(sign.Keys), sign.Keys[0])
		case fieldmap.StaleSize:
			j.warn("the input's size word is stale, as a tool that edits only the text leaves it. " +
				"Start from the vendor's image if you can")
		case fieldmap.TextOnlyKeys: // they stay marked, and are reported as such
		}
	}
}

func (j *job) warn(format string, values ...any) {
	j.warnings = union(j.warnings, []string{fmt.Sprintf(format, values...)})
}

func (j *job) note(format string, values ...any) {
	j.notes = union(j.notes, []string{fmt.Sprintf(format, values...)})
}
