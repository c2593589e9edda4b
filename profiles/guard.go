package profiles

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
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

func (j *job) checkAllowed(keys []KeyResult, after *inicfg.Document) error {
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
func (j *job) isUnguarded(key KeyResult, after *inicfg.Document) bool {
	if !j.hasOwnPolarity(key.Key) && offer.FollowsEthernet(key.Key, after, j.view) {
		return true
	}
	edit, listed := j.unguarded[key.Key]
	return listed && inicfg.Equal(key.Key, edit.Value, key.New)
}

// checkBoardRules refuses a result that no circuit board can work with, whatever is
// allowed. A fault that the input had already is left to lint.
func (j *job) checkBoardRules(config *inicfg.Document) error {
	if j.view == nil {
		return nil
	}
	if err := j.checkVoltagePin(config); err != nil {
		return err
	}
	known := offer.SharedLanes(j.input.Config, j.input.View)
	for _, shared := range offer.SharedLanes(config, j.view) {
		if !slices.Contains(known, shared) {
			return fmt.Errorf("%s and %s would both use SerDes %d; change both, so that each SerDes carries one lane",
				shared.First, shared.Second, shared.SerDes)
		}
	}
	if offer.CageUnselected(config, j.view) && !offer.CageUnselected(j.input.Config, j.input.View) {
		j.warn("%s selects the second cage with pin %d, which %s does not make an output, so that cable cannot be read",
			offer.CagePinKey, offer.CagePin, offer.PinModeKey)
	}
	return nil
}

// checkVoltagePin judges what was compiled, and also what was asked for: a pin that
// stays text-only for now must not be compiled later.
func (j *job) checkVoltagePin(config *inicfg.Document) error {
	voltage := offer.Of(config, j.view).Voltage
	if config.TextOnly(offer.VoltagePinKey) && voltage.Output != offer.No {
		pin, isNumber := config.Value(offer.VoltagePinKey).Number()
		modes, known := config.Value(offer.PinModeKey).Number()
		if isNumber && known && (modes>>pin)&1 == 0 {
			voltage = offer.Voltage{Pin: int(pin), Output: offer.No}
		}
	}
	wasSo := j.before.Voltage.Output == offer.No && j.before.Voltage.Pin == voltage.Pin
	if voltage.Output != offer.No || wasSo {
		return nil
	}
	return fmt.Errorf("%s; take the five GPIO words and the pin together from one board", voltage.Problem())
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
	psid, _ := valueIn(j.input, "PSID")
	if j.input.Image != nil {
		psid = inicfg.Value(j.input.Image.Info().PSID)
	}
	if string(psid) != board.PSID {
		return fmt.Errorf("%s is only for the stock image of %s (PSID %s), and this one has the PSID %.20q; "+
			"start from stock:%s", patch.Name, name, board.PSID, psid, board.PSID)
	}
	var differing []string
	for _, s := range board.Config.Settings() {
		ownKey := slices.ContainsFunc(patch.Settings, func(own inicfg.Setting) bool { return own.Key == s.Key })
		if ownKey || (inicfg.Describe(s.Section, s.Key).Category != inicfg.Wiring && s.Key != offer.VoltagePinKey) {
			continue
		}
		if value, _ := valueIn(j.input, s.Key); !inicfg.Equal(s.Key, value, s.Value) {
			differing = append(differing, s.Key)
		}
	}
	if differing != nil {
		return fmt.Errorf("%s is only for the stock image of %s, and this one differs from it in %s; start from stock:%s",
			patch.Name, name, prose.Some(differing, 3), board.PSID)
	}
	return nil
}
