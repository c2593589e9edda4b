package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/card/flash"
	"fwkit/internal/card/gate"
	"fwkit/internal/compare"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/system"
)

const summaryLabelWidth = 8

// BurnPlan prints what a burn would change and what the gate has found. It ends with a summary,
// so that all which the user must weigh is on the screen with the question.
func (p *Printer) BurnPlan(plan *flash.Plan, all bool) {
	if plan.Done() {
		p.Paragraph("The card already holds this image, and is left alone.")
		p.Notes(plan.Notes)
		return
	}
	if plan.Diff != nil {
		p.burnDiff(plan.Diff, all)
		p.Blank()
	}
	if plan.Command != nil {
		p.line(span{strong, "Burn command"})
		p.Command(system.Current().Quote(plan.Command...))
		p.Blank()
	}
	p.GateVerdict(plan, nil)
}

// GateVerdict prints the last part of a plan. toAccept lists the findings that the user's yes will accept.
func (p *Printer) GateVerdict(plan *flash.Plan, toAccept []finding.Check) {
	if len(plan.Notes) > 0 {
		p.Notes(plan.Notes)
		p.Blank()
	}
	for _, found := range plan.Findings {
		p.gateFinding(found, slices.Contains(toAccept, found.Check))
	}
	if len(plan.Findings) > 0 {
		p.Blank()
	}
	if plan.Settings != nil {
		p.settingChanges(choose(plan.UpToDate, "The image stays. ", "")+
			choose(plan.PutsSettingsBack, "The stored settings go back to the backup's", "The stored settings change"),
			*plan.Settings)
		p.Notes(plan.Settings.Notes)
		p.Blank()
	}
	p.burnSummary(plan, toAccept)
	p.Blank()
}

// burnDiff only counts the changes of a cross-flash, which would fill several screens.
func (p *Printer) burnDiff(diff *compare.Report, all bool) {
	const mostListed = 20
	if all || len(diff.Changes) <= mostListed {
		p.Diff(diff, all, nil)
		return
	}
	var counts []string
	for _, category := range inicfg.Categories() {
		if count := len(compare.Of(diff.Changes, category)); count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", count, category))
		}
	}
	p.Paragraph(fmt.Sprintf("%s change (%s). Add --all to list them.",
		prose.Plural(len(diff.Changes), "setting"), strings.Join(counts, ", ")))
}

func (p *Printer) gateFinding(found finding.Finding, isAsked bool) {
	lead := span{danger, "refused  "}
	if found.Allowed {
		lead = span{caution, "allowed  "}
	} else if isAsked {
		lead = span{caution, "accept?  "}
	}
	sentences := []string{fmt.Sprintf("%s: %s.", found.Check, found.Message), found.Consequence}
	for _, step := range found.Next {
		sentences = append(sentences, step.Text)
	}
	p.hanging(lead, span{plain, strings.Join(sentences, " ")})
}

func (p *Printer) burnSummary(plan *flash.Plan, toAccept []finding.Check) {
	p.field(summaryLabelWidth, "Card", burnCardPhrase(plan))
	from := "unknown, because the card cannot be read"
	if current := plan.Card; current.Firmware != nil {
		from = burnSidePhrase(current.Firmware)
	} else if current.QueryErr == nil {
		from = fmt.Sprintf("%s, %s", current.Query.PSID, current.Query.Version)
	}
	p.field(summaryLabelWidth, "From", from)
	p.field(summaryLabelWidth, "To", burnSidePhrase(plan.Target))
	p.hanging(span{strong, pad("Origin", summaryLabelWidth)}, span{toneOfMaker(plan.Maker), plan.OriginPhrase()})
	if change := burnPortsPhrase(plan); change != "" {
		p.field(summaryLabelWidth, "Ports", change)
	}
	p.hanging(span{strong, pad("Gate", summaryLabelWidth)}, gatePhrase(plan.Verdict, toAccept))
	// The path is not wrapped, so that it can be copied.
	p.line(span{strong, pad("Backup", summaryLabelWidth)}, span{plain, cmp.Or(plan.Backup, "none")})
}

// burnPortsPhrase counts the stored port types in. It is "" if the ports will offer the same.
func burnPortsPhrase(plan *flash.Plan) string {
	if plan.Card.Firmware == nil {
		return ""
	}
	before := plan.Card.Offer().String()
	after := offer.ByRules(plan.Target).WithStored(plan.Stored).String()
	if before == after {
		return ""
	}
	return before + " -> " + after
}

func burnCardPhrase(plan *flash.Plan) string {
	phrase := plan.Card.Address()
	old, known := plan.Card.Identity()
	switch mac := plan.Identity.MACs[0]; {
	case !known && !plan.Identity.HasMACs:
	case !known || !old.HasMACs:
		phrase += fmt.Sprintf(", new MAC %s", mac)
	case old.MACs[0] != mac:
		phrase += fmt.Sprintf(", MAC %s -> %s", old.MACs[0], mac)
	default:
		phrase += fmt.Sprintf(", MAC %s", mac)
	}
	guidsChange := (known || plan.Identity.HasMACs) && old.GUIDs != plan.Identity.GUIDs
	if guidsChange && identity.Unset(plan.Identity) {
		phrase += ", left without GUIDs as Ethernet cards are"
	} else if guidsChange {
		phrase += fmt.Sprintf(", new GUID %s", plan.Identity.GUIDs[0])
	}
	return phrase
}

func burnSidePhrase(image *firmware.Firmware) string {
	parts := []string{cmp.Or(image.PSID(), "no PSID"), image.Version().String()}
	if board := image.BoardName(); board != "" {
		parts = append(parts, board)
	}
	if image.Edited() {
		parts = append(parts, "patched")
	}
	return strings.Join(parts, ", ")
}

func gatePhrase(verdict *gate.Verdict, toAccept []finding.Check) span {
	blocking := verdict.Blocking()
	var allowed []string
	for _, found := range verdict.Findings {
		if found.Allowed && !slices.Contains(allowed, string(found.Check)) {
			allowed = append(allowed, string(found.Check))
		}
	}
	refusedPart := "refused: " + strings.Join(prose.Words(blocking), ", ")
	allowedPart := "allowed: " + strings.Join(allowed, ", ")
	switch {
	case blocking != nil && len(blocking) == len(toAccept):
		return span{caution, "needs your yes to " + strings.Join(prose.Words(blocking), ", ")}
	case blocking != nil && allowed != nil:
		return span{danger, refusedPart + "; " + allowedPart}
	case blocking != nil:
		return span{danger, refusedPart}
	case allowed != nil:
		return span{caution, allowedPart}
	}
	return span{good, "no finding"}
}

// BurnResult prints how a run ended, and what to do next.
func (p *Printer) BurnResult(result flash.Result) {
	if result.State == flash.Burnt && result.Verified {
		p.line(span{good, "Burnt and verified: the card reads back as the image."})
	}
	if result.Settings != nil {
		p.settingsState(*result.Settings)
	}
	p.Steps("", result.Next)
}
