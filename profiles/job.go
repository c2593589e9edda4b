package profiles

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/profiles/fieldmap"
)

// job is one Apply under way. input stays as it is, while view advances.
type job struct {
	request Request
	input   fieldmap.Layers // Image and View are nil for a bare text
	before  offer.Card
	view    *fieldmap.View
	wishes  []fieldmap.Wish
	// unguarded holds the wiring keys that come from Request.Wiring, and so need no Allow.
	unguarded   map[string]inicfg.Edit
	unknownKeys int

	compiled, along, textOnly    []inicfg.Edit
	reasons                      map[string]string
	obstacles                    []fieldmap.Obstacle
	assumptions, warnings, notes []string
}

func newJob(input fieldmap.Layers, request Request) *job {
	return &job{
		request: request, input: input, view: input.View, before: offer.Of(input.Config, input.View),
		unguarded: map[string]inicfg.Edit{}, reasons: map[string]string{},
	}
}

func (j *job) run() (*Result, error) {
	units, err := j.units()
	if err != nil {
		return nil, err
	}
	for _, u := range units {
		j.wishes = append(j.wishes, u.wishes...)
	}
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
	if err := j.checkAllowed(keys, config); err != nil {
		return nil, err
	}
	newText := config
	if j.lacksText() {
		newText = nil // it lists the edits alone, and would pass for a text that leaves the other keys out
	}
	if err := j.checkBoardRules(newText); err != nil {
		return nil, err
	}
	if err := j.checkPinGoesWithWords(units); err != nil {
		return nil, err
	}
	j.warnOfTraps(newText)
	j.noteWhatWasDone(units, keys)
	unmet := j.unmetPromises(units, newText)
	return &Result{
		Config:      config,
		Keys:        keys,
		Unmet:       unmet,
		Warnings:    append([]string{}, j.warnings...),
		Obstacles:   append([]fieldmap.Obstacle{}, j.obstacles...),
		Assumptions: append([]string{}, j.assumptions...),
		Notes:       append([]string{}, j.notes...),
	}, nil
}

// lacksText reports an image without an INI text.
func (j *job) lacksText() bool { return j.input.Image != nil && j.input.Config == nil }

// checkHasText refuses text-only keys in an image that has no text to keep them in.
func (j *job) checkHasText(keys []KeyResult) error {
	if !j.lacksText() {
		return nil
	}
	textOnly := slices.DeleteFunc(slices.Clone(keys), func(k KeyResult) bool { return k.Effect != TextOnly })
	if len(textOnly) == 0 {
		return nil
	}
	isCause := func(k KeyResult) bool { return !strings.HasSuffix(k.Reason, wholeOrNothing) }
	cause := textOnly[max(0, slices.IndexFunc(textOnly, isCause))]
	return fmt.Errorf("the image has no INI text, so only keys with a known place can be set, "+
		"and %s cannot be compiled (%s); use an image with its text", cause.Key, cause.Reason)
}

func (j *job) editText() (*inicfg.Document, error) {
	compiled := slices.Concat(j.compiled, j.along)
	config, err := j.input.Config.Apply(compiled)
	if err != nil {
		return nil, err
	}
	// A key that one unit compiled is not text-only, even if another unit that has it is.
	done := map[string]bool{}
	for _, e := range compiled {
		done[e.Key] = true
		delete(j.reasons, e.Key)
	}
	textOnly := slices.DeleteFunc(j.textOnly, func(e inicfg.Edit) bool { return done[e.Key] })
	if len(textOnly) == 0 {
		return config, nil
	}
	// Marks must record what was compiled just now, so they come second.
	return config.Apply(textOnly)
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

	reason := j.reasons[e.Key]
	noText := j.lacksText()
	sameText := noText || (wasStated == isStated && old.Value == now.Value && !j.input.Config.TextOnly(e.Key))
	switch {
	case after.TextOnly(e.Key), reason != "" && (noText || j.view.Contradicts(e.Key)):
		key.Effect, key.Reason = TextOnly, reason
	case reason != "" && located && !e.Unset && !j.view.Holds(e.Key, e.Value):
		key.Effect, key.Reason = TextOnly, reason
	case sameText && heldBefore == heldNow:
		key.Effect = Unchanged
	case located && heldBefore == heldNow:
		key.Held = true
	}
	return key
}

func (j *job) warnOfDoctoring() {
	for _, sign := range j.input.Doctored() {
		switch sign.Kind {
		case fieldmap.Drifted:
			j.warn("the input's text and compiled settings disagree on %d of its keys, such as %s", len(sign.Keys), sign.Keys[0])
		case fieldmap.StaleSize:
			j.warn("the input's size word is stale, as a tool that edits only the text leaves it: the card may not " +
				"act on keys that are reported as unchanged. Start from the vendor's image if you can")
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
