//go:build unix

package cmd_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

const (
	device    = "0000:04:00.0"
	stockPSID = "MT_1090111019"
	cardMAC   = fwimage.MAC(0xf45214aa0071)
)

// rig is a machine with one simulated card.
type rig struct {
	*testing.T
	dir    string
	card   simcard.Card
	env    []string
	mirror *mirror.Mirror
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

func newRig(t *testing.T, holds []byte) *rig {
	t.Parallel()
	r := &rig{T: t, dir: t.TempDir()}
	r.card = simcard.Create(filepath.Join(r.dir, device), holds)
	r.card.Update(func(s *simcard.State) { s.WatchDir = r.backupDir() })
	r.env = append(os.Environ(), "SIMCARD_DIR="+r.dir, "XDG_STATE_HOME="+r.dir, "FWKIT_LOCK_DIR="+r.dir,
		"TMPDIR="+r.dir, "FWKIT_SYSFS="+filepath.Join(r.dir, "sys"))
	r.mirror = mirror.Start(t)
	r.env = append(r.env, "FWKIT_MIRROR="+r.mirror.URL, "XDG_CACHE_HOME="+filepath.Join(r.dir, ".cache"))
	r.write("update.bin", updateSpec().Build())
	return r
}

func stockRig(t *testing.T) *rig { return newRig(t, onCard(boardSpec("mcx354a-fcc")).Build()) }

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
	command := exec.Command("fwkit", append([]string{name, "--mstflint", "simflint"}, args...)...)
	command.Dir = r.dir
	command.Env = r.env
	return command
}

// run returns both streams with their spacing evened out.
func (r *rig) run(code int, name string, args ...string) string {
	r.Helper()
	command := r.command(name, args...)
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != code {
		r.Fatalf("%s %v: exit %d, want %d:\n%s", name, args, command.ProcessState.ExitCode(), code, output)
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
	boots := r.card.Boots()
	return boots != nil && bytes.Equal(boots.Bytes(), image)
}

func (r *rig) mustHold(spec testimage.Spec) {
	r.Helper()
	if !r.holds(spec.Build()) {
		r.Error("the card does not hold the expected image")
	}
}

func (r *rig) fault(step simcard.Step, fault simcard.Fault) {
	r.card.Update(func(s *simcard.State) { s.Faults = map[simcard.Step]simcard.Fault{step: fault} })
}

func (r *rig) await(what string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(30 * time.Second); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("still waiting for " + what)
		}
	}
}

func (r *rig) awaitHang() {
	r.await("the hang", func() bool {
		_, err := os.Stat(filepath.Join(r.card.Dir, "waiting"))
		return err == nil
	})
}
