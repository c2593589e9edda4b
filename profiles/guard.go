package profiles

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
)

// GuardError reports clock, flash or wiring keys that would change and are not allowed to.
type GuardError struct {
	Categories []inicfg.Category
	Keys       []string
	// Along says that some of them come along from a reference, unasked.
	Along bool
}

func (e *GuardError) Error() string {
	risks := make([]string, len(e.Categories))
	for i, category := range e.Categories {
		risks[i] = fmt.Sprintf("with a wrong %s key %s", category, category.Risk())
	}
	cause := ""
	if e.Along {
		cause = ", which the references do not tell apart from the keys that you asked for"
	}
	return fmt.Sprintf("this would change %s%s; %s", strings.Join(e.Keys, ", "), cause, strings.Join(risks, "; "))
}

func (j *job) checkAllowed(keys []KeyResult, after *firmware.Firmware) error {
	var refused GuardError
	for _, key := range keys {
		category := inicfg.Describe(key.Section, key.Key).Category
		allowed := !category.Guarded() || slices.Contains(j.request.Allow, category) || j.isUnguarded(key, after)
		if key.Effect == Unchanged || allowed {
			continue
		}
		refused.Keys = append(refused.Keys, key.Key)
		refused.Along = refused.Along || key.Along
		refused.Categories = union(refused.Categories, []inicfg.Category{category})
	}
	if refused.Keys == nil {
		return nil
	}
	return &refused
}

// isUnguarded reports a key that comes from Request.Wiring, or a new InfiniBand polarity
// that copies the board's own Ethernet one.
func (j *job) isUnguarded(key KeyResult, after *firmware.Firmware) bool {
	if twin, isPolarity := firmware.EthernetTwin(key.Key); isPolarity && !j.input.ChoosesPolarity(key.Key) &&
		after.Setting(twin).Is(key.New) {
		return true
	}
	edit, listed := j.unguarded[key.Key]
	return listed && inicfg.Equal(key.Key, edit.Value, key.New)
}

// checkTraps refuses a result that suits no circuit board, whatever is allowed, and warns of the other
// traps that the changes lead into. One that the input was in already is left to lint.
func (j *job) checkTraps(after *firmware.Firmware) error {
	if after.Image == nil {
		return nil
	}
	traps := newTraps(j.input, after)
	for _, trap := range traps {
		j.warn("%s", trap)
	}
	// A key that stays text-only for now must not be compiled later.
	if len(after.TextOnlyKeys()) > 0 {
		traps = append(traps, newTraps(j.input.AsWritten(), after.AsWritten())...)
	}
	if at := slices.IndexFunc(traps, offer.Trap.SuitsNoBoard); at >= 0 {
		return errors.New(traps[at].String())
	}
	return nil
}

func newTraps(before, after *firmware.Firmware) []offer.Trap {
	traps := offer.Traps(after, offer.ByRules(after))
	if len(traps) == 0 {
		return nil
	}
	return offer.NewTraps(offer.Traps(before, offer.ByRules(before)), traps)
}

// checkPinGoesWithWords refuses new GPIO words if the voltage pin that was asked for with
// them could not be compiled.
func (j *job) checkPinGoesWithWords(units []unit) error {
	_, asked := finalEdits(units)[offer.VoltagePinKey]
	compiled := slices.ContainsFunc(j.compiled, func(e inicfg.Edit) bool { return e.Key == offer.VoltagePinKey })
	changes := func(key string) bool {
		before, _ := j.input.View.Read(key)
		after, _ := j.view.Read(key)
		return before != after
	}
	if !asked || compiled || !slices.ContainsFunc(offer.GPIOKeys(), changes) {
		return nil
	}
	return fmt.Errorf("the GPIO words would change while %s stays as it is, so the core may run too fast for its "+
		"voltage; the pin changes only where its place is known, and only if you set all of %s too",
		offer.VoltagePinKey, strings.Join(offer.GPIOKeys(), ", "))
}

// checkBase refuses an image that is not the stock image which a patch was made for.
func (j *job) checkBase(patch Patch) error {
	if patch.Base == "" {
		return nil
	}
	board, _ := LookupBoard(patch.Base)
	name := board.Config.Value("Name")
	if psid := j.input.PSID(); psid != board.PSID {
		return fmt.Errorf("%s is only for the stock image of %s (PSID %s), and this one has the PSID %.20q; "+
			"start from stock:%s", patch.Name, name, board.PSID, psid, board.PSID)
	}
	var differing []string
	for _, s := range board.Config.Settings() {
		ownKey := slices.ContainsFunc(patch.Settings, func(own inicfg.Setting) bool { return own.Key == s.Key })
		if ownKey || (inicfg.Describe(s.Section, s.Key).Category != inicfg.Wiring && s.Key != offer.VoltagePinKey) {
			continue
		}
		if !j.input.Setting(s.Key).Is(s.Value) {
			differing = append(differing, s.Key)
		}
	}
	if differing != nil {
		return fmt.Errorf("%s is only for the stock image of %s, and this one differs from it in %s; start from stock:%s",
			patch.Name, name, prose.Some(differing, 3), board.PSID)
	}
	return nil
}
