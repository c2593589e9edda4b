//go:build unix

package simcard_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"simflint": simcard.Mstflint, "mstconfig": simcard.Mstconfig})
}

const address = "0000:04:00.0"

// machine has one simulated card.
type machine struct {
	*testing.T
	simcard.Card
	root string
	env  []string
}

func newMachine(t *testing.T, image []byte) *machine {
	root := t.TempDir()
	card := simcard.Create(filepath.Join(root, address), image)
	card.Plug(filepath.Join(root, "sys"), address)
	return &machine{T: t, Card: card, root: root, env: append(os.Environ(), "SIMCARD_DIR="+root)}
}

// expect runs a program, and checks its exit code and one phrase of its output.
func (m *machine) expect(code int, phrase, commandLine string) {
	m.Helper()
	words := strings.Fields(commandLine)
	command := exec.Command(words[0], words[1:]...)
	command.Dir = m.root
	command.Env = m.env
	output, _ := command.CombinedOutput()
	flat := strings.Join(strings.Fields(string(output)), " ")
	if got := command.ProcessState.ExitCode(); got != code || !strings.Contains(flat, phrase) {
		m.Errorf("%s: want exit %d and %q, got exit %d:\n%s", commandLine, code, phrase, got, flat)
	}
}

func (m *machine) burn(code int, phrase string, image []byte, flags string) {
	m.Helper()
	if err := os.WriteFile(filepath.Join(m.root, "image.bin"), image, 0o666); err != nil {
		m.Fatal(err)
	}
	m.expect(code, phrase, "simflint -d 04:00.0 -i image.bin -y "+flags+" b")
}

func (m *machine) sysfs(name string) string {
	text, _ := os.ReadFile(filepath.Join(m.root, "sys/bus/pci/devices", address, name))
	return strings.TrimSpace(string(text))
}

func changed(change func(*testimage.Spec)) []byte {
	spec := testimage.Default()
	change(&spec)
	return spec.Build()
}

func ownIdentity(spec *testimage.Spec) {
	spec.Identity.GUIDs = [4]fwimage.GUID{0x10, 0x11, 0x12, 0x13}
	spec.Identity.MACs = [2]fwimage.MAC{0x21, 0x22}
	spec.VSD = "mine"
}

func TestBurnKeepsIdentityVSDAndROMWithEitherComposer(t *testing.T) {
	files := map[string]func(*testimage.Spec){
		"plain":   func(*testimage.Spec) {},
		"no ROM":  func(s *testimage.Spec) { s.ROM = nil },
		"no MACs": func(s *testimage.Spec) { s.Identity.HasMACs = false },
	}
	for name, change := range files {
		for _, composer := range []string{"own", "real"} {
			t.Run(name+" "+composer, func(t *testing.T) {
				m := newMachine(t, changed(ownIdentity))
				path := ""
				if composer == "real" {
					path = judge.Program(t, "mstflint")
				}
				m.Update(func(s *simcard.State) { s.Composer = path })
				m.burn(0, "Restoring signature", changed(change), "")
				want := changed(func(s *testimage.Spec) {
					ownIdentity(s)
					s.Identity.HasMACs = name != "no MACs"
				})
				if !bytes.Equal(m.Boots().Bytes(), want) {
					t.Error("the card does not hold the image with its own identity, VSD and ROM")
				}
			})
		}
	}
}

func TestBothComposersAgreeOnTheRealImage(t *testing.T) {
	var results [][]byte
	for _, composer := range []string{"", judge.Program(t, "mstflint")} {
		m := newMachine(t, changed(ownIdentity))
		m.Update(func(s *simcard.State) { s.Composer = composer })
		m.burn(0, "", judge.RealImage(t), "--allow_psid_change")
		results = append(results, m.Boots().Bytes())
	}
	if !bytes.Equal(results[0], results[1]) {
		t.Error("the stand-in composes other bytes than the real mstflint")
	}
}

func TestEmptyPSIDNeedsTwoFlags(t *testing.T) {
	m := newMachine(t, changed(func(s *testimage.Spec) { s.PSID = "" }))
	image := testimage.Default().Build()
	m.burn(1, "Can not extract VSD/PSID", image, "--allow_psid_change")
	m.burn(1, "cannot be burnt into current device", image, "--use_image_ps")
	m.burn(0, "", image, "--use_image_ps --allow_psid_change")
}

func TestWriteProtectedFlashStaysAsItIs(t *testing.T) {
	m := newMachine(t, changed(ownIdentity))
	m.expect(0, "Flash0.WriteProtected Disabled", "simflint -d mlx4_0 hw query")
	m.Update(func(s *simcard.State) { s.WriteProtected = true })
	before := m.Flash()
	m.burn(1, "Flash write failed", testimage.Default().Build(), "")
	if !bytes.Equal(before, m.Flash()) {
		t.Error("the flash has changed")
	}
}

func TestForeignPCIIDLocksTheToolOutAfterAPowerCycle(t *testing.T) {
	m := newMachine(t, changed(ownIdentity))
	foreignID := fwimage.Word{Address: 0x1fd00, Value: 0x1234 << 16}
	m.burn(0, "", changed(func(s *testimage.Spec) { s.Tables[0][0] = foreignID }), "")
	m.expect(0, "FS2", "simflint -d pciconf-0000:04:00.0 q")
	m.PowerCycle()
	m.expect(1, "Cannot open Device", "simflint -d 04:00.0 q")
}

func TestSlotsAndOldMagics(t *testing.T) {
	const slot1 = 0x80000
	m := newMachine(t, nil)
	m.burn(0, "", testimage.Default().Build(), "--nofs --guid 10 --mac 20")
	if flash := m.Flash(); flash[0] != 0xff || flash[slot1] != 'M' {
		t.Error("an erased flash must be burnt in slot 1")
	}
	m.burn(0, "", changed(func(s *testimage.Spec) { s.NonFailsafe = true }), "--nofs")
	if flash := m.Flash(); flash[0] != 'M' || flash[slot1] != 'M' {
		t.Error("a burn that is not failsafe must leave the old magic")
	}
}

func TestStoredSettingsOutliveABurnUnlessTheirAreaMovesOrIsErased(t *testing.T) {
	for name, change := range map[string]func(*testimage.Spec){
		"kept":         func(s *testimage.Spec) { s.PSID = "OTHER" },
		"not failsafe": func(s *testimage.Spec) { s.NonFailsafe = true },
		"more sectors": func(s *testimage.Spec) { s.ConfigSectors = 4 },
		"large image":  func(s *testimage.Spec) { s.Code[0] = make([]byte, 0xf0000) },
	} {
		m := newMachine(t, changed(ownIdentity))
		m.expect(0, "Done!", "mstconfig -d 04:00.0 -y set LINK_TYPE_P1=eth")
		m.burn(0, "", changed(change), "--nofs --allow_psid_change")
		if kept := m.State().Stored["LINK_TYPE_P1"] == 2; kept != (name == "kept") {
			t.Errorf("%s: the stored settings are %v", name, m.State().Stored)
		}
	}
}

func TestMstconfigChecksRecordByRecord(t *testing.T) {
	m := newMachine(t, changed(ownIdentity))
	const set = "mstconfig -d 04:00.0 -y set "
	m.expect(2, "Aborted", "mstconfig -d 04:00.0 set NUM_OF_VFS=4")
	m.expect(3, "Failed to parse", set+"NUM_OF_VFS=4 LINK_TYPE_P1=IB(1)")
	m.expect(3, "BAR", set+"LOG_BAR_SIZE=2 NUM_OF_VFS=100")
	m.expect(0, "NUM_OF_VFS 8 LINK_TYPE_P1 VPI(3)", "mstconfig -d 04:00.0 q")
	m.expect(3, "Illegal LINK_TYPE_P2", set+"LINK_TYPE_P1=1 LINK_TYPE_P2=7")
	m.expect(0, "* LINK_TYPE_P1 VPI(3) IB(1) LINK_TYPE_P2 VPI(3) VPI(3)", "mstconfig -d 04:00.0 -e q")
	m.env = append(m.env, "SIMCARD_RELEASE=4.31.0")
	m.expect(3, "Unsupported device", "mstconfig -d 04:00.0 q")
}

func TestSysfsChangesOnlyAtAPowerCycle(t *testing.T) {
	m := newMachine(t, changed(ownIdentity))
	shown := func() string {
		names := []string{"infiniband/mlx4_0/board_id", "infiniband/mlx4_0/fw_ver", "mlx4_port1", "mlx4_port2"}
		for i, name := range names {
			names[i] = m.sysfs(name)
		}
		return strings.Join(names, " ")
	}
	m.expect(0, "Done!", "mstconfig -d 04:00.0 -y set LINK_TYPE_P2=2")
	m.burn(0, "", changed(func(s *testimage.Spec) {
		s.PSID = "OTHER"
		s.Version.Subminor++
	}), "--allow_psid_change")
	if got := shown(); got != "TEST000000001 2.42.5000 ib ib" {
		t.Error("before:", got)
	}
	m.PowerCycle()
	if got := shown(); got != "OTHER 2.42.5001 ib eth" {
		t.Error("after:", got)
	}
}
