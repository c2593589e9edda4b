package simcard

import (
	"fmt"
	"maps"
	"os"
	"strconv"
	"strings"

	"fwkit/fwimage"
)

// setting is one row of mstconfig's table.
type setting struct {
	name string
	// record names the group of settings that is checked and written as one.
	record       string
	defaultValue int
	highest      int
	// words are the names of the values, if they have any.
	words map[int]string
}

func perPort(name string, port int) string { return fmt.Sprintf("%s_P%d", name, port) }

// settings lists what the firmware offers to mstconfig, in the order of its records.
func (f firmware) settings() []setting {
	onOff := map[int]string{0: "False", 1: "True"}
	sriov := f.read(field{table: 1, address: 0x1f0c0, bit: 20, width: 1, otherwise: 1})
	vfs := f.read(field{table: 1, address: 0x1fdec, bit: 16, width: 16, otherwise: 8})
	bar := f.read(field{table: 1, address: 0x1f0c0, bit: 26, width: 6, otherwise: 3})
	list := []setting{
		{name: "SRIOV_EN", record: "sriov", defaultValue: sriov, highest: 1, words: onOff},
		{name: "NUM_OF_VFS", record: "sriov", defaultValue: vfs, highest: 126},
	}
	for port := 1; port <= f.portCount() && f.offersLinkType(); port++ {
		name := perPort("LINK_TYPE", port)
		types := map[int]string{infiniBand: "IB", ethernet: "ETH", either: "VPI"}
		list = append(list, setting{name: name, record: name, defaultValue: either, highest: either, words: types})
	}
	list = append(list, setting{name: "LOG_BAR_SIZE", record: "bar", defaultValue: bar, highest: 9})
	for port := 1; port <= f.portCount(); port++ {
		record := perPort("boot", port)
		protocols := map[int]string{0: "None", 1: "PXE", 2: "iSCSI", 3: "Both"}
		list = append(list,
			setting{name: perPort("BOOT_OPTION_ROM_EN", port), record: record, defaultValue: 1, highest: 1, words: onOff},
			setting{name: perPort("LEGACY_BOOT_PROTOCOL", port), record: record, defaultValue: 1, highest: 3, words: protocols},
		)
	}
	return list
}

func (s setting) format(value int) string {
	if word, named := s.words[value]; named {
		return fmt.Sprintf("%s(%d)", word, value)
	}
	return strconv.Itoa(value)
}

// parse takes a number, or a word in any case. It does not take the printed form, IB(1).
func (s setting) parse(text string) (int, bool) {
	for value, word := range s.words {
		if strings.EqualFold(word, text) {
			return value, true
		}
	}
	value, err := strconv.ParseUint(text, 0, 31)
	return int(value), err == nil
}

func (s setting) accepts(value int) bool {
	_, named := s.words[value]
	return value <= s.highest && (named || s.words == nil)
}

// configuring is one run of the stand-in for mstconfig.
type configuring struct {
	*call
	settings []setting
}

// Mstconfig is the main function of the stand-in for mstconfig.
func Mstconfig() {
	c := configuring{call: newCall(3)}
	version := releaseFrom("SIMCARD_CONFIG_RELEASE", "SIMCARD_RELEASE")
	if c.has("v") {
		fmt.Printf("mstconfig, mstflint %s, Git SHA Hash: N/A\n", version)
		return
	}
	if !c.open() {
		c.fail("Failed to open the device")
	}
	running, booted := c.running()
	if !booted || version.minor() >= 26 {
		c.fail("Unsupported device")
	}
	// The real tool says this of a busy card too.
	oldest := fwimage.Version{Major: 2, Minor: 31, Subminor: 5000}
	if running.Info().Version.Compare(oldest) < 0 || c.State().Locked {
		c.fail("Failed to open device: %s. Unsupported FW (version 2.31.5000 or above required for CX3/PRO)", c.flags["d"])
	}
	c.settings = running.settings()
	switch c.command[0] {
	case "q", "query":
		c.query()
	case "s", "set":
		c.set(c.command[1:])
	case "r", "reset":
		c.reset()
	default:
		c.fail("Unsupported command %q", c.command[0])
	}
}

// nextBoot returns every setting's stored value, or else its default.
func (c configuring) nextBoot() map[string]int {
	values := map[string]int{}
	for _, s := range c.settings {
		values[s.name] = s.defaultValue
	}
	maps.Copy(values, c.State().Stored)
	return values
}

func (c configuring) printHeader(columns ...string) {
	chip := "ConnectX3"
	if c.State().Hardware.ID == proHardwareID {
		chip = "ConnectX3Pro"
	}
	fmt.Printf("\nDevice #1:\n----------\n\nDevice type:    %-16s\nDevice:         %s\n\n", chip, c.flags["d"])
	printRow("", "Configurations:", columns...)
}

func printRow(lead, name string, values ...string) {
	fmt.Printf("%-45s", lead+name)
	for _, value := range values {
		fmt.Printf("%-16s", value)
	}
	fmt.Println()
}

const rowIndent = "         "

func (c configuring) query() {
	if c.has("e") {
		c.printHeader("Default", "Next Boot")
	} else {
		c.printHeader("Next Boot")
	}
	if c.reach(AtSettings) == Fail || (c.State().Records > 0 && c.reach(AtSettingsReadBack) == Fail) {
		c.fail("Failed to query device current configuration")
	}
	values := c.nextBoot()
	for _, s := range c.settings {
		value := values[s.name]
		switch {
		case !c.has("e"):
			printRow(rowIndent, s.name, s.format(value))
		case value == s.defaultValue:
			printRow(rowIndent, s.name, s.format(s.defaultValue), s.format(value))
		default:
			printRow("*"+rowIndent[1:], s.name, s.format(s.defaultValue), s.format(value))
		}
	}
	if c.has("e") {
		fmt.Println("The '*' shows parameters with next value different from default/current value.")
	}
}

// confirm asks before a change. The stand-in has no terminal, so only -y says yes.
func (c configuring) confirm(question string) {
	fmt.Printf("\n %s (y/n) [n] : ", question)
	if !c.has("y") {
		fmt.Println("\n-E- Aborted by user.")
		os.Exit(2)
	}
	fmt.Print("y\nApplying... ")
}

func (c configuring) failToApply(reason string) {
	fmt.Println("Failed!")
	c.fail("%s", reason)
}

func printDone() { fmt.Println("Done!\n-I- Please reboot machine to load new configurations.") }

func (c configuring) reset() {
	c.confirm(fmt.Sprintf("Reset configuration for device %s?", c.flags["d"]))
	c.Update(func(s *State) { s.Records++ })
	switch c.reach(AtReset) {
	case Fail:
		c.failToApply("Failed to reset configurations")
	case Lie:
	default:
		c.Update(func(s *State) { s.Stored = nil })
	}
	printDone()
}
