package simcard

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"fwkit/fwimage"
)

// Mstflint is the main function of the stand-in for mstflint.
func Mstflint() {
	c := newCall(1)
	version := releaseFrom("SIMCARD_RELEASE")
	if c.has("v") {
		fmt.Printf("mstflint, mstflint %s, Git SHA Hash: N/A\n", version)
		return
	}
	if !c.open() {
		c.fail("Cannot open Device: %s. No such file or directory. MFE_CR_ERROR", c.flags["d"])
	}
	if c.has("clear_semaphore") {
		c.unlock()
		return
	}
	if c.State().Locked {
		c.fail("Cannot open Device: %s. Can not obtain Flash semaphore. You can run "+
			`"flint -clear_semaphore -d <device>" to force semaphore unlock. See help for details.`, c.flags["d"])
	}
	c.failAsRelease(version)
	switch c.command[0] {
	case "q":
		c.query()
	case "hw":
		c.queryHardware()
	case "ri":
		c.read(c.command[1])
	case "b":
		c.burn()
	case "reset_cfg":
		c.ask("    Are you sure you want to reset the configuration?")
		c.Update(func(s *State) { s.Stored = nil })
	default:
		c.fail("Unknown command %q", c.command[0])
	}
}

// failAsRelease fails in the ways that users have reported of the releases from 4.30 on.
func (c *call) failAsRelease(version release) {
	switch {
	case version.minor() < 30:
	case version.minor() < 35:
		crash()
	case !strings.HasPrefix(c.flags["d"], "pciconf-"):
		fmt.Println("FATAL - crspace read (0xf0014) failed: Invalid argument")
		c.fail("Cannot open Device: %s. Invalid argument. MFE_GENERAL_ERROR", c.flags["d"])
	}
}

// reachFlash is reach for a step at which mstflint reads or writes the flash.
func (c *call) reachFlash(step Step) Fault {
	fault := c.reach(step)
	if fault == Fail {
		c.unlock()
		c.fail("Flash access failed: MFE_TIMEOUT")
	}
	return fault
}

// queryable returns the card's image, or nil if a query fails. On a card, a query checks
// no CRC except the ROM's.
func (c *call) queryable() *fwimage.Image {
	image := c.Boots()
	if image == nil {
		return nil
	}
	for _, section := range image.Sections() {
		if section.Type == fwimage.SectionROM && !hasRightCRC(image.Bytes(), section) {
			return nil
		}
	}
	return image
}

func (c *call) query() {
	c.reachFlash(AtQuery)
	image := c.queryable()
	if image == nil {
		c.fail("Failed to query device: %s. No valid image found", c.flags["d"])
	}
	info := image.Info()
	id := image.Identity()
	row := func(name, value string) { fmt.Printf("%-23s%s\n", name+":", value) }
	row("Image type", "FS2")
	row("FW Version", info.Version.String())
	if running := c.State().Running; running != "" && running != info.Version.String() {
		row("FW Version(Running)", running)
	}
	row("Device ID", fmt.Sprint(info.DeviceID))
	row("Description", "Node             Port1            Port2            Sys image")
	guids := strings.Trim(fmt.Sprint(id.GUIDs), "[]") + " "
	if id.HasMACs {
		row("GUIDs", guids)
		row("MACs", fmt.Sprintf("%21s%s     %s", "", id.MACs[0], id.MACs[1]))
	} else {
		row("GUIDs", guids+"-W- Cannot get MAC address: Expecting 6 entries in guid section, got 4.")
	}
	row("VSD", info.VSD)
	row("PSID", info.PSID)
}

func (c *call) queryHardware() {
	c.reachFlash(AtHardware)
	state := c.State()
	protection := "Disabled"
	if state.WriteProtected {
		protection = "Bottom,32-Sectors"
	}
	row := func(name, value string) { fmt.Printf("  %-24s%s\n", name, value) }
	fmt.Println("HW Info:")
	row("HwDevId", fmt.Sprint(state.Hardware.ID))
	row("HwRevId", fmt.Sprintf("%#x", state.Hardware.Revision))
	fmt.Println("Flash Info:")
	row("Type", "SIMULATED")
	row("TotalSize", fmt.Sprintf("%#x", flashSize))
	row("Banks", "0x1")
	row("Flash0.WriteProtected", protection)
}

func (c *call) read(path string) {
	must(os.WriteFile(path, nil, 0o666)) // the real tool empties the file first
	c.Update(func(s *State) { s.Reads++ })
	fault := c.reachFlash(Step(fmt.Sprint("read", c.State().Reads)))
	image := c.Boots()
	if image == nil {
		c.fail("Cannot read image: No valid image found")
	}
	data := slices.Clone(image.Bytes())
	switch fault {
	case Flip:
		data[len(data)/2] ^= 4
	case DiskFull:
		data = data[:len(data)/2]
	case Lie:
		return
	}
	must(os.WriteFile(path, data, 0o666))
}
