package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/keys"
	"fwkit/internal/offer"
)

// WiringError lists the keys of Request.Wiring that cannot be compiled.
type WiringError struct {
	Obstacles []Obstacle
	// Differing counts all the wiring keys that would have to change.
	Differing int
	// ValuesUnknown says that the other board does not show the values. Otherwise their places are unknown.
	ValuesUnknown bool
	// Warnings are those that the Result would have had.
	Warnings []string
}

func (e *WiringError) Error() string {
	return fmt.Sprintf("%d of the %d wiring keys that differ cannot be compiled, and half a wiring is worse than none",
		len(e.Obstacles), e.Differing)
}

// pciePolarityKey is never taken from another board: a wrong value may take the card off
// the bus, and then nothing can be burnt any more.
const pciePolarityKey = "pcie_tx_polarity"

// rewiring works out the edits that give an image another board's wiring.
type rewiring struct {
	*job
	board       *firmware.Firmware
	differences []firmware.Difference
	edits       []inicfg.Edit
}

// wiringUnit wishes for the other board's wiring keys, and reports the rest of
// what makes it another board.
func (j *job) wiringUnit() (unit, error) {
	if j.view == nil {
		return unit{}, errors.New("an INI file has no compiled settings, so it cannot be rewired; give the stock image")
	}
	board, err := j.otherBoard()
	if err != nil {
		return unit{}, err
	}
	r := rewiring{job: j, board: board, differences: firmware.Diff(j.input, board)}
	r.takeWiringKeys()
	r.takeVoltagePin()
	r.keepPolaritiesInStep()
	r.warnOfTheRest()
	if unknown := r.unknownValues(); unknown != nil {
		return unit{}, &WiringError{Obstacles: unknown, Differing: len(r.edits), ValuesUnknown: true, Warnings: j.warnings}
	}
	u := unit{name: "the wiring", wiring: true}
	for _, e := range r.edits {
		u.wishes = append(u.wishes, fieldmap.Wish{Edit: e})
		if e.Key != offer.VoltagePinKey {
			j.unguarded[e.Key] = e
		}
	}
	return u, nil
}

func (j *job) otherBoard() (*firmware.Firmware, error) {
	board := firmware.OfText("", j.request.Wiring)
	if image := j.request.WiringImage; image != nil {
		board = j.request.open("the image that the wiring comes from", image)
		if err := checkPatchable(board); err != nil {
			return nil, fmt.Errorf("%s cannot be relied on: %w; use the card's original image", board.Name, err)
		}
		if err := board.NeedTrueText(); err != nil {
			return nil, err
		}
	}
	if own, chip := j.input.Chip(), board.Chip(); chip != fwimage.UnknownChip && chip != own {
		return nil, fmt.Errorf("the image is for %s, and the board that the wiring comes from has %s; "+
			"use a stock image for that chip", own, chip)
	}
	return board, nil
}

// differingKeys lists the keys of a category in which the two boards may differ.
func (r *rewiring) differingKeys(category inicfg.Category) []string {
	var keys []string
	for _, d := range r.differences {
		if d.Category == category && d.Change != firmware.TextOnly {
			keys = append(keys, d.Key)
		}
	}
	return keys
}

// editFor returns the edit that gives the image the board's value of a key, and whether the image needs it.
func (r *rewiring) editFor(key string) (edit inicfg.Edit, needed bool) {
	own, wanted := r.input.Setting(key), r.board.Setting(key)
	stated, _ := r.board.Config.Lookup(key)
	section := cmp.Or(inicfg.Describe("", key).Section, stated.Section)
	edit = inicfg.Edit{Section: section, Key: key, Value: wanted.Spelling(), Unset: !wanted.Known()}
	held, _ := own.Number()
	byDefault, hasDefault := r.view.Default(key)
	switch {
	case wanted.From != firmware.Default:
		return edit, !own.Equals(wanted) || own.Contradicted
	case key == keys.PortCountKey:
		return edit, r.board.PortCount() != r.input.PortCount()
	case hasDefault:
		return edit, held != uint64(byDefault)
	}
	return edit, own.Stated
}

// unknownValues names the keys that would change to a value which the other board does not show.
func (r *rewiring) unknownValues() []Obstacle {
	var unknown []Obstacle
	for _, e := range r.edits {
		if e.Unset && r.board.Setting(e.Key).From == firmware.Unknown {
			const reason = "the other board's value is not known: its text contradicts its bits, or states two values"
			unknown = append(unknown, Obstacle{Key: e.Key, Reason: reason})
		}
	}
	return unknown
}

func (r *rewiring) takeWiringKeys() {
	// A key that both texts leave out differs too, if the image's bits are not at their default.
	isOtherKey := func(key string) bool { return inicfg.Describe("", key).Category != inicfg.Wiring }
	for _, key := range union(r.differingKeys(inicfg.Wiring), slices.DeleteFunc(r.input.Keys(), isOtherKey)) {
		edit, needed := r.editFor(key)
		_, isPolarity := firmware.EthernetTwin(key)
		switch {
		case !needed:
		case isPolarity && !r.board.ChoosesPolarity(key): // An Ethernet board says nothing about InfiniBand's.
		case key == pciePolarityKey:
			r.warn("%s differs too, and is left alone: a wrong value may take the card off the PCI bus", key)
		default:
			r.edits = append(r.edits, edit)
		}
	}
}

// takeVoltagePin takes the pin together with all five GPIO words, if the pins differ.
func (r *rewiring) takeVoltagePin() {
	pin, needed := r.editFor(offer.VoltagePinKey)
	if !needed {
		return
	}
	for _, key := range offer.GPIOKeys() {
		if !r.hasEdit(key) {
			edit, _ := r.editFor(key)
			r.edits = append(r.edits, edit)
		}
	}
	r.edits = append(r.edits, pin)
}

func (r *rewiring) hasEdit(key string) bool {
	return slices.ContainsFunc(r.edits, func(e inicfg.Edit) bool { return e.Key == key })
}

// keepPolaritiesInStep gives InfiniBand each Ethernet polarity that changes.
func (r *rewiring) keepPolaritiesInStep() {
	hasInfiniBand := offer.ByRules(r.input).Any(offer.Port.OffersInfiniBand)
	for _, key := range r.input.Keys() {
		ethernetKey, isPolarity := firmware.EthernetTwin(key)
		if !isPolarity || r.board.ChoosesPolarity(key) || (!r.input.ChoosesPolarity(key) && !hasInfiniBand) {
			continue
		}
		if wanted := r.board.Setting(ethernetKey); wanted.Known() && !r.input.Setting(key).Equals(wanted) {
			r.edits = append(r.edits, inicfg.Edit{Key: key, Value: wanted.Spelling()})
			r.note("%s follows %s, because both protocols drive the same wires.", key, ethernetKey)
		}
	}
}

// checkPinStays refuses a request that takes a board's GPIO words and overrides its voltage pin.
func checkPinStays(units []unit) error {
	last := finalEdits(units)[offer.VoltagePinKey]
	for _, u := range units {
		for _, wish := range u.wishes {
			if u.wiring && wish.Key == offer.VoltagePinKey && !sameEdit(wish.Edit, last) {
				return fmt.Errorf("the other board's GPIO words work only with its own voltage pin; "+
					"leave out your change of %s", offer.VoltagePinKey)
			}
		}
	}
	return nil
}

func (r *rewiring) warnOfTheRest() {
	if r.lacksText() {
		r.warn("the image has no INI text, so only the wiring keys with a known place were compared; " +
			"the boards may also differ in other wiring, clock or flash keys")
		return
	}
	for _, category := range []inicfg.Category{inicfg.Clock, inicfg.Flash} {
		keys := slices.DeleteFunc(r.differingKeys(category), func(key string) bool { return key == offer.VoltagePinKey })
		if len(keys) > 0 {
			r.warn("the boards differ in %s keys too, which are left alone: %s. If the stock value is wrong for the board, %s",
				category, strings.Join(keys, ", "), category.Risk())
		}
	}
}

func (j *job) compileWiring(u unit) error {
	compilation, err := j.view.Compile(u.wishes)
	if err != nil {
		return err
	}
	if compilation.View == nil {
		return &WiringError{Obstacles: compilation.Obstacles, Differing: len(u.wishes), Warnings: j.warnings}
	}
	j.accept(compilation)
	return nil
}
