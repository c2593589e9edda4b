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
)

// call is one run of a stand-in.
type call struct {
	Card
	args    []string
	flags   map[string]string
	command []string
	// errorCode is the exit code of a failure.
	errorCode int
	signals   chan os.Signal
}

// newCall reads the command line. Flags come first, with one dash or two.
func newCall(errorCode int) *call {
	withValue := []string{"d", "i", "guid", "guids", "mac", "macs", "vsd"}
	c := &call{args: os.Args[1:], flags: map[string]string{}, errorCode: errorCode, signals: make(chan os.Signal, 1)}
	signal.Notify(c.signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	for i := 0; i < len(c.args); i++ {
		name := strings.TrimLeft(c.args[i], "-")
		switch {
		case name == c.args[i]:
			c.command = append(c.command, name)
		case c.command != nil:
			c.fail("Specifying options flags after command is not allowed.")
		case !slices.Contains(withValue, name):
			c.flags[name] = ""
		case i+1 == len(c.args) || c.args[i+1] == "":
			c.fail("Bad input parameter")
		default:
			i++
			c.flags[name] = c.args[i]
		}
	}
	if c.command == nil && !c.hasAny("v", "clear_semaphore") {
		c.fail("No command found.")
	}
	return c
}

func (c *call) has(flag string) bool {
	_, given := c.flags[flag]
	return given
}

func (c *call) hasAny(flags ...string) bool { return slices.ContainsFunc(flags, c.has) }

// fail prints to standard output, as the real tools do.
func (c *call) fail(format string, values ...any) {
	fmt.Printf("-E- "+format+"\n", values...)
	os.Exit(c.errorCode)
}

// release is a version of the tools, such as 4.21.0.
type release string

func releaseFrom(variables ...string) release {
	var values []string
	for _, name := range variables {
		values = append(values, os.Getenv(name))
	}
	return release(cmp.Or(cmp.Or(values...), "4.21.0"))
}

// minor returns the 21 of 4.21.0.
func (r release) minor() int {
	var minor int
	_, err := fmt.Sscanf(string(r), "4.%d", &minor)
	must(err)
	return minor
}

// open finds the card that -d names, and reports whether the tools would open it.
func (c *call) open() bool {
	for _, name := range folderNames(c.flags["d"]) {
		c.Dir = filepath.Join(os.Getenv("SIMCARD_DIR"), name)
		if _, err := os.Stat(c.path("flash")); err != nil {
			continue
		}
		state := c.State()
		if state.PowerOff {
			return false
		}
		c.Update(func(s *State) { s.Calls = append(s.Calls, c.args) })
		return slices.Contains([]uint16{0x1003, 0x1007, plainRecoveryID, proRecoveryID}, state.PCIDevice)
	}
	return false
}

// folderNames lists the folders that a device's name may stand for. The tools know PCI
// addresses and names such as mlx4_0, but no renamed RDMA device such as ibp4s0.
func folderNames(device string) []string {
	address := strings.TrimPrefix(device, "pciconf-")
	names := []string{address, "0000:" + address, strings.TrimPrefix(address, "0000:")}
	if !strings.HasPrefix(device, "mlx4_") {
		return names
	}
	states, _ := filepath.Glob(filepath.Join(os.Getenv("SIMCARD_DIR"), "*", "state.json"))
	for _, path := range states {
		card := Card{filepath.Dir(path)}
		if _, err := os.Stat(filepath.Join(card.State().pciDir(), "infiniband", device)); err == nil {
			names = append(names, filepath.Base(card.Dir))
		}
	}
	return names
}

// reach lets a fault strike at a step. It returns a fault that the caller must act out.
func (c *call) reach(step Step) Fault {
	fault := c.State().Faults[step]
	switch fault {
	case Crash:
		crash()
	case PowerCut:
		c.Update(func(s *State) { s.PowerOff = true })
		c.unlock()
		c.fail("Flash access failed: MFE_CR_ERROR")
	case Hang:
		c.hang()
	}
	if len(c.signals) > 0 { // the real mstflint abandons even a burn
		fmt.Printf(" Received signal %d. Cleaning up ...\n", <-c.signals)
		c.unlock()
		os.Exit(130)
	}
	return fault
}

func (c *call) unlock() { c.Update(func(s *State) { s.Locked = false }) }

func crash() {
	process, _ := os.FindProcess(os.Getpid())
	must(process.Kill())
	select {}
}

// hang makes the file "waiting", and waits for the file "go", a signal, or a minute.
func (c *call) hang() {
	must(os.WriteFile(c.path("waiting"), nil, 0o666))
	deadline := time.Now().Add(time.Minute)
	for time.Now().Before(deadline) && len(c.signals) == 0 {
		if _, err := os.Stat(c.path("go")); err == nil {
			return
		}
		time.Sleep(5 * time.Millisecond)
	}
}
