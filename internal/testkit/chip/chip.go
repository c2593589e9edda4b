// Package chip is an emulated ConnectX-3 on which tests run the real mstflint and mstconfig. It
// needs Linux and gcc, but no root. It has not been compared with a card.
//
// A chip is a folder. Its bin holds an mstflint and an mstconfig that run the real tool with the
// emulator preloaded, so that the tool reaches this chip and no real device:
//
//	c := chip.New(t, t.TempDir(), chip.Debian12, image)
//	c.SetFor(chip.Burn, "CHIP_CUT=3")
//	command := exec.Command("fwkit", "flash", "-d", chip.Address, "update.bin")
//	command.Env = append(os.Environ(), c.Env()...)
//
// The emulator is in the folder c, and c/chip.h lists its variables and faults. Methods panic if
// the chip's own files cannot be read or written.
package chip

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
)

// Address is the PCI address of every chip. Each has a sysfs of its own.
const Address = "0000:04:00.0"

// Chip is an emulated card, and the machine around it.
type Chip struct {
	// Dir is the root of that machine: it holds sys and etc/modprobe.d.
	Dir string
}

// New is Create for a test. If something that the chip needs is absent, the test is skipped. In
// CI, it fails.
func New(t testing.TB, dir string, release Release, image []byte) Chip {
	t.Helper()
	c, err := Create(dir, release, image)
	demand(t, err)
	return c
}

func demand(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errAbsent) {
		judge.Absent(t, err.Error())
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Create makes a chip that holds image and has booted, with the tools of a release. It is the
// first chip that the image is for. With nil it is a ConnectX-3 Pro with an erased flash.
func Create(dir string, release Release, image []byte) (Chip, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Chip{}, err
	}
	c := Chip{Dir: dir}
	for _, name := range []string{"mstflint", "mstconfig"} {
		if err := c.install(name, release); err != nil {
			return Chip{}, err
		}
	}
	must(os.MkdirAll(c.path("etc/modprobe.d"), 0o777))
	c.write("flash", erased(FlashSize))
	c.SetImage(image)
	c.write("variables/any", nil)
	if parsed, err := fwimage.Parse(image); err == nil {
		if chips := parsed.Info().Hardware; len(chips) > 0 && chips[0].Chip().Supported() {
			c.Set(fmt.Sprintf("CHIP_HW=%#x", uint32(chips[0].Revision)<<16|uint32(chips[0].ID)))
		}
	}
	return c, c.boot()
}

// Bin returns the folder of the chip's mstflint and mstconfig.
func (c Chip) Bin() string { return c.path("bin") }

// Sysfs returns the folder that stands for /sys.
func (c Chip) Sysfs() string { return c.path("sys") }

// PCIDir returns the card's folder in sysfs. Each boot makes it anew.
func (c Chip) PCIDir() string { return filepath.Join(c.Sysfs(), "bus/pci/devices", Address) }

// Env returns the variables with which fwkit finds this chip and its tools.
func (c Chip) Env() []string {
	return []string{
		"PATH=" + c.Bin() + string(os.PathListSeparator) + os.Getenv("PATH"),
		"FWKIT_SYSFS=" + c.Sysfs(),
		"FWKIT_LOCK_DIR=" + c.Dir,
	}
}

// PowerCycle turns the machine off and on. That frees the semaphores, and the chip boots what its
// flash holds.
func (c Chip) PowerCycle() { must(c.boot()) }

func (c Chip) boot() error {
	c.remove("power")
	// Any program boots the chip. This one opens no device, and so also shows safely that the emulator loads.
	output, _ := exec.Command(filepath.Join(c.Bin(), "mstflint"), "-v").CombinedOutput()
	if !c.has("power") {
		return fmt.Errorf("the chip does not boot: %s", output)
	}
	return nil
}

// Mstflint runs the real mstflint in Dir, with -d and the address before args. It returns the
// output and the exit code, which is -1 if a signal has ended the tool.
func (c Chip) Mstflint(args ...string) (output string, code int) { return c.run("mstflint", args) }

// Mstconfig is Mstflint for mstconfig.
func (c Chip) Mstconfig(args ...string) (output string, code int) { return c.run("mstconfig", args) }

func (c Chip) run(name string, args []string) (output string, code int) {
	command := exec.Command(filepath.Join(c.Bin(), name), append([]string{"-d", Address}, args...)...)
	command.Dir = c.Dir
	printed, err := command.CombinedOutput()
	if command.ProcessState == nil {
		panic(err)
	}
	return string(printed), command.ProcessState.ExitCode()
}

// Locked reports whether the flash semaphore is taken: by a tool that is running, or by one that
// was killed.
func (c Chip) Locked() bool {
	const flashSemaphore = 0xf03fc
	registers := c.read("power")
	return len(registers) > flashSemaphore && wordAt(registers, flashSemaphore) != 0
}

// Running returns the version of the firmware that has booted, or "" in flash recovery.
func (c Chip) Running() string {
	text, _ := os.ReadFile(filepath.Join(c.PCIDir(), "infiniband/mlx4_0/fw_ver"))
	return strings.TrimSpace(string(text))
}

func (c Chip) path(name string) string { return filepath.Join(c.Dir, name) }

func (c Chip) has(name string) bool {
	_, err := os.Stat(c.path(name))
	return err == nil
}

// read returns nothing for a file that is not there yet.
func (c Chip) read(name string) []byte {
	data, err := os.ReadFile(c.path(name))
	if !errors.Is(err, os.ErrNotExist) {
		must(err)
	}
	return data
}

func (c Chip) write(name string, data []byte) {
	must(os.MkdirAll(filepath.Dir(c.path(name)), 0o777))
	must(os.WriteFile(c.path(name), data, 0o666))
}

func (c Chip) remove(name string) { must(os.RemoveAll(c.path(name))) }

func must(err error) {
	if err != nil {
		panic(err)
	}
}
