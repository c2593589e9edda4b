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
)

func (r route) burnStep() Step {
	var args []string
	if r.firmware.origin != onCard {
		args = append(args, r.firmware.operand())
	} else if r.card.File != "" {
		args = append(args, r.card.fileArguments()...)
	}
	for _, name := range r.patches() {
		args = append(args, "--profile", name)
	}
	if r.removesROM() {
		args = append(args, "--remove-rom")
	}
	allow := r.checksToAllow()
	if len(allow) > 0 {
		args = append(args, "--allow", strings.Join(prose.Words(allow), ","))
	}
	return Step{
		Step:       r.card.onCard().Suggest(r.describeBurn(), "flash", args...),
		Risk:       r.burnRisk(allow),
		Evidence:   r.burnEvidence(),
		Allow:      allow,
		AllowDoubt: r.allowDoubt(),
	}
}

func (r route) describeBurn() string {
	const asks = " fwkit saves a backup, and asks before it burns:"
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
	undo := fmt.Sprintf(" If the card still starts, `%s` undoes it.", r.card.onCard().Command("restore", "--last"))
	var risk string
	switch {
	case r.firmware.origin == trial:
		risk = "High. Nobody has tried this, and it may not help." + undo
	case r.isForOtherBoard(allow):
		risk = "Medium. The firmware was made for another board." + undo
	case len(r.patches()) > 0 || r.removesROM():
		risk = "Medium. The result is not a vendor's image." + undo
	default:
		risk = "Low. It is the vendor's own image for this board."
	}
	if slices.Contains(allow, gate.Clock) || slices.Contains(allow, gate.Flash) {
		risk += " Clock or flash settings change, and wrong ones can keep a card from starting."
	}
	if slices.Contains(allow, gate.NonFailsafe) {
		risk += " This burn is not failsafe: if it is cut short, the card needs flash recovery."
	}
	return risk
}

// isForOtherBoard also counts the update of a card that was cross-flashed earlier.
func (r route) isForOtherBoard(allow []finding.Check) bool {
	isForeignStock := r.card.isCrossFlashed() || slices.Contains(allow, gate.PSIDChange)
	return r.firmware.origin == crossFlash || (r.firmware.origin == ownStock && isForeignStock)
}

func (r route) burnEvidence() string {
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
	for _, name := range r.patches() {
		evidence = append(evidence, curated(name).Evidence)
	}
	if r.removesROM() {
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
		gate.PSIDChange:  after.origin >= crossFlash && after.board.PSID != r.card.PSID,
		gate.Wiring:      after.origin == trial, // The patch needs it too.
		gate.Downgrade:   after.version.Compare(before.version) < 0,
		gate.NonFailsafe: !isExact && quirks.Of(after.board).NotFailsafe,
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
		return "The --allow names are not certain until the image is downloaded. Run this plan again then." + stops
	case r.firmware.origin == onCard || r.firmware.isExact:
		return "The --allow names are not certain, because the card was not read: " + readCard + " does that." + stops
	}
	return "The --allow names are not certain without both images. After the download, " +
		readCard + " compares them." + stops
}
