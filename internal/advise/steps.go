package advise

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/config"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/stored"
)

// usualVFs is the number of virtual functions that fits at the usual BAR size. The patch sriov has it too.
const usualVFs = 8

func say(text string) Step { return Step{Step: finding.Say(text)} }

// Work is a plan's steps as data, for `fwkit apply`.
type Work struct {
	// Burn is nil if the card keeps its image.
	Burn *Burn
	// Settings are stored right after the burn, and so before the power cycle.
	Settings config.Request
	// Own counts the first steps of the plan, which do those two. The rest is left to the user.
	Own int
}

// IsEmpty reports a plan that has nothing for fwkit to change on the card now.
func (w Work) IsEmpty() bool { return w.Burn == nil && w.Settings.IsEmpty() }

// steps puts the burn first, because the settings are for the new firmware.
func (r route) steps() ([]Step, Work) {
	var steps []Step
	work := Work{Burn: r.burn()}
	if work.Burn != nil {
		steps = append(steps, r.burnStep(work.Burn))
	}
	settings := r.settingSteps()
	restarts := r.burns() || r.card.AwaitsPowerCycle()
	storesAtOnce := !restarts || r.storesBeforePowerCycle()
	if storesAtOnce {
		steps = append(steps, settings...)
		work.Settings = r.settings()
	}
	work.Own = len(steps)

	onHost := r.stepsBeforeBoot()
	steps = append(steps, onHost...)
	if restarts {
		steps = append(steps, powerCycleStep())
	}
	if !storesAtOnce {
		steps = append(steps, settings...)
	}
	if len(settings) > 0 && (!restarts || !storesAtOnce) || !restarts && (len(onHost) > 0 || r.awaitsReboot()) {
		steps = append(steps, say("Reboot the machine."))
	}
	return append(steps, r.stepsAfterBoot()...), work
}

func powerCycleStep() Step { return say(card.PowerCycleAdvice) }

// awaitsReboot reports port types that the card or the driver has been given, and that the ports do not have yet.
func (r route) awaitsReboot() bool {
	return r.portChange() == portsAwaitReboot || r.portChange() == portsDiffer && r.choosesByDriver()
}

// storesBeforePowerCycle reports settings that can be written while the old firmware still runs.
func (r route) storesBeforePowerCycle() bool {
	return r.card.canWriteSettings(r.firmware) || r.card.Mstconfig.Values().Has(stored.LinkType.OfPort(1))
}

// settings returns what has to be stored on the card.
func (r route) settings() config.Request {
	var request config.Request
	if r.setsPortTypes() && !r.choosesByDriver() {
		request.PortTypes = slices.Compact(r.portTypes())
	}
	for _, w := range r.needed() {
		switch {
		case w.setting && w.goal == offer.SRIOV:
			request.VFs = new(usualVFs)
		case w.setting && w.goal == offer.NoROM:
			request.BootROM = new(false)
		}
	}
	request.Reset = !request.IsEmpty() && r.card.Stored.Status == stored.Corrupt && r.card.Mstconfig == nil
	return request
}

// settingSteps gives one `fwkit config` for all settings.
func (r route) settingSteps() []Step {
	request := r.settings()
	var flags []string
	if request.PortTypes != nil {
		flags = append(flags, "--port-type", strings.Join(prose.Words(request.PortTypes), ","))
	}
	if request.VFs != nil {
		flags = append(flags, "--vfs", strconv.Itoa(*request.VFs))
	}
	if request.BootROM != nil {
		flags = append(flags, "--boot-rom", "off")
	}
	if flags == nil {
		return nil
	}
	store := Step{
		Step:     r.card.onCard().Suggest("Store the setting on the card:", "config", flags...),
		Risk:     "Low. `fwkit config` can change it back.",
		Evidence: "It is an ordinary setting. fwkit's ways to store it were tested only on an emulated chip.",
	}
	if r.firmware.version == (fwimage.Version{}) {
		store.Evidence += fmt.Sprintf(" It needs firmware %s or later.", mstflint.MinConfigurable)
	}
	if request.Reset {
		return []Step{{Step: config.ResetStep(r.card.onCard()), Risk: "None. The card cannot read them now."}, store}
	}
	return []Step{store}
}

func (r route) setsPortTypes() bool {
	change := r.portChange()
	return change == portsDiffer || change == portsUnknown
}

func (r route) choosesByDriver() bool {
	return r.setsPortTypes() && r.offersBothProtocols() && r.whyNotStorePortTypes() != ""
}

func (r route) whyNotStorePortTypes() string {
	return r.card.whyNotStore(r.firmware, stored.LinkType.OfPort(1))
}

func (r route) notes(steps []Step) []string {
	c := r.card
	var notes []string
	needsCard := slices.ContainsFunc(steps, func(step Step) bool { return step.Command.On.Device != "" })
	if needsCard && c.Device == "" {
		notes = append(notes, "In place of "+finding.AnyDevice+", give the card's address, which `fwkit devices` shows.")
	}
	if r.firmware.origin != onCard && c.HasImage() && c.Firmware.Edited() {
		notes = append(notes, "The card's firmware has patches. The burn starts from the stock image, so they are lost.")
	}
	// These two may spare the burn. As steps they would come back in every plan.
	if slices.Contains(r.patches(), patchFor(offer.Ethernet56)) && c.mayRun56GbEUnpatched() {
		notes = append(notes, try56GbEUnpatched())
	}
	if r.firmware.origin == trial {
		for _, step := range c.trialWithoutBurn() {
			notes = append(notes, step.Text+" "+step.Evidence)
		}
	}
	if r.choosesByDriver() && r.portChange() == portsDiffer && c.PortTypeSteps(r.portTypes()) == nil {
		notes = append(notes, "The driver has been given these port types. If you have rebooted since, "+
			"it senses the other end's protocol and follows that. Change the other end.")
	}
	if c.Refused() {
		notes = append(notes, "The driver has not taken the card, so it has no ports now. `fwkit doctor` says why.")
	}
	if r.staysAt10GbE() {
		notes = append(notes, "This firmware's Ethernet stops at 10GbE. For more, ask for the goal 40gbe too.")
	}
	return notes
}

func (r route) staysAt10GbE() bool {
	return r.reaches(offer.Ethernet) && !r.card.hasSFPPorts() && len(r.patches()) == 0 &&
		r.firmware.offers(offer.Ethernet40) == offer.No && !slices.ContainsFunc(r.ways, func(w way) bool {
		return w.goal == offer.Ethernet40
	})
}
