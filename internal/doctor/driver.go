package doctor

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/offer"
)

// refusals has the words by which the kernel's log shows why the driver has refused a card.
var refusals = []struct {
	words  []string
	advice string
	// needsFewerVFs adds the commands that lower the driver's option.
	needsFewerVFs bool
}{
	{
		words: []string{"Cannot enable PCI device", "Missing DCS", "Missing UAR", "Couldn't get PCI resources"},
		advice: "The machine gave the card no memory space. Turn on decoding above 4 GB in the BIOS, " +
			"or give the card fewer virtual functions with `fwkit config --vfs`.",
	},
	{
		words:         []string{"Requested more VF's"},
		advice:        "The driver's option num_vfs asks for more virtual functions than it can handle.",
		needsFewerVFs: true,
	},
	{
		words:  []string{"Failed to obtain HW semaphore", "did not come back after reset", "Failed to reset HCA"},
		advice: "A tool held the chip, or it does not boot from its flash. " + card.PowerCycleAdvice,
	},
	{
		words: []string{"go bit not cleared", "QUERY_FW command failed", "Failed to start FW"},
		advice: "The firmware hangs. If that began with a burn, undo it with `fwkit restore --last`. " +
			"Owners have also traced this to the BIOS, and to a kernel without MSI.",
	},
	{
		words:  []string{"bigger than PCI resource"},
		advice: "Probably the BAR has grown since the last boot. Reboot the machine.",
	},
	{
		words:  []string{"invalid mac burned"},
		advice: "A port has no valid MAC. Give it the one on its sticker with `fwkit flash --mac`.",
	},
}

// lastInLog returns the kernel's latest message about the card that has any of the words, or "".
func (e *examination) lastInLog(words ...string) string {
	for _, message := range slices.Backward(e.log()) {
		if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(message, word) }) {
			return message
		}
	}
	return ""
}

// checkDriver reports whether this machine's driver may show the card's ports.
func (e *examination) checkDriver() (goOn bool) {
	switch {
	case e.Adapter.IsPassedThrough():
		e.add(note(PassedThrough, "The card is set aside for a virtual machine ("+e.Adapter.Driver+"), "+
			"so its ports show only there.", finding.Say("Stop that machine before you change the card.")))
	case e.Refused():
		e.add(e.driverRefused())
	default:
		e.checkVFs()
		return true
	}
	return false
}

func (e *examination) driverRefused() finding.Finding {
	const message = "The driver mlx4_core is loaded, and has not taken the card."
	for _, refusal := range refusals {
		said := e.lastInLog(refusal.words...)
		if said == "" {
			continue
		}
		found := problem(
			DriverRefused,
			fmt.Sprintf("%s The kernel's log says: %s", message, said),
			finding.Say(refusal.advice),
		)
		if refusal.needsFewerVFs {
			found.Next = append(found.Next, e.stepsToVFs(e.offeredVFs())...)
		}
		return found
	}
	if e.Adapter.AskedVFs > offer.MostVFs+1 {
		return problem(DriverRefused, fmt.Sprintf("%s It refuses every card with %s=%d.", message, card.VFsOption,
			e.Adapter.AskedVFs), e.stepsToVFs(e.offeredVFs())...)
	}
	return problem(
		DriverRefused,
		message,
		finding.Run("The kernel's log may say why:", "sh", "-c", "dmesg | grep mlx4").AsRoot(),
	)
}

func (e *examination) offeredVFs() int {
	if e.Adapter.TotalVFs == 0 && e.Firmware != nil {
		return min(e.Offer().Sizes.VFs, offer.MostVFs)
	}
	return min(e.Adapter.TotalVFs, offer.MostVFs)
}

func (e *examination) stepsToVFs(count int) []finding.Step {
	return append(e.Host.WithInitramfs(e.Host.VFSteps(count)), finding.Say("Then reboot the machine."))
}

func (e *examination) checkVFs() {
	adapter := e.Adapter
	if !adapter.LacksVFs() {
		return
	}
	message := fmt.Sprintf("The driver was asked for %d virtual functions, and has made none.", adapter.AskedVFs)
	switch {
	case adapter.TotalVFs == 0: // The option may be meant for another card.
		e.add(note(VFsMissing, message+" This card's running firmware offers none.", e.hint(offer.SRIOV)))
	case adapter.AskedVFs > adapter.TotalVFs:
		e.add(problem(VFsMissing, fmt.Sprintf("%s The firmware offers only %d.", message, adapter.TotalVFs),
			e.stepsToVFs(e.offeredVFs())...))
	default:
		if said := e.lastInLog("not enough MMIO resources"); said != "" {
			message += " The kernel's log says: " + said
		}
		e.add(problem(VFsMissing, message, finding.Say(card.MakeRoomForVFs())))
	}
}
