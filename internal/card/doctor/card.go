package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/identity"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// patient is what could be learnt of one card.
type patient struct {
	card.Adapter
	running  fwimage.Version
	identity fwimage.Identity
	image    *source.Source // nil if it cannot be read
}

func (e *examination) run(text, program string, args ...string) finding.Step {
	return finding.Step{Text: text, Command: program + " " + shellescape.QuoteCommand(append([]string{"-d", e.device}, args...))}
}

func (e *examination) card(ctx context.Context) {
	var p patient
	var listed bool
	if p.Adapter, listed = e.Host.Find(e.device); listed && !p.Ours {
		e.add("not-ours", true, fmt.Sprintf("This is %s, which fwkit leaves alone.", p.Kind))
		return
	}
	p.running, _ = fwimage.ParseVersion(p.Firmware)
	if p.Recovery {
		e.recovery("The card is in flash recovery: it has booted no firmware.")
		return
	}
	if e.ToolErr == nil {
		e.flashContent(ctx, &p)
	}
	if p.running.Major != 0 && !p.configurable() {
		e.add("firmware-too-old", true, fmt.Sprintf("Firmware %s is too old for mstconfig, which needs %s.", p.running, mstflint.MinConfigurable),
			say("To set port types or SR-IOV, flash newer firmware. If the board's vendor has none, that is a cross-flash."))
	}
	if len(p.Ports) == 0 {
		e.add("ports-unchecked", false, "The ports are not checked, as sysfs does not show them.", say("On Linux, load the driver with `modprobe mlx4_ib`, and give -d the card's PCI address."))
	}
	e.ports(p)
}

func (p patient) configurable() bool { return p.running.Compare(mstflint.MinConfigurable) >= 0 }

func (e *examination) recovery(cause string) {
	e.add("recovery", true, cause, e.run("Restore its backup:", "fwkit restore", "FILE"),
		e.run("Or burn the vendor's image, with the sticker's GUID and MAC:", "fwkit flash", "--recover", "--guid", "G", "--mac", "M", "IMAGE"))
}

func (e *examination) flashContent(ctx context.Context, p *patient) {
	card, err := e.Open(ctx, e.device)
	if err != nil {
		e.unreachable(err)
		return
	}
	defer card.Close()
	if card.QueryErr != nil {
		e.recovery(fmt.Sprintf("The card's flash holds no image that can be queried (%v).", card.QueryErr))
		return
	}
	query := card.Query
	if err := card.Read(ctx); err != nil {
		e.add("unreadable", true, fmt.Sprintf("The card's image cannot be read: %v.", err), say("Try again. No backup can be made until it can."))
	} else if err := card.Image.Image.Damage(); err != nil {
		e.add("damaged", true, fmt.Sprintf("On the card %v.", err), say("Flash or restore it before the next boot."))
	}
	p.running, p.identity, p.image = cmp.Or(query.Running, p.running, query.Version), query.Identity, card.Image
	if (query.Version.Major != 0 && p.running != query.Version) || (p.PSID != "" && query.PSID != "" && p.PSID != query.PSID) {
		e.add("power-cycle", true, fmt.Sprintf("A burn awaits a power cycle: the flash holds %s for %s, and the card still runs its earlier firmware, %s.",
			query.Version, query.PSID, p.running), say("Power off the machine and turn it on again. A warm reboot may not do."))
	}
	setIdentity := e.run("Burn the same image again, with the sticker's GUID and MAC:", "fwkit flash", "--guid", "G", "--mac", "M", "IMAGE")
	switch infiniBand := p.image != nil && p.image.Traits().InfiniBand; {
	case identity.Placeholder(p.identity):
		e.add("placeholder-guids", true, fmt.Sprintf("The card has placeholder GUIDs or MACs (%s, %s), as --use_image_guids leaves them. Two such cards collide on a network.",
			p.identity.GUIDs[0], p.identity.MACs[0]), setIdentity)
	case identity.Unset(p.identity) && infiniBand:
		e.add("unset-guids", true, "The card's GUIDs are all ff, and collide on an InfiniBand fabric.",
			e.run("Burn the same image again, which derives them from the MAC:", "fwkit flash", "IMAGE"))
	case identity.Unset(p.identity):
		e.add("unset-guids", false, "The card's GUIDs are all ff, which is normal for Ethernet firmware.", say("`fwkit flash` derives them from the MAC when an image has InfiniBand."))
	}
}

func (e *examination) unreachable(err error) {
	switch cause, _ := mstflint.CauseOf(err); {
	case errors.Is(err, card.ErrBusy):
		e.add("busy", true, "Another fwkit is working on this card.", say("Wait for it to end."))
	case cause == mstflint.Locked:
		e.add("flash-lock", true, "The card's flash lock (semaphore) is held, by a running mstflint or by one that was killed.",
			e.run("Make sure that no mstflint, flint or mstconfig runs: freeing the lock under a burn corrupts the flash. Then:", "mstflint", "--clear_semaphore"))
	case cause == mstflint.Crashed:
		e.add("mstflint-crashes", true, "mstflint crashes when it queries this card.", say(olderRelease))
	default:
		e.add("unreachable", true, fmt.Sprintf("The card cannot be reached: %v.", err), say("Check the name with `fwkit devices`, and fix any finding above."))
	}
}

func (e *examination) ports(p patient) {
	matching := func(is func(card.Port) bool) (numbers []string) {
		for _, port := range p.Ports {
			if is(port) {
				numbers = append(numbers, fmt.Sprint(port.Number))
			}
		}
		return numbers
	}
	subject := func(numbers []string) string {
		if len(numbers) == 1 {
			return "Port " + numbers[0] + " is"
		}
		return "Ports " + strings.Join(numbers, " and ") + " are"
	}
	if ports := matching(func(port card.Port) bool { return port.LinkLayer == "Ethernet" }); ports != nil {
		e.ethernet(p, subject(ports)+" in Ethernet mode")
	}
	if ports := matching(func(port card.Port) bool { return port.LinkLayer == "InfiniBand" && port.State == "INIT" }); ports != nil {
		e.add("no-subnet-manager", true, subject(ports)+" Initializing: the link is up, and no subnet manager has configured it.",
			finding.Step{Text: "Run one on any machine or switch of the fabric:", Command: "opensm -B"},
			say("A cable from port 1 to port 2 proves little: both share the board's wiring and clock."))
	}
	if ports := matching(func(port card.Port) bool { return port.LinkLayer == "InfiniBand" && port.Physical == "Polling" }); ports != nil {
		e.polling(p, subject(ports), ports[0])
	}
}

func (e *examination) ethernet(p patient, cause string) {
	const name = "ethernet-mode"
	compile := say("For InfiniBand, compile its keys with `fwkit patch --profile vpi --reference DIR`, or cross-flash VPI firmware.")
	hasKeys := func(s inicfg.Setting) bool { return inicfg.IsInfiniBandKey(s.Key) && s.Value.IsTrue() }
	switch {
	case p.image != nil && !slices.ContainsFunc(p.image.Config.Settings(), hasKeys):
		e.add(name, false, cause+", and the firmware has no InfiniBand keys.", compile)
	case p.image != nil && (!p.image.Traits().InfiniBand || p.image.Image.Has(fwimage.StaleSize)):
		e.add(name, true, cause+". The InfiniBand keys look to be in the firmware's INI text alone, which the card never reads.", compile)
	case p.running.Major != 0 && !p.configurable():
		e.add(name, true, cause+", and mstconfig cannot change that on this firmware. InfiniBand keys that were added to the INI text alone have no effect.", compile)
	default:
		e.add(name, true, cause+".", finding.Step{Text: "If you want InfiniBand, set the type and reboot:", Command: card.LinkTypeCommand(e.device, len(p.Ports))})
	}
}

func (e *examination) polling(p patient, subject, port string) {
	fix := []finding.Step{
		say("Check the cable, and that the other end is InfiniBand and powered."),
		{Text: "Force the slowest link, SDR at 1x, as a test (forum advice, with no reported result):",
			Command: fmt.Sprintf("ibportstate -C %s -P %s -D 0 %[2]s speed 1 width 1 reset", shellescape.Quote(p.Name), port)},
	}
	board, cause := e.Board, subject+" Polling: no link partner is heard."
	if board == nil {
		board = e.Store.Oldest(p.identity)
	}
	var suspects []inicfg.Change
	if board != nil && p.image != nil && p.image.Config != nil {
		suspects = slices.DeleteFunc(inicfg.Diff(board.Config.Compiled(), p.image.Config.Compiled()), func(c inicfg.Change) bool {
			return c.Category != inicfg.Wiring || profiles.IsInfiniBandWiring(c)
		})
	}
	switch {
	case len(suspects) > 0:
		cause += fmt.Sprintf(" The firmware is wired differently from the board (%s), in the keys below. They are suspects, not a diagnosis.", board.Name)
		fix = append(fix, say("Try the board's values one at a time: `fwkit patch --set KEY=VALUE --reference DIR --allow wiring`."))
	case board == nil || (e.Board == nil && p.image != nil && board.PSID() == p.image.PSID()):
		fix = append(fix, say("If the card was cross-flashed, give --board with its original backup or a built-in board, to list the wiring keys that differ."))
	case p.image != nil:
		cause += fmt.Sprintf(" The firmware's wiring keys are those of %s.", board.Name)
	}
	e.add("polling", true, cause, fix...)
	e.Findings[len(e.Findings)-1].Suspects = suspects
}
