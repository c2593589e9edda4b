package profiles

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
)

// maxEdits is several times the keys of a whole board.
const maxEdits = 2000

// unit is a set of wishes that is compiled whole or not at all.
type unit struct {
	name   string
	wishes []fieldmap.Wish
	// patch is zero unless the unit is one of Request.Patches.
	patch Patch
	// wiring marks Request.Wiring, which is never left half done or text-only.
	wiring bool
	// fromText marks a change in Request.Text, which may hold any key.
	fromText bool
	position int
}

func unitOf(e inicfg.Edit) unit { return unit{name: e.Key, wishes: []fieldmap.Wish{{Edit: e}}} }

func (u unit) hasAnyOf(keys map[string]bool) bool {
	return slices.ContainsFunc(u.wishes, func(wish fieldmap.Wish) bool { return keys[wish.Key] })
}

// units turns the request into checked units, in which each key has one value.
func (j *job) units() ([]unit, error) {
	units, err := j.requestedUnits()
	if err != nil {
		return nil, err
	}
	if len(wishesOf(units)) > maxEdits {
		return nil, fmt.Errorf("more than %d keys would change; check that it is the right file", maxEdits)
	}
	for i, u := range units {
		units[i].position = i
		for w := range u.wishes {
			if err := j.resolve(&u.wishes[w].Edit, u.fromText); err != nil {
				return nil, err
			}
		}
	}
	if err := checkPinStays(units); err != nil {
		return nil, err
	}
	dropOverridden(units)
	j.fitInfiniBand(units)
	dropTextInPatches(units)
	return units, nil
}

func (j *job) requestedUnits() ([]unit, error) {
	var units []unit
	if j.request.Wiring != nil || j.request.WiringImage != nil {
		wiring, err := j.wiringUnit()
		if err != nil {
			return nil, err
		}
		units = append(units, wiring)
	}
	if patch := j.request.WiringPatch; patch != nil {
		if err := j.checkBase(*patch); err != nil {
			return nil, err
		}
		wiring := j.patchUnit(*patch)
		for _, wish := range wiring.wishes {
			j.unguarded[wish.Key] = wish.Edit
		}
		units = append(units, wiring)
	}
	if j.request.Text != nil {
		units = append(units, j.textUnits()...)
	}
	for _, patch := range j.request.Patches {
		if err := j.checkBase(patch); err != nil {
			return nil, err
		}
		units = append(units, j.patchUnit(patch))
	}
	for _, e := range j.request.Edits {
		units = append(units, unitOf(e))
	}
	return units, nil
}

// textUnits keeps the marked keys together: they may be a patch that could not be compiled.
func (j *job) textUnits() []unit {
	var units []unit
	marked := unit{name: "the set of marked keys", fromText: true}
	for _, change := range inicfg.Diff(j.input.Config, j.request.Text) {
		u := unitOf(change.Edit())
		u.fromText = true
		if change.NewTextOnly {
			marked.wishes = append(marked.wishes, u.wishes...)
		} else {
			units = append(units, u)
		}
	}
	if marked.wishes != nil {
		units = append(units, marked)
	}
	return units
}

// patchUnit leaves out the keys for a port that the board lacks.
func (j *job) patchUnit(patch Patch) unit {
	if connector := j.input.Connector(); !patch.suits(connector) {
		j.warn("%s suits boards with %s ports, and this one has %s; burn it only if you know that the ports can do this",
			patch.Name, strings.Join(patch.Connectors, " or "), connector)
	}
	u := unit{name: patch.Name, patch: patch}
	ports := j.input.PortCount()
	for _, s := range patch.Settings {
		if ports != 0 && inicfg.Describe(s.Section, s.Key).Port > ports {
			continue
		}
		edit := inicfg.Edit{Section: s.Section, Key: s.Key, Value: s.Value}
		u.wishes = append(u.wishes, fieldmap.Wish{Edit: edit, DefaultWillDo: slices.Contains(patch.DefaultWillDo, s.Key)})
	}
	return u
}

// finalEdits returns the last edit of each key.
func finalEdits(units []unit) map[string]inicfg.Edit {
	final := map[string]inicfg.Edit{}
	for _, wish := range wishesOf(units) {
		final[wish.Key] = wish.Edit
	}
	return final
}

func sameEdit(a, b inicfg.Edit) bool {
	return a.Unset == b.Unset && inicfg.Equal(a.Key, a.Value, b.Value)
}

// dropOverridden drops each wish that a later one gives another value.
func dropOverridden(units []unit) {
	final := finalEdits(units)
	for i := range units {
		units[i].wishes = slices.DeleteFunc(units[i].wishes, func(wish fieldmap.Wish) bool {
			last := final[wish.Key]
			return last.Section == wish.Section && !sameEdit(wish.Edit, last)
		})
	}
}

// dropTextInPatches leaves a key that a patch sets to that patch, so that an edited text
// cannot compile a part of it.
func dropTextInPatches(units []unit) {
	inPatch := map[string]bool{}
	for _, u := range units {
		for _, wish := range u.wishes {
			inPatch[wish.Key] = inPatch[wish.Key] || u.patch.Name != ""
		}
	}
	for i, u := range units {
		if u.fromText && !slices.ContainsFunc(u.wishes, func(wish fieldmap.Wish) bool { return !inPatch[wish.Key] }) {
			units[i].wishes = nil
		}
	}
}
