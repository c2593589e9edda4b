//go:build unix

package cmd_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

const (
	device    = chip.Address
	stockPSID = "MT_1090111019"
	cardMAC   = fwimage.MAC(0xf45214aa0071)
)

// rig is a machine with one emulated card, and the real mstflint and mstconfig.
type rig struct {
	*testing.T
	dir     string
	card    chip.Chip
	release chip.Release
	env     []string
	mirror  *mirror.Mirror
}

func boardSpec(name string) testimage.Spec {
	board, _ := profiles.LookupBoard(name)
	spec := testimage.OfINI(board.Config.Bytes())
	spec.Version = board.Firmware
	return spec
}

// onCard gives a vendor's image a card's own identity and VSD.
func onCard(spec testimage.Spec) testimage.Spec {
	spec.Identity = fwimage.Identity{GUIDs: identity.GUIDsFromMAC(cardMAC), MACs: identity.MACsFrom(cardMAC)}
	spec.Identity.HasMACs = true
	spec.VSD = "mine"
	return spec
}

func updateSpec() testimage.Spec {
	spec := boardSpec("mcx354a-fcc")
	spec.Version.Subminor++
	return spec
}

// onBothReleases runs a test with the tools of Debian 12, and with those of Debian 13.
func onBothReleases(t *testing.T, test func(t *testing.T, release chip.Release)) {
	t.Parallel()
	for _, release := range chip.Releases() {
		t.Run(string(release), func(t *testing.T) { test(t, release) })
	}
}

// dirOnDisk is t.TempDir, but never in memory, where fwkit keeps no backups.
func dirOnDisk(t *testing.T) string {
	if !isInMemory(os.TempDir()) {
		return t.TempDir()
	}
	dir := judge.Must(os.MkdirTemp("/var/tmp", "fwkit-test-"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// rigWithoutCard needs nothing but Go. Its mstflint and mstconfig only fail, so that no test reaches a real card.
func rigWithoutCard(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, dir: dirOnDisk(t), mirror: mirror.Start(t)}
	for _, name := range []string{"mstflint", "mstconfig"} {
		r.write("bin/"+name, []byte("#!/bin/sh\nexit 1\n"))
		if err := os.Chmod(filepath.Join(r.dir, "bin", name), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	r.env = append(os.Environ(), "PATH="+r.dir+"/bin:"+os.Getenv("PATH"), "FWKIT_SYSFS="+r.dir+"/sys",
		"FWKIT_LOCK_DIR="+r.dir, "XDG_STATE_HOME="+r.dir, "TMPDIR="+r.dir,
		"FWKIT_MIRROR="+r.mirror.URL, "XDG_CACHE_HOME="+r.dir+"/.cache")
	r.write("update.bin", updateSpec().Build())
	return r
}

// plug gives the rig a card whose ports have a link. The chip's tools and sysfs take the places of the rig's.
func (r *rig) plug(release chip.Release, holds []byte) {
	r.release = release
	r.card = chip.New(r, r.dir, release, holds)
	r.card.Set("CHIP_LINK=1", "CHIP_HURRY=1")
	r.card.PowerCycle()
}

func (r *rig) hasCard() bool { return r.release != "" }

func newRig(t *testing.T, release chip.Release, holds []byte) *rig {
	r := rigWithoutCard(t)
	r.plug(release, holds)
	return r
}

// rigOf has a card that holds a vendor's image, with the card's own identity.
func rigOf(t *testing.T, release chip.Release, spec testimage.Spec) *rig {
	return newRig(t, release, onCard(spec).Build())
}

func stockRig(t *testing.T, release chip.Release) *rig {
	return rigOf(t, release, boardSpec("mcx354a-fcc"))
}

// bootWith replaces the card's image behind fwkit's back. With nil, the card boots into flash recovery.
func (r *rig) bootWith(image []byte) {
	r.card.SetImage(image)
	r.card.PowerCycle()
}

// unloadRDMADriver takes the card's name, version and ports out of sysfs until the next boot.
func (r *rig) unloadRDMADriver() {
	if err := os.RemoveAll(filepath.Join(r.card.PCIDir(), "infiniband")); err != nil {
		r.Fatal(err)
	}
}

// renameRDMADevice does what udev does on most distributions.
func (r *rig) renameRDMADevice(name string) {
	names := filepath.Join(r.card.PCIDir(), "infiniband")
	if err := os.Rename(filepath.Join(names, "mlx4_0"), filepath.Join(names, name)); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) burns() int { return len(r.card.Calls(chip.Burn)) }

func (r *rig) backupDir() string { return filepath.Join(r.dir, "fwkit", "backups") }
func (r *rig) backups() []string { return judge.Must(filepath.Glob(r.backupDir() + "/*.bin")) }

func (r *rig) write(name string, data []byte) {
	path := filepath.Join(r.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		r.Fatal(err)
	}
	if err := os.WriteFile(path, data, 0o666); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) command(name string, args ...string) *exec.Cmd {
	if name != "devices" && !slices.Contains(args, "-d") {
		args = append([]string{"-d", device}, args...)
	}
	command := exec.Command("fwkit", append([]string{name}, args...)...)
	command.Dir = r.dir
	command.Env = r.env
	return command
}

// run returns both streams with their spacing evened out.
func (r *rig) run(code int, name string, args ...string) string {
	r.Helper()
	return r.finish(code, r.command(name, args...))
}

// offline is run without -d.
func (r *rig) offline(code int, args ...string) string {
	r.Helper()
	command := exec.Command("fwkit", args...)
	command.Dir = r.dir
	command.Env = r.env
	return r.finish(code, command)
}

func (r *rig) finish(code int, command *exec.Cmd) string {
	r.Helper()
	args := command.Args[1:]
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		r.Fatalf("%v: exit %d, want %d:\n%s", args, command.ProcessState.ExitCode(), code, output)
	}
	r.refuseNeedlessAllow(args, string(output))
	return strings.Join(strings.Fields(string(output)), " ")
}

// refuseNeedlessAllow fails a test that allows a check of the gate which has found nothing. Such a
// test would go on passing if the check began to fire by mistake.
func (r *rig) refuseNeedlessAllow(args []string, output string) {
	r.Helper()
	at := slices.Index(args, "--allow")
	if at < 0 || !strings.Contains(output, "\nGate ") {
		return
	}
	for name := range strings.SplitSeq(args[at+1], ",") {
		if !strings.Contains(output, "allowed  "+name+":") {
			r.Errorf("%v does not need --allow %s", args, name)
		}
	}
}

func (r *rig) state(command *exec.Cmd) (state string, code int) {
	output, _ := command.Output()
	var result struct{ State string }
	_ = json.Unmarshal(output, &result) // a run that never reached the card prints none
	return result.State, command.ProcessState.ExitCode()
}

func (r *rig) says(output string, phrases ...string) {
	r.Helper()
	for _, phrase := range phrases {
		if absent, negated := strings.CutPrefix(phrase, "!"); strings.Contains(output, absent) == negated {
			r.Errorf("want %q in:\n%s", phrase, output)
		}
	}
}

func (r *rig) holds(image []byte) bool {
	boots := r.card.Image()
	return boots != nil && bytes.Equal(boots.Bytes(), image)
}

func (r *rig) mustHold(spec testimage.Spec) {
	r.Helper()
	if !r.holds(spec.Build()) {
		r.Error("the card does not hold the expected image")
	}
}

// spoilNextBurn flips a bit in the code of an update after mstflint has burnt and checked it.
func (r *rig) spoilNextBurn() {
	const secondSlot = 512 << 10
	idleSlot := secondSlot - r.card.Physical(0)
	for _, section := range updateSpec().Image().Sections() {
		if section.Type == fwimage.SectionDDR {
			r.card.SetFor(chip.Burn, fmt.Sprint("CHIP_ROT=", idleSlot+section.Offset+section.Length/2))
		}
	}
}

func (r *rig) await(what string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("still waiting for " + what)
		}
	}
}
