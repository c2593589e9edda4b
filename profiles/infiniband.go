package profiles

import (
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/offer"
)

// This file fits a patch that promises InfiniBand to the board.

func (j *job) fitInfiniBand(units []unit) {
	for i := range units {
		u := &units[i]
		if !slices.Contains(u.patch.Promises, offer.InfiniBand) {
			continue
		}
		final := finalEdits(units)
		if !j.willHaveTuning(final) {
			j.stopAtQDR(u)
		}
		for _, side := range offer.Sides(j.input) {
			j.copyPolarity(u, side, final)
		}
	}
}

// valueAfter returns a key's value once the edits are made, if it is known.
func (j *job) valueAfter(key string, final map[string]inicfg.Edit) (inicfg.Value, bool) {
	if e, edited := final[key]; edited {
		return e.Value, !e.Unset
	}
	setting := j.input.Setting(key)
	return setting.Spelling(), setting.Known()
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
		return offer.IsFDRKey(wish.Key) && wish.Value.IsTrue() && !j.input.Setting(wish.Key).IsOn()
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
	if j.input.ChoosesPolarity(key) {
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
