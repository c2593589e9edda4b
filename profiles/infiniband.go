package profiles

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/profiles/fieldmap"
)

// This file fits a patch that promises InfiniBand to the board.

func (j *job) fitInfiniBand(units []unit) {
	for i := range units {
		u := &units[i]
		if !slices.Contains(u.patch.Promises, PromiseInfiniBand) {
			continue
		}
		final := finalEdits(units)
		if !j.willHaveTuning(final) {
			j.stopAtQDR(u)
		}
		for _, side := range offer.Sides(j.input.Config, j.input.View) {
			j.copyPolarity(u, side, final)
		}
	}
}

// valueAfter returns a key's value once the edits are made, if it is known.
func (j *job) valueAfter(key string, final map[string]inicfg.Edit) (inicfg.Value, bool) {
	if e, edited := final[key]; edited {
		return e.Value, !e.Unset
	}
	return valueIn(j.input, key)
}

// valueIn returns a key's compiled value, or else the one that the text was compiled from.
func valueIn(layers fieldmap.Layers, key string) (inicfg.Value, bool) {
	stated, isStated := layers.Config.Lookup(key)
	if mark, marked := layers.Config.Mark(key); marked {
		stated.Value, isStated = mark.Was, mark.WasSet
	}
	held, located := layers.View.Value(key)
	if located && (!isStated || layers.View.Contradicts(key)) {
		return held, true
	}
	return stated.Value, isStated
}

func (j *job) willHaveTuning(final map[string]inicfg.Edit) bool {
	return !slices.ContainsFunc(offer.TuningKeys(), func(key string) bool {
		value, known := j.valueAfter(key, final)
		index, _ := value.Number()
		return !known || index == offer.NoTuning
	})
}

func (j *job) stopAtQDR(u *unit) {
	turnsOnFDR := func(wish fieldmap.Wish) bool {
		now, _ := valueIn(j.input, wish.Key)
		return offer.IsFDRKey(wish.Key) && wish.Value.IsTrue() && !now.IsTrue()
	}
	if slices.ContainsFunc(u.wishes, turnsOnFDR) {
		u.wishes = slices.DeleteFunc(u.wishes, turnsOnFDR)
		j.note("%s stops at QDR: the image lacks the tuning that FDR and FDR10 need (aba_index0 to aba_index3).", u.name)
	}
}

// copyPolarity gives InfiniBand the polarity with which the board drives Ethernet. Left
// out, it would be 0, and the lanes would be inverted.
func (j *job) copyPolarity(u *unit, side int, final map[string]inicfg.Edit) {
	key, ethernetKey := offer.PolarityKeys(side)
	if j.hasOwnPolarity(key) {
		return
	}
	value, known := j.valueAfter(ethernetKey, final)
	if !known {
		j.warn("the board's %s is not known, so InfiniBand keeps its default polarity and may not link", ethernetKey)
		return
	}
	edit := inicfg.Edit{Section: j.homeOf(key), Key: key, Value: value}
	if asked, edited := final[key]; edited && !sameEdit(asked, edit) {
		return
	}
	if _, located := j.input.View.Read(key); !located && !value.IsTrue() {
		return // the default is right already
	}
	u.wishes = append(u.wishes, fieldmap.Wish{Edit: edit})
}

// hasOwnPolarity reports whether the board has chosen an InfiniBand polarity. Where there is
// no text to say so, any value but the default of 0 was chosen.
func (j *job) hasOwnPolarity(key string) bool {
	if j.input.Config == nil {
		held, _ := j.input.View.Read(key)
		return held.Value != 0
	}
	_, stated := j.input.Config.Compiled().Lookup(key)
	return stated
}
