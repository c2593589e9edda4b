package chip_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func newChip(t *testing.T) chip.Chip {
	t.Parallel()
	c := chip.New(t, t.TempDir(), chip.Debian12, testimage.Default().Build())
	writeFile(t, c, "update.bin", update())
	return c
}

func update() []byte {
	spec := testimage.Default()
	spec.Version.Subminor++
	return spec.Build()
}

var burnUpdate = []string{"-i", "update.bin", "-y", "b"}

func writeFile(t *testing.T, c chip.Chip, name string, data []byte) {
	if err := os.WriteFile(filepath.Join(c.Dir, name), data, 0o666); err != nil {
		t.Fatal(err)
	}
}

func shown(c chip.Chip, name string) string {
	return strings.TrimSpace(string(judge.Must(os.ReadFile(filepath.Join(c.PCIDir(), name)))))
}

func mustRun(t *testing.T, c chip.Chip, args ...string) {
	t.Helper()
	if output, code := c.Mstflint(args...); code != 0 {
		t.Fatalf("mstflint %v: exit %d:\n%s", args, code, output)
	}
}

func TestBurnTakesTheOtherSlotAndRunsAfterAPowerCycle(t *testing.T) {
	c := newChip(t)
	mustRun(t, c, burnUpdate...)
	if !bytes.Equal(c.Image().Bytes(), update()) || c.Physical(0) != 512<<10 || c.Running() != "2.42.5000" {
		t.Errorf("the image is at %#x, and %s runs", c.Physical(0), c.Running())
	}
	if trace := c.Trace(); len(c.Calls(chip.Burn)) != 1 || trace.BytesRead == 0 || !trace.Operations[0].Erase {
		t.Errorf("%v did %+v", c.Calls(chip.Any), trace)
	}
	c.PowerCycle()
	if c.Running() != "2.42.5001" {
		t.Errorf("%s runs", c.Running())
	}
}

func TestRealImageIsReadWholeByEachWay(t *testing.T) {
	image := judge.RealImage(t)
	for _, way := range []string{"CHIP_BAR=0", "CHIP_BAR=1"} {
		c := chip.New(t, t.TempDir(), chip.Debian12, image)
		c.Set(way)
		mustRun(t, c, "ri", "read.bin")
		if !bytes.Equal(judge.Must(os.ReadFile(filepath.Join(c.Dir, "read.bin"))), image) {
			t.Errorf("with %s, mstflint reads another image", way)
		}
	}
}

func TestErasedChipIsInRecoveryAndEachReleaseBurnsIt(t *testing.T) {
	for _, release := range chip.Releases() {
		t.Run(string(release), func(t *testing.T) {
			c := chip.New(t, t.TempDir(), release, nil)
			if shown(c, "device") != "0x01f8" || c.Image() != nil {
				t.Fatal("the chip boots as", shown(c, "device"))
			}
			writeFile(t, c, "update.bin", update())
			mustRun(t, c, append([]string{"--nofs", "--use_image_ps", "--guid", "0002c90300aa0010", "--mac", "0002c9aa0011"},
				burnUpdate...)...)
			c.PowerCycle()
			if shown(c, "device") != "0x1007" {
				t.Error("the chip boots as", shown(c, "device"))
			}
		})
	}
}

func TestChipIsTheOneThatTheImageIsFor(t *testing.T) {
	spec := testimage.Default()
	spec.Hardware = []fwimage.Hardware{{ID: 0x1f5, Revision: 1}}
	if c := chip.New(t, t.TempDir(), chip.Debian12, spec.Build()); shown(c, "device") != "0x1003" {
		t.Error("the chip boots as", shown(c, "device"))
	}
}

func TestKilledBurnLeavesTheFlashLocked(t *testing.T) {
	c := newChip(t)
	c.SetFor(chip.Burn, "CHIP_KILL=2")
	c.Set("CHIP_HURRY=1")
	if _, code := c.Mstflint(burnUpdate...); code != -1 || !c.Locked() {
		t.Fatalf("exit %d, locked: %v", code, c.Locked())
	}
	if output, _ := c.Mstflint("q"); !strings.Contains(output, "semaphore") {
		t.Error(output)
	}
	c.PowerCycle()
	c.ClearFaults()
	mustRun(t, c, burnUpdate...)
}

func TestPausedToolHoldsTheFlashUntilItResumes(t *testing.T) {
	for fault, args := range map[string][]string{"CHIP_PAUSE=2": burnUpdate, "CHIP_PAUSE_READ=100": {"ri", "read.bin"}} {
		t.Run(fault, func(t *testing.T) {
			c := newChip(t)
			c.Set(fault)
			exit := make(chan int)
			go func() {
				_, code := c.Mstflint(args...)
				exit <- code
			}()
			c.AwaitPause(t)
			wasLocked := c.Locked()
			c.Resume()
			if code := <-exit; code != 0 || !wasLocked || c.Locked() {
				t.Errorf("exit %d; locked in the pause: %v, and after it: %v", code, wasLocked, c.Locked())
			}
		})
	}
}

func TestFaultOfTheReadBackSparesEarlierReads(t *testing.T) {
	c := newChip(t)
	c.SetFor(chip.ReadBack, "CHIP_JEDEC=0")
	mustRun(t, c, "ri", "read.bin")
	mustRun(t, c, burnUpdate...)
	if output, code := c.Mstflint("ri", "read.bin"); code == 0 {
		t.Error(output)
	}
}

func TestStoredSettingsOutliveTheImage(t *testing.T) {
	c := newChip(t)
	c.Store(t, "LINK_TYPE_P1=1", "LINK_TYPE_P2=1", "NUM_OF_VFS=4")
	c.Store(t, "LINK_TYPE_P2=2")
	c.SetImage(update())
	want := map[string]int{"LINK_TYPE_P1": 1, "LINK_TYPE_P2": 2, "SRIOV_EN": 1, "NUM_OF_VFS": 4}
	if !maps.Equal(c.Stored(), want) {
		t.Errorf("%v is stored, want %v", c.Stored(), want)
	}
	if output, _ := c.Mstconfig("-y", "reset"); len(c.Stored()) > 0 {
		t.Errorf("%v is left after:\n%s", c.Stored(), output)
	}
}

func TestPortTypeIsTheStoredOneElseTheDriversLastOption(t *testing.T) {
	c := newChip(t)
	mustBootAs := func(want string) {
		t.Helper()
		c.PowerCycle()
		if got := shown(c, "mlx4_port1") + " " + shown(c, "mlx4_port2"); got != want {
			t.Errorf("the ports boot as %q, want %q", got, want)
		}
	}
	mustBootAs("ib ib")
	for name, types := range map[string]string{"a.conf": "2,2", "b.conf": "1,2", "c.conf.old": "1,1"} {
		writeFile(t, c, "etc/modprobe.d/"+name, fmt.Appendf(nil, "options mlx4_core num_vfs=1 port_type_array=%s\n", types))
	}
	mustBootAs("ib eth")
	c.Store(t, "LINK_TYPE_P1=2", "LINK_TYPE_P2=1")
	mustBootAs("eth ib")
}

func TestVPDOutlivesAPowerCycleAndHasItsChecksum(t *testing.T) {
	c := newChip(t)
	c.SetVPD(chip.VPD{PartNumber: "MCX354A-FCCT", Revision: "A4", SerialNumber: "MT1438X01234"})
	c.PowerCycle()
	vpd := judge.Must(os.ReadFile(filepath.Join(c.PCIDir(), "vpd")))
	var sum byte
	for _, b := range vpd[:len(vpd)-1] {
		sum += b
	}
	if sum != 0 || !bytes.Contains(vpd, []byte("EC\x02A4SN\x18MT1438X01234 ")) {
		t.Errorf("%q", vpd)
	}
}
