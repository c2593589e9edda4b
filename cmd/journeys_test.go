//go:build unix

package cmd_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
)

// This file has the tests behind the README's table of what has been tried.

// crossFlashes has a board and the one that it is made into, for each kind of chip.
var crossFlashes = map[string][2]string{
	"Pro":   {"MCX314A-BCCT", "MCX354A-FCCT"},
	"plain": {"MCX354A-QCBT", "MCX354A-FCBT"},
}

// withStripes makes an image longer than one stripe of the flash, as real ones are.
func withStripes(spec testimage.Spec) testimage.Spec {
	spec.Extra = []fwimage.Section{{Type: fwimage.SectionUserData, Payload: make([]byte, 520<<10)}}
	return spec
}

func TestEveryJobEndsByteExact(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		for kind, boards := range crossFlashes {
			t.Run(kind, func(t *testing.T) {
				first, target := withStripes(mirror.Spec(boards[0])), withStripes(mirror.Spec(boards[1]))
				r := rigOf(t, release, first)
				r.write("target.bin", target.Build())
				burn := func(command string, want []byte, args ...string) {
					t.Helper()
					psid := judge.Must(fwimage.Parse(want)).Info().PSID
					output := r.run(0, command, append(args, "--confirm", psid)...)
					r.card.PowerCycle()
					if !r.holds(want) || r.card.Running() == "" {
						t.Fatalf("after %s %v the card does not run the expected image", command, args)
					}
					if told := strings.Count(output, "not on a card"); told != map[chip.Release]int{chip.Debian13: 1}[release] {
						t.Errorf("it says %d times that the filter is untried", told)
					}
				}

				r.run(0, "backup")
				saved := r.backups()[0]
				if !r.holds(judge.Must(os.ReadFile(saved))) {
					t.Fatal("the backup is not what the card holds")
				}
				want := onCard(target)
				burn("flash", want.Build(), "--allow", "psid-change", "target.bin")
				want.Identity.GUIDs = identity.GUIDsFrom(0x0002c90300bb0010)
				burn("flash", want.Build(), "--guid", "0002c90300bb0010")
				want.ROM = nil
				burn("flash", want.Build(), "--remove-rom", "--allow", "rom-loss")
				r.write("held.bin", want.Build())
				r.shell("fwkit patch --set port1_802_3ap_kr4_enable=false -o patched.bin held.bin")
				burn("flash", judge.Must(os.ReadFile(r.dir+"/patched.bin")), "--set", "port1_802_3ap_kr4_enable=false")
				burn("restore", onCard(first).Build(), "--oldest")

				r.bootWith(nil)
				burn("restore", onCard(first).Build(), saved)
				r.bootWith(nil)
				recovered := onCard(first)
				recovered.VSD = first.VSD
				r.write("first.bin", first.Build())
				burn("flash", recovered.Build(), "--recover", "--identity-from", saved, "first.bin")
			})
		}
	})
}

var printedCommand = regexp.MustCompile(`(?m)^ +(fwkit (?:unlock|restore|flash) .*)$`)

// followAdvice runs the commands that unlock or burn the card, as they are printed.
func (r *rig) followAdvice(output string) {
	r.Helper()
	for _, found := range printedCommand.FindAllStringSubmatch(output, -1) {
		if !strings.Contains(found[1], "BOARD") { // That line is for a user without a backup.
			r.typeAndConfirm(found[1])
		}
	}
}

func TestEveryAccidentLeavesAWayBack(t *testing.T) {
	const cases = 24
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		for seed := range uint64(cases) {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { haveAccident(t, release, seed) })
		}
	})
}

func haveAccident(t *testing.T, release chip.Release, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 18))
	update := mirror.Spec([]string{"MCX354A-FCCT", "MCX354A-FCBT"}[random.IntN(2)])
	update.NonFailsafe = random.IntN(3) == 0
	old := update
	old.Version.Minor--
	r := rigOf(t, release, old)
	r.write("update.bin", update.Build())
	line := "fwkit flash -d " + device + " update.bin --confirm " + update.PSID
	if update.NonFailsafe {
		line += " --allow non-failsafe"
	}
	if random.IntN(2) == 0 {
		r.startFromSecondSlot()
	}
	operations := operationsOfABurn(t, old, update)
	// The last operations write the magics, and deserve more of the cases.
	at := 1 + random.IntN(operations)
	if random.IntN(2) == 0 {
		at = operations - random.IntN(3)
	}
	fault := []string{"CHIP_CUT", "CHIP_KILL", "CHIP_DEAF", "CHIP_FLAKY"}[seed%4]
	if fault == "CHIP_FLAKY" {
		at = r.card.Physical(flakyOffset(random, r.card.Image()))
		r.card.SetFor(chip.Any, fmt.Sprint(fault, "=", at), fmt.Sprint("CHIP_EVERY=", 2+random.IntN(3)))
	} else {
		r.card.SetFor(chip.Burn, fmt.Sprint(fault, "=", at))
	}
	output, code := r.typed(line)
	t.Logf("%s=%d, of %d operations: exit %d\n%s", fault, at, operations, code, output)
	r.card.ClearFaults()
	if fault == "CHIP_CUT" { // The user has seen no output, and asks doctor when the power is back.
		r.card.PowerCycle()
		output, _ = r.typed("fwkit doctor")
	}
	r.followAdvice(output)

	r.card.PowerCycle()
	holdsNew := r.holds(onCard(update).Build())
	if r.card.Running() == "" || (!holdsNew && (code == 0 || !r.holds(onCard(old).Build()))) {
		t.Fatalf("the card does not run one of the two images with its own identity:\n%s", output)
	}
	diagnosis, _ := r.typed("fwkit doctor")
	r.says(diagnosis, "!two-images", "!flash-lock", "!damaged")
}

// startFromSecondSlot moves a failsafe image to where every other burn leaves it.
func (r *rig) startFromSecondSlot() {
	if image := r.card.Image(); image.Failsafe() {
		r.card.WriteFlash(0, testimage.Dump(chip.FlashSize, 1, image.Bytes(), image.Bytes()))
	}
}

// flakyOffset picks a byte of the header, of the GUID section, or of anything.
func flakyOffset(random *rand.Rand, image *fwimage.Image) int {
	guids := guidSection(image)
	return []int{
		random.IntN(fwimage.HeaderSize), guids.Offset + random.IntN(guids.Length), random.IntN(image.Size()),
	}[random.IntN(3)]
}

func guidSection(image *fwimage.Image) fwimage.Section {
	sections := image.Sections()
	return sections[slices.IndexFunc(sections, func(s fwimage.Section) bool { return s.Type == fwimage.SectionGUID })]
}
