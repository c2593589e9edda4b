package advise

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/card/gate"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/prose"
	"fwkit/internal/quirks"
	"fwkit/psid"
)

// Burn is the one burn of a plan.
type Burn struct {
	// Stock is the operand of the image to start from, or "" for the card's own.
	Stock         string
	NeedsDownload bool
	Patches       []string
	RemoveROM     bool
	// Trial is the one of the Patches that nobody has tried, or "".
	Trial string
	// Expected lists the checks that the gate is expected to raise. Inherent lists those that are no
	// surprise on this route, whether or not they are expected.
	Expected, Inherent []finding.Check
}

// Equal reports two burns of the same image. Either may be nil.
func (b *Burn) Equal(other *Burn) bool {
	if b == nil || other == nil {
		return b == other
	}
	return b.Stock == other.Stock && slices.Equal(b.Patches, other.Patches) && b.RemoveROM == other.RemoveROM
}

// Guarded lists the categories of keys that the Patches may change. The gate still judges those.
func (b *Burn) Guarded() []inicfg.Category {
	if b.Trial == "" {
		return nil
	}
	return []inicfg.Category{inicfg.Wiring}
}

// burn is nil if the card keeps its image.
func (r route) burn() *Burn {
	if !r.burns() {
		return nil
	}
	f := r.firmware
	burn := &Burn{
		Patches: r.patches(), RemoveROM: r.removesROM(), Trial: f.trialPatch,
		Expected: r.checksToAllow(), Inherent: []finding.Check{gate.NonFailsafe},
	}
	if f.origin != onCard {
		burn.Stock, burn.NeedsDownload = f.operand(), !f.isExact
	}
	if f.origin >= crossFlash {
		burn.Inherent = append(burn.Inherent, gate.PSIDChange)
	}
	if f.origin == crossFlash && f.report.Outcome == psid.Works { // Others have run the board with those differences.
		burn.Inherent = append(burn.Inherent, gate.Wiring, gate.Clock, gate.Flash)
	}
	return burn
}

func (r route) burnStep(burn *Burn) Step {
	var args []string
	if burn.Stock != "" {
		args = append(args, burn.Stock)
	} else if r.card.File != "" {
		args = append(args, r.card.fileArguments()...)
	}
	for _, name := range burn.Patches {
		args = append(args, "--profile", name)
	}
	if burn.RemoveROM {
		args = append(args, "--remove-rom")
	}
	if len(burn.Expected) > 0 {
		args = append(args, "--allow", strings.Join(prose.Words(burn.Expected), ","))
	}
	return Step{
		Step:       r.card.onCard().Suggest(r.describeBurn(burn), "flash", args...),
		Risk:       r.burnRisk(burn.Expected),
		Evidence:   r.burnEvidence(burn),
		Allow:      burn.Expected,
		AllowDoubt: r.allowDoubt(),
	}
}

func (r route) describeBurn(burn *Burn) string {
	asks := " fwkit saves a backup first:"
	if burn.NeedsDownload {
		asks = " fwkit downloads it, and saves a backup first:"
	}
	switch r.firmware.origin {
	case ownStock:
		return fmt.Sprintf("Burn stock firmware %s.%s", r.firmware.version, asks)
	case crossFlash:
		return fmt.Sprintf("Cross-flash the card to the stock firmware of the %s.%s", r.firmware.board.Name(), asks)
	case trial:
		return curated(r.firmware.trialPatch).Purpose + "." + asks
	default:
		return "Change the card's firmware." + asks
	}
}

func (r route) burnRisk(allow []finding.Check) string {
	level, reasons := "Medium.", []string{}
	switch {
	case r.firmware.origin == trial:
		level, reasons = "High.", append(reasons, "Nobody has tried this, and it may not help.")
	case r.isForOtherBoard(allow):
		reasons = append(reasons, "The firmware was made for another board.")
	case len(r.patches()) > 0 || r.removesROM():
		reasons = append(reasons, "The result is not a vendor's image.")
	}
	if slices.Contains(allow, gate.Clock) || slices.Contains(allow, gate.Flash) {
		reasons = append(reasons, "Clock or flash settings change, and wrong ones can keep a card from starting.")
	}
	if slices.Contains(allow, gate.NonFailsafe) {
		reasons = append(reasons, "This burn is not failsafe: if it is cut short, the card needs flash recovery.")
	}
	if slices.Contains(allow, gate.InUse) {
		level, reasons = "High.", append(reasons, "A virtual machine may be using the card. Stop it first.")
	}
	if len(reasons) == 0 {
		return "Low. It is the vendor's own image for this board."
	}
	return fmt.Sprintf("%s %s If the card still starts, `%s` undoes it.",
		level, strings.Join(reasons, " "), r.card.onCard().Command("restore", "--last"))
}

// isForOtherBoard also counts the update of a card that was cross-flashed earlier.
func (r route) isForOtherBoard(allow []finding.Check) bool {
	isForeignStock := r.card.isCrossFlashed() || slices.Contains(allow, gate.PSIDChange)
	return r.firmware.origin == crossFlash || (r.firmware.origin == ownStock && isForeignStock)
}

func (r route) burnEvidence(burn *Burn) string {
	var evidence []string
	switch r.firmware.origin {
	case ownStock:
		evidence = append(evidence, fmt.Sprintf("This is the vendor's last release for the %s.", r.firmware.board.Name()))
	case crossFlash:
		evidence = append(evidence, r.firmware.report.Report+" We have not tried it.")
		if r.addsInfiniBand() {
			evidence = append(evidence, "If the card has no GUIDs, fwkit derives them from its MAC.")
		}
	default:
	}
	if burn.NeedsDownload && r.firmware.stock.Inferred {
		evidence = append(evidence, "The download's URL is inferred from those of other boards.")
	}
	for _, name := range burn.Patches {
		evidence = append(evidence, curated(name).Evidence)
	}
	if burn.RemoveROM {
		evidence = append(evidence, "Owners often remove the ROM. An image made by fwkit has not been tried on a card.")
	}
	return strings.Join(evidence, " ")
}

// checksToAllow asks the gate, with the images or what stands in for them, and adds what the
// catalog shows where neither is at hand.
func (r route) checksToAllow() []finding.Check {
	before, after := r.card.currentFirmware(), r.firmware
	var checks []finding.Check
	if before.content != nil && after.content != nil {
		checks = gate.Preview(before.content, r.card.Oldest, r.contentToBurn())
	}
	isExact := before.isExact && after.isExact
	known := map[finding.Check]bool{
		gate.PSIDChange: after.origin >= crossFlash && after.board.PSID != r.card.PSID,
		gate.Wiring:     after.origin == trial, // The patch needs it too.
		gate.InUse:      r.card.Adapter.IsPassedThrough(),
		gate.Downgrade:  after.version.Compare(before.version) < 0,
		gate.NonFailsafe: !isExact &&
			(quirks.Of(after.board).NotFailsafe || before.isExact && !before.content.Image.Failsafe()),
	}
	return slices.DeleteFunc(gate.Overridable(), func(check finding.Check) bool {
		isImplied := check == gate.ROMLoss && r.removesROM()
		return isImplied || !known[check] && !slices.Contains(checks, check)
	})
}

// contentToBurn returns the patched image. If that cannot be made here, it returns what it is made from.
func (r route) contentToBurn() *firmware.Firmware {
	content := r.firmware.content
	if !r.firmware.hasImage() {
		return content
	}
	if len(r.patches()) > 0 {
		patched, _ := applyPatches(content, r.patches(), inicfg.Wiring) // `fwkit flash` reports a failure.
		content = cmp.Or(patched, content)
	}
	if r.removesROM() {
		if image, err := content.Image.WithROM(nil); err == nil {
			content = content.WithImage(content.Name, image)
		}
	}
	return content
}

// allowDoubt says what is missing to know all the checks that the gate will raise.
func (r route) allowDoubt() string {
	const stops = " If the gate asks for another name, it says why and leaves the card untouched."
	readCard := "`" + r.card.onCard().Command("plan").String() + "`"
	hasCard := r.card.HasImage() && r.card.File == ""
	switch {
	case hasCard && r.firmware.isExact:
		return ""
	case hasCard:
		return "The --allow names are not certain until the image is downloaded." + stops
	case r.firmware.origin == onCard || r.firmware.isExact:
		return "The --allow names are not certain, because the card was not read: " + readCard + " does that." + stops
	}
	return "The --allow names are not certain without both images." + stops
}
