package simcard

import (
	"cmp"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"fwkit/fwimage"
)

// call is one run of the stand-in.
type call struct {
	Card
	flags   map[string]string
	command []string
	signals chan os.Signal
}

func (c *call) has(flag string) bool { _, given := c.flags[flag]; return given }

// fail prints to standard output, as mstflint does.
func (c *call) fail(format string, values ...any) {
	fmt.Printf("-E- "+format+"\n", values...)
	os.Exit(1)
}

func start(args []string) *call {
	c := &call{flags: map[string]string{}, signals: make(chan os.Signal, 1)}
	signal.Notify(c.signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	for rest := args; len(rest) > 0; rest = rest[1:] {
		name := strings.TrimLeft(rest[0], "-")
		switch {
		case name == rest[0]:
			c.command = append(c.command, name)
		case c.command != nil:
			c.fail("Specifying options flags after command is not allowed.")
		case slices.Contains([]string{"d", "i", "guid", "guids", "mac", "macs", "vsd"}, name):
			c.flags[name], rest = rest[1], rest[1:]
		default:
			c.flags[name] = ""
		}
	}
	if c.has("v") {
		return c
	}
	c.Dir = filepath.Join(os.Getenv("SIMCARD_DIR"), c.flags["d"])
	if _, err := os.Stat(c.path("flash")); err != nil || c.State().PowerOff {
		c.fail("Cannot open Device: %s. No such file or directory. MFE_CR_ERROR", c.flags["d"])
	}
	c.Update(func(s *State) { s.Calls = append(s.Calls, args) })
	return c
}

// reach lets a fault strike, and returns one that the caller must act out.
func (c *call) reach(step Step) Fault {
	fault := c.State().Faults[step]
	switch fault {
	case Crash:
		process, _ := os.FindProcess(os.Getpid())
		must(process.Kill())
		select {}
	case PowerCut:
		c.Update(func(s *State) { s.PowerOff, s.Locked = true, false })
		c.fail("Flash access failed: MFE_CR_ERROR")
	case Hang:
		must(os.WriteFile(c.path("waiting"), nil, 0o666))
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && len(c.signals) == 0; time.Sleep(5 * time.Millisecond) {
			if _, err := os.Stat(c.path("go")); err == nil {
				break
			}
		}
	}
	if len(c.signals) > 0 { // it abandons even a burn
		fmt.Printf(" Received signal %d. Cleaning up ...\n", <-c.signals)
		c.Update(func(s *State) { s.Locked = false })
		os.Exit(130)
	}
	return fault
}

// Mstflint is the main function of the stand-in for mstflint.
func Mstflint() {
	c := start(os.Args[1:])
	if c.has("v") {
		fmt.Printf("mstflint, mstflint %s, Git SHA Hash: N/A\n", cmp.Or(os.Getenv("SIMCARD_RELEASE"), "4.21.0"))
		return
	}
	if c.State().Locked {
		c.fail(`Cannot open Device: %s. Can not obtain Flash semaphore. You can run "flint -clear_semaphore -d <device>" to force semaphore unlock. See help for details.`, c.flags["d"])
	}
	switch c.command[0] {
	case "q":
		c.query()
	case "hw":
		c.reach(AtHardware)
		hardware := c.State().Hardware
		fmt.Printf("HW Info:\n  %-24s%d\n  %-24s%#x\nFlash Info:\n  %-24s%s\n  %-24s%#x\n", "HwDevId", hardware.ID, "HwRevId", hardware.Revision, "Type", "SIMULATED", "TotalSize", flashSize)
	case "ri":
		c.read(c.command[1])
	case "b":
		c.burn()
	default:
		c.fail("Unknown command %q", c.command[0])
	}
}

// queryable checks only the ROM's CRC, as a query of a card does.
func (c *call) queryable() *fwimage.Image {
	image := c.Boots()
	if image == nil {
		return nil
	}
	for _, section := range image.Sections() {
		if section.Type == fwimage.SectionROM && slices.ContainsFunc(image.Check(), func(p fwimage.Problem) bool { return p.Offset == section.Offset }) {
			return nil
		}
	}
	return image
}

func (c *call) query() {
	c.reach(AtQuery)
	image := c.queryable()
	if image == nil {
		c.fail("Failed to query device: %s. No valid image found", c.flags["d"])
	}
	info, id := image.Info(), image.Identity()
	row := func(name, value string) { fmt.Printf("%-23s%s\n", name+":", value) }
	row("Image type", "FS2")
	row("FW Version", info.Version.String())
	if running := c.State().Running; running != "" && running != info.Version.String() {
		row("FW Version(Running)", running)
	}
	row("Device ID", fmt.Sprint(info.DeviceID))
	row("Description", "Node             Port1            Port2            Sys image")
	row("GUIDs", strings.Trim(fmt.Sprint(id.GUIDs), "[]")+" ")
	row("MACs", fmt.Sprintf("%21s%s     %s", "", id.MACs[0], id.MACs[1]))
	row("VSD", info.VSD)
	row("PSID", info.PSID)
}

func (c *call) read(path string) {
	must(os.WriteFile(path, nil, 0o666)) // it truncates first
	c.Update(func(s *State) { s.Reads++ })
	fault := c.reach(Step(fmt.Sprint("read", c.State().Reads)))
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

// Mstconfig is the main function of the stand-in for mstconfig. It only queries.
func Mstconfig() {
	c := start(os.Args[1:])
	if running, _ := fwimage.ParseVersion(c.State().Running); running.Compare(fwimage.Version{Major: 2, Minor: 31, Subminor: 5000}) < 0 {
		fmt.Printf("-E- Failed to open device: %s. Unsupported FW (version 2.31.5000 or above required for CX3/PRO)\n", c.flags["d"])
		os.Exit(3)
	}
	fmt.Printf("\nDevice #1:\n----------\n\nDevice type:    ConnectX3Pro\n\nConfigurations:%30sNext Boot\n%9s%-36s%-16s\n", "", "", "LINK_TYPE_P1", "VPI(3)")
}
