//go:build unix

package cmd_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func (r *rig) mustHaveCompiled(key string, want uint32) {
	r.Helper()
	if reading, _ := firmware.OfImage("card", r.card.Image()).View.Read(key); reading.Value != want {
		r.Errorf("on the card %s is %#x, not %#x", key, reading.Value, want)
	}
}

func TestFlashPatchesWhatTheCardHolds(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.says(r.run(0, "flash", "--confirm", stockPSID, "--profile", "56gbe"), "!--port-type")
		r.mustHaveCompiled("port2_802_3ap_56kr4_enable", 1)
		r.says(r.run(0, "flash", "--profile", "56gbe"), "already holds")

		r.says(r.run(3, "flash", "--confirm", stockPSID, "--set", "gpio_mode1=5"), "--allow wiring", "untouched")
		r.run(0, "flash", "--confirm", stockPSID, "--set", "gpio_mode1=5", "--allow", "wiring")
		r.mustHaveCompiled("gpio_mode1", 5)
		r.run(0, "flash", "--confirm", stockPSID, "--remove-rom", "--allow", "rom-loss")
		r.run(0, "flash", "--confirm", stockPSID, "--mac", "9cdc71aa0021", "--guids-from-mac")
		if boots := r.card.Image(); boots.ROM() != nil || boots.Identity().GUIDs[0] != 0x9cdc71ffffaa0020 {
			t.Errorf("the card has a ROM of %d bytes, and %v", len(boots.ROM()), boots.Identity())
		}

		r.says(r.run(0, "backup", "--list"), "56GbE, patched", "gpio_mode1=5", "56GbE, no ROM")
		r.run(0, "restore", "--last", "--confirm", stockPSID)
		if mac := r.card.Image().Identity().MACs[0]; mac != cardMAC || r.card.Image().ROM() != nil {
			t.Errorf("--last has not undone just the last burn: the MAC is %s", mac)
		}
		r.run(0, "restore", "--oldest", "--confirm", stockPSID)
		r.mustHold(onCard(boardSpec("mcx354a-fcc")))
		r.run(2, "restore", "--oldest", r.backups()[0])
	})
}

func TestFlashPatchesAnImage(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.run(0, "flash", "--confirm", stockPSID, "--profile", "56gbe", "update.bin")
		r.mustHaveCompiled("port1_802_3ap_56kr4_enable", 1)
		if boots := r.card.Image(); boots.Info().Version != updateSpec().Version || boots.Identity().MACs[0] != cardMAC {
			t.Errorf("%+v, %v", boots.Info(), boots.Identity())
		}
	})
}

func TestFlashBurnsNoPatchThatFallsShort(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		dell := boardSpec("dell-mcx384a")
		sfp := bytes.ReplaceAll(dell.INI, []byte("FALCON"), []byte("HAWK3"))
		for reason, holds := range map[string]testimage.Spec{
			"text-only": testimage.OfOtherBuild(dell.INI),
			"HAWK3":     testimage.OfINI(sfp),
		} {
			t.Run(reason, func(t *testing.T) {
				r := newRig(t, release, onCard(holds).Build())
				r.says(r.run(3, "flash", "--confirm", dell.PSID, "--profile", "vpi"), reason, "untouched")
				r.mustHold(onCard(holds))
			})
		}
	})
}

func TestFlashKnowsTheStoredPortTypes(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.card.Store(t, "LINK_TYPE_P1=1", "LINK_TYPE_P2=2")
	r.says(r.run(0, "flash", "-n", "update.bin"), "Stored settings will override the image")
	r.says(r.run(3, "flash", "-n", "--set", "hca_header_class_code=0x020000"),
		"no-port: the card has stored", "fwkit config")
	r.says(r.run(3, "flash", "-n", "--set", "hca_header_class_code=0x020700"), "port 2 would offer only Ethernet")
}

// Only the map places this key. With no text on either side, the card shows it through the map alone.
func TestFlashUsesAMapForTheCardToo(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		build := func(psid, polarity string) testimage.Spec {
			image := testimage.OfINI(bytes.Replace(boardSpec("mcx354a-fcc").INI, []byte("[IB]"),
				[]byte("[IB]\nrx_lane_polarity_port1 = "+polarity), 1))
			value := map[string]uint32{"0x1234abcd": 0x1234abcd, "0x5678cdef": 0x5678cdef}[polarity]
			image.Tables[1] = append(image.Tables[1], fwimage.Word{Address: 0x70000, Value: value, Mask: 0xffffffff})
			image.PSID = psid
			return image
		}
		holds := onCard(build(stockPSID, "0x1234abcd"))
		holds.INI = nil
		r := newRig(t, release, holds.Build())
		r.write("vendor/a.bin", build("A", "0x1234abcd").Build())
		r.write("vendor/b.bin", build("B", "0x5678cdef").Build())
		r.shell("fwkit learn vendor -o learnt.map")
		r.write("same.bin", build(stockPSID, "0x1234abcd").Build())
		r.write("other.bin", build(stockPSID, "0x5678cdef").Build())

		r.run(0, "flash", "-n", "--map", "learnt.map", "same.bin")
		r.says(r.run(3, "flash", "-n", "--map", "learnt.map", "other.bin"), "wiring", "rx_lane_polarity_port1")
	})
}

func TestBackupToANamedFile(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.says(r.run(0, "backup", "--list"), "No backup")
		r.run(0, "backup", "-o", "mine.bin")
		if saved := judge.Must(os.ReadFile(filepath.Join(r.dir, "mine.bin"))); !r.holds(saved) {
			t.Error("the file is not what the card holds")
		}
		r.says(r.run(2, "backup", "-o", "mine.bin"), "exists")
		r.says(r.run(2, "backup", "-o", "other.json"), "record")
		r.run(0, "flash", "--confirm", stockPSID, "update.bin")
		r.says(r.run(0, "restore", "--confirm", stockPSID, "mine.bin"), "own backup")
	})
}
