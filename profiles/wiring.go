package profiles

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/offer"
	"fwkit/profiles/fieldmap"
)

// WiringError lists the keys of Request.Wiring that cannot be compiled.
type WiringError struct {
	Obstacles []fieldmap.Obstacle
	// Differing counts all the wiring keys that would have to change.
	Differing int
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
	board fieldmap.Layers
	edits []inicfg.Edit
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
	r := rewiring{job: j, board: board}
	r.takeWiringKeys()
	r.takeVoltagePin()
	r.keepPolaritiesInStep()
	r.warnOfTheRest()
	u := unit{name: "the wiring", wiring: true}
	for _, e := range r.edits {
		u.wishes = append(u.wishes, fieldmap.Wish{Edit: e})
		if e.Key != offer.VoltagePinKey {
			j.unguarded[e.Key] = e
		}
	}
	return u, nil
}

func (j *job) otherBoard() (fieldmap.Layers, error) {
	board := fieldmap.Layers{Config: j.request.Wiring}
	chip := chipOf(board.Config)
	if image := j.request.WiringImage; image != nil {
		board = fieldmap.Open(image, j.request.Maps...)
		chip = image.Info().Chip()
		if err := checkWiringSource(board); err != nil {
			return board, fmt.Errorf("the image that the wiring comes from cannot be relied on: %w; "+
				"use the card's original image", err)
		}
	}
	if own := j.input.Image.Info().Chip(); chip != fwimage.UnknownChip && chip != own {
		return board, fmt.Errorf("the image is for %s, and the board that the wiring comes from has %s; "+
			"use a stock image for that chip", own, chip)
	}
	return board, nil
}

func checkWiringSource(board fieldmap.Layers) error {
	if err := checkPatchable(board); err != nil {
		return err
	}
	if board.Config == nil {
		return errors.New("it has no INI text")
	}
	// A mark says what its key was compiled from, so it hides nothing.
	signs := slices.DeleteFunc(board.Doctored(), func(s fieldmap.Sign) bool { return s.Kind == fieldmap.TextOnlyKeys })
	if len(signs) > 0 {
		return &fieldmap.DoctoredError{Signs: signs}
	}
	return nil
}

// keysOf lists the keys of a category that either side states or locates.
func (r *rewiring) keysOf(category inicfg.Category) []string {
	var keys []string
	for _, side := range []fieldmap.Layers{r.input, r.board} {
		for _, s := range side.Config.Compiled().Settings() {
			if inicfg.Describe(s.Section, s.Key).Category == category {
				keys = append(keys, s.Key)
			}
		}
		for field := range side.View.Fields() {
			if inicfg.Describe("", field.Key).Category == category {
				keys = append(keys, field.Key)
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// editFor returns the edit that gives the image the board's value of a key, and whether
// the image needs it. It goes by the compiled values wherever they are known.
func (r *rewiring) editFor(key string) (edit inicfg.Edit, needed bool) {
	wanted, known := valueIn(r.board, key)
	stated, _ := r.board.Config.Lookup(key)
	edit = inicfg.Edit{Section: stated.Section, Key: key, Value: wanted, Unset: !known}
	own, ownStated := r.input.Config.Compiled().Lookup(key)
	held, located := r.view.Read(key)
	byDefault, hasDefault := r.view.Default(key)
	switch {
	case key == "num_of_ports" && !known:
		return edit, offer.Of(r.board.Config, nil).PortCount != r.before.PortCount
	case !known && hasDefault:
		return edit, held.Value != byDefault
	case !known:
		return edit, ownStated
	case located && r.view.Holds(key, wanted):
		return edit, r.view.Contradicts(key)
	}
	return edit, !ownStated || !inicfg.Equal(key, own.Value, wanted) || r.view.Contradicts(key)
}

func (r *rewiring) takeWiringKeys() {
	for _, key := range r.keysOf(inicfg.Wiring) {
		edit, needed := r.editFor(key)
		_, isPolarity := offer.EthernetTwin(key)
		_, boardStates := r.board.Config.Compiled().Lookup(key)
		switch {
		case !needed:
		case isPolarity && !boardStates: // an Ethernet board says nothing about InfiniBand's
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
	hasInfiniBand := r.before.Any(offer.Port.OffersInfiniBand)
	for _, key := range r.keysOf(inicfg.Wiring) {
		ethernetKey, isPolarity := offer.EthernetTwin(key)
		_, boardStates := r.board.Config.Compiled().Lookup(key)
		_, ownStated := r.input.Config.Compiled().Lookup(key)
		if !isPolarity || boardStates || (!ownStated && !hasInfiniBand) {
			continue
		}
		wanted, known := valueIn(r.board, ethernetKey)
		own, _ := valueIn(r.input, key)
		if known && !inicfg.Equal(key, own, wanted) {
			r.edits = append(r.edits, inicfg.Edit{Key: key, Value: wanted})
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
	left := map[inicfg.Category][]string{}
	for _, change := range inicfg.Diff(r.input.Config.Compiled(), r.board.Config.Compiled()) {
		if change.Key != offer.VoltagePinKey {
			left[change.Category] = append(left[change.Category], change.Key)
		}
	}
	for _, category := range []inicfg.Category{inicfg.Clock, inicfg.Flash} {
		if keys := left[category]; keys != nil {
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
