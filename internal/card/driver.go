package card

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fwkit/internal/finding"
	"fwkit/internal/system"
)

// This file reads how Linux's driver is set up, and gives the commands that change that.

const coreDriver = "mlx4_core"

// The options of the driver. They hold for every ConnectX-3 in the machine.
const (
	PortTypesOption = "port_type_array"
	VFsOption       = "num_vfs"
)

// DriverOption is the statement of an option that counts. It is zero if no file has one.
type DriverOption struct {
	Value string
	File  string
	line  int
	// name is as the file spells it.
	name string
}

// DriverIsLoaded reports whether the kernel has mlx4_core, whether or not that has taken a card.
func (h Host) DriverIsLoaded() bool {
	_, err := os.Stat(filepath.Join(h.Sysfs, "module", coreDriver))
	return err == nil
}

// DriverOption reads modprobe.d as modprobe does: in the order of the names, so that the last value wins.
func (h Host) DriverOption(name string) (option DriverOption) {
	sameName := func(word, other string) bool { return strings.ReplaceAll(word, "-", "_") == other }
	for _, fileName := range listSysfs(h.DriverOptionsDir()) {
		if filepath.Ext(fileName) != ".conf" {
			continue
		}
		file := filepath.Join(h.DriverOptionsDir(), fileName)
		text, _ := os.ReadFile(file) // modprobe passes over such a file too.
		isOurs, goesOn := false, false
		for i, line := range strings.Split(string(text), "\n") {
			line, endsOpen := strings.CutSuffix(strings.TrimSpace(line), `\`)
			words := strings.Fields(line)
			if !goesOn {
				isOurs = len(words) > 1 && words[0] == "options" && sameName(words[1], coreDriver)
			}
			goesOn = endsOpen
			for _, word := range words {
				if key, value, _ := strings.Cut(word, "="); isOurs && sameName(key, name) {
					option = DriverOption{Value: strings.Trim(value, `"`), File: file, line: i + 1, name: key}
				}
			}
		}
	}
	return option
}

// Sum adds up a value such as 4,4,0, which gives a number for each kind of VF.
func (o DriverOption) Sum() (sum int) {
	for part := range strings.SplitSeq(o.Value, ",") {
		number, _ := strconv.Atoi(part)
		sum += number
	}
	return sum
}

// askedVFs is what the running driver was given. Where that cannot be read, the files stand in.
func (h Host) askedVFs() int {
	if running := readSysfs(h.Sysfs, "module", coreDriver, "parameters", VFsOption); running != "" {
		return DriverOption{Value: running}.Sum()
	}
	return h.DriverOption(VFsOption).Sum()
}

// setDriverOption changes the line that counts, because a new file might sort before it and lose.
// It gives no step if the option has the value already.
func (h Host) setDriverOption(text, name, value string) []finding.Step {
	const effect = " It holds for every ConnectX-3 from the next boot on, and drops no link before that"
	old := h.DriverOption(name)
	switch {
	case old.Value == value:
		return nil
	case old.File != "":
		edit := fmt.Sprintf("%ds/%s=[^[:space:]]*/%s=%s/g", old.line, old.name, name, value)
		return []finding.Step{finding.Run(fmt.Sprintf("%s%s. The option is in %s:", text, effect, old.File),
			"sed", "-i", edit, old.File).AsRoot()}
	}
	file := shellescape.Quote(filepath.Join(h.DriverOptionsDir(), "fwkit-mlx4.conf"))
	appendLine := fmt.Sprintf("echo options %s %s=%s >> %s", coreDriver, name, value, file)
	return []finding.Step{finding.Run(text+effect+":", "sh", "-c", appendLine).AsRoot()}
}

// WithInitramfs ends steps that change the driver's options, because the initramfs has its own copy of those.
func (h Host) WithInitramfs(steps []finding.Step) []finding.Step {
	if len(steps) == 0 || system.Current() != system.Linux {
		return steps
	}
	if _, err := os.Stat(h.root("etc/initramfs-tools")); err != nil {
		return append(steps, finding.Say("If the initramfs holds mlx4_core, rebuild it."))
	}
	return append(steps, finding.Run("Put that into the initramfs too:", "update-initramfs", "-u").AsRoot())
}

// VFSteps has the driver make a number of virtual functions. None appears without that.
func (h Host) VFSteps(count int) []finding.Step {
	switch {
	case count == 0 && h.DriverOption(VFsOption).Sum() == 0:
		return nil
	case system.Current() != system.Linux:
		return say(fmt.Sprintf("Tell the system's driver to make %d virtual functions.", count))
	}
	return h.setDriverOption(
		fmt.Sprintf("Have the driver make %d virtual functions.", count),
		VFsOption,
		strconv.Itoa(count),
	)
}

// MakeRoomForVFs is for a machine that has no virtual functions yet.
func MakeRoomForVFs() string {
	const inBIOS = "Turn on SR-IOV, the IOMMU and decoding above 4 GB in the machine's BIOS."
	if system.Current() != system.Linux {
		return inBIOS
	}
	return inBIOS + " If no virtual function appears then, add pci=realloc to the kernel's command line."
}

// Refused reports a card that the loaded driver has not taken.
func (s State) Refused() bool {
	return s.Adapter.Ours && !s.Adapter.Recovery && s.Adapter.Driver == "" && s.Host.DriverIsLoaded()
}
