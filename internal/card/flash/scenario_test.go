//go:build unix

package flash

import (
	"slices"

	"pgregory.net/rapid"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/card/gate"
	"fwkit/internal/fieldmap"
	"fwkit/internal/finding"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
)

// scenario is a random card, with a random command for it.
type scenario struct {
	// onCard is nil for an erased flash.
	onCard *spec
	// earlier is a backup in the store, of this card or another, or nil.
	earlier *spec
	image   spec
	restore bool
	// recorded says that the image to restore is itself in the store.
	recorded bool
	recover  bool
	mac      *fwimage.MAC
	allow    []finding.Check

	storeIsBroken bool
	faults        map[simcard.Step]simcard.Fault
}

// guardedFields lists the built-in places of wiring, clock and flash keys.
func guardedFields() []fieldmap.Field {
	return slices.DeleteFunc(fieldmap.Builtin()[0].Fields(), func(field fieldmap.Field) bool {
		return !inicfg.Describe("", field.Key).Category.Guarded()
	})
}

// oneIn is true about once in n draws.
func oneIn(t *rapid.T, n int, label string) bool {
	// rapid favours the ends of a range, so the value is scrambled.
	return (rapid.Uint32().Draw(t, label)*2654435761>>8)%uint32(n) == 1
}

func drawScenario(t *rapid.T, base spec) scenario {
	s := scenario{
		restore:       rapid.Bool().Draw(t, "restore"),
		recover:       oneIn(t, 3, "recover"),
		storeIsBroken: oneIn(t, 12, "broken store"),
		faults:        drawFaults(t),
	}
	if !oneIn(t, 10, "erased") {
		s.onCard = new(drawOwner(t, drawImage(t, base, 4)))
	}
	if oneIn(t, 2, "earlier backup") {
		s.earlier = new(drawOwner(t, drawImage(t, base, 3)))
	}
	s.image = drawImage(t, base, 2)
	if s.restore {
		s.image = drawOwner(t, s.image)
		s.recorded = oneIn(t, 3, "recorded")
	} else if s.recover || oneIn(t, 6, "new MAC") {
		s.mac = new(rapid.SampledFrom([]fwimage.MAC{cardMAC, otherMAC}).Draw(t, "MAC"))
	}
	// Most checks are allowed, so that many runs reach the burn and the guarded ones must stop them.
	for _, check := range gate.Overridable() {
		guarded := slices.Contains([]finding.Check{gate.Wiring, gate.Clock, gate.Flash, gate.PortCount}, check)
		if (guarded && oneIn(t, 2, "allow")) || (!guarded && !oneIn(t, 12, "forbid")) {
			s.allow = append(s.allow, check)
		}
	}
	return s
}

func drawFaults(t *rapid.T) map[simcard.Step]simcard.Fault {
	faults := map[simcard.Step]simcard.Fault{}
	kinds := rapid.SampledFrom([]simcard.Fault{simcard.Fail, simcard.Flip, simcard.DiskFull, simcard.Lie})
	for _, step := range []simcard.Step{simcard.AtFirstRead, simcard.AtSecondRead, simcard.AtBurnEnd} {
		if oneIn(t, 10, "fault") {
			faults[step] = kinds.Draw(t, string(step))
		}
	}
	if oneIn(t, 12, "query fails") {
		faults[simcard.AtQuery] = simcard.Fail
	}
	return faults
}

func drawOwner(t *rapid.T, image spec) spec {
	switch {
	case oneIn(t, 5, "placeholders"):
		return image
	case oneIn(t, 5, "another card"):
		return withMAC(image, otherMAC)
	}
	return own(image)
}

// drawImage changes a guarded key about once in rarity draws, and other things now and then.
func drawImage(t *rapid.T, image spec, rarity int) spec {
	if oneIn(t, rarity, "guarded change") {
		image = withGuardedChange(t, image)
	}
	if oneIn(t, 4, "no text") {
		image.INI = nil
	}
	if oneIn(t, 2, "newer") {
		image = newer(image)
	}
	if oneIn(t, 8, "other PSID") {
		image.PSID = "OTHER"
	}
	if oneIn(t, 8, "more code") {
		image.Code = append(slices.Clip(image.Code), []byte("more code..."))
	}
	if oneIn(t, 16, "no code") {
		image.Code = nil
	}
	return image
}

// withGuardedChange flips one located bit. The text says so, or hides it.
func withGuardedChange(t *rapid.T, image spec) spec {
	category := rapid.SampledFrom([]inicfg.Category{inicfg.Wiring, inicfg.Clock, inicfg.Flash}).Draw(t, "category")
	fields := slices.DeleteFunc(guardedFields(), func(field fieldmap.Field) bool {
		return inicfg.Describe("", field.Key).Category != category
	})
	field := rapid.SampledFrom(fields).Draw(t, "field")
	value := valueAt(image, field) ^ 1<<rapid.IntRange(0, field.Width-1).Draw(t, "bit")
	image.Tables = image.Image().Tables()
	testimage.SetField(image.Tables, field.Place, value)
	if rapid.Bool().Draw(t, "in the text too") {
		image.INI = stock(field.Key, hex(value)).INI
	}
	return image
}
