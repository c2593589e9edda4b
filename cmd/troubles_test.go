//go:build unix

package cmd_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
)

// This file has the troubles of a card's flash, and of the way to it.

// macAt is where the last byte of the first MAC stands in the GUID section.
const macAt = 16 + 4*8 + 7

func (r *rig) flipBit(offset int, bit byte) {
	at := r.card.Physical(offset)
	r.card.WriteFlash(at, []byte{r.card.Flash()[at] ^ bit})
}

func TestNoBadReadChangesTheIdentity(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		for every := 2; every <= 5; every++ {
			t.Run(fmt.Sprint("every ", every), func(t *testing.T) {
				r := stockRig(t, release)
				before := r.card.Image().Bytes()
				at := r.card.Physical(guidSection(r.card.Image()).Offset + macAt)
				r.card.Set(fmt.Sprint("CHIP_FLAKY=", at), fmt.Sprint("CHIP_EVERY=", every))
				r.says(r.run(0, "flash", "--confirm", stockPSID, "update.bin"), "!damaged")
				r.mustHold(onCard(updateSpec()))
				if saved := judge.Must(os.ReadFile(r.backups()[0])); string(saved) != string(before) {
					t.Error("the backup has the bad read")
				}
			})
		}
		for bit := range 8 {
			t.Run(fmt.Sprint("pointer bit ", bit), func(t *testing.T) {
				r := stockRig(t, release)
				r.flipBit(0x37, 1<<bit)
				line := "fwkit flash -d " + device + " update.bin --allow non-failsafe"
				r.typeAndConfirm(line)
				r.mustHold(onCard(updateSpec()))
			})
		}
		t.Run("damaged", func(t *testing.T) {
			r := stockRig(t, release)
			r.flipBit(guidSection(r.card.Image()).Offset+macAt, 0x10)
			r.says(r.run(3, "flash", "--confirm", stockPSID, "update.bin"), "fail their CRC", "--mac")
			r.run(0, "flash", "--confirm", stockPSID, "--mac", cardMAC.String(), "update.bin")
			r.mustHold(onCard(updateSpec()))
		})
	})
}

func TestFlashChipThatMstflintCannotUse(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		for id, c := range map[string]struct{ finding, phrase string }{
			"0xffffff": {"no-flash", "finds no flash chip"},
			"0x123456": {"unknown-flash", "vendor: 0x12"},
		} {
			r.card.Set("CHIP_JEDEC=" + id)
			text, _ := r.diagnose(c.finding)
			r.says(text+r.run(3, "flash", "update.bin"), c.phrase, "!root", "!virtual machine", "!mmdebstrap")
		}
	})
}

func TestProtectedFlash(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.card.Set("CHIP_STATUS=0x1c")
		r.card.PowerCycle()
		r.says(r.run(3, "flash", "--confirm", stockPSID, "update.bin"), "no flag overrides write-protected")
		r.card.Set("CHIP_JEDEC=0x202015") // mstflint shows no protection of an M25P.
		r.says(r.run(4, "flash", "--confirm", stockPSID, "update.bin"),
			"unchanged", "probably write-protected", "M25Pxx", "!doctor", "!fwkit restore")
	})
}

func TestCyclicChain(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.run(0, "backup")
		r.env = append(r.env, "FWKIT_TIMEOUT=3s")
		makeCyclic := func() {
			const nextAt = 12
			at := guidSection(r.card.Image()).Offset
			r.card.WriteFlash(r.card.Physical(at+nextAt), binary.BigEndian.AppendUint32(nil, uint32(at)))
		}
		makeCyclic()
		text, _ := r.typed("fwkit doctor")
		r.says(strings.Join(strings.Fields(text), " "), "damaged", "cyclic", "Waiting for the card", "keep the power on")
		r.followAdvice(text)
		r.mustHold(onCard(boardSpec("mcx354a-fcc")))

		makeCyclic()
		r.run(0, "flash", "--recover", "--mac", cardMAC.String(), "--confirm", stockPSID, "update.bin")
		want := onCard(updateSpec())
		want.VSD = updateSpec().VSD
		r.mustHold(want)
	})
}

func TestTwoLiveImages(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		last := operationsOfAnUpdate(t)
		for _, image := range []string{"update.bin", "next.bin"} { // The new image is in slot 1, and then in slot 0.
			r.write("next.bin", nextUpdate().Build())
			r.card.SetFor(chip.Burn, fmt.Sprint("CHIP_KILL=", last-1))
			r.run(4, "flash", "--confirm", stockPSID, image)
			r.card.ClearFaults()
			r.card.PowerCycle()
			r.diagnose("two-images")
			r.says(r.run(0, "flash", "--confirm", stockPSID, image), "two live images", "!already holds")
			r.card.PowerCycle()
			r.diagnose("")
		}
	})
}

func TestRecoveryIDWithASoundFlashNeedsOnlyAPowerCycle(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.card.Set("CHIP_RECOVERY=1")
		r.card.PowerCycle()
		text, commands := r.diagnose("power-cycle")
		r.says(text, "needs no burn", "jumper")
		if commands != nil {
			t.Error(commands)
		}
		r.card.Set("CHIP_HW=0x101f5") // The image is sound, and for the other chip.
		r.card.PowerCycle()
		r.diagnose("recovery")
	})
}

func TestMstflintThatStillFails(t *testing.T) {
	r := stockRig(t, chip.Debian13)
	r.write("broken/mstflint", []byte("#!/bin/sh\n[ $1 = -v ] && exec echo mstflint 4.35.0\n"+
		"echo '-E- Cannot open Device: 0000:04:00.0. Invalid argument. MFE_GENERAL_ERROR'; exit 1\n"))
	if err := os.Chmod(filepath.Join(r.dir, "broken/mstflint"), 0o777); err != nil {
		t.Fatal(err)
	}
	output := r.run(2, "info", "--mstflint", "broken/mstflint")
	if os.Geteuid() != 0 {
		r.says(output, "needs root")
		return
	}
	r.says(output, "MFE_GENERAL_ERROR", "Debian 12", "!root")
}

func TestFilterIsOnlyForAConnectX3(t *testing.T) {
	r := stockRig(t, chip.Debian13)
	r.run(0, "info")
	r.env = append(r.env, "FWKIT_SYSFS="+r.dir+"/empty") // Nothing shows the device's PCI id now.
	r.says(r.run(2, "info"), "crashed")
}

func TestRepeatedDeviceIsAnError(t *testing.T) {
	r := rigWithoutCard(t)
	for _, command := range []string{"flash", "restore", "backup", "config", "doctor", "plan", "info", "unlock"} {
		r.says(r.run(2, command, "-d", "04:00.0", "-d", "05:00.0"), "-d is given 2 times")
	}
}

func TestLookingReadsTheImageOnce(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		image := judge.RealImage(t)
		r := newRig(t, release, image)
		for command, want := range map[string]float64{"info": 1, "plan": 1, "doctor": 1, "config": 1, "backup": 2} {
			r.card.ClearTrace()
			output, _ := r.typed("fwkit " + command + " -d " + device)
			r.says(output, "Reading the card")
			reads := float64(r.card.Trace().BytesRead) / float64(len(image))
			t.Logf("%s reads %.3f times the image", command, reads)
			if reads < want || reads > want+0.2 {
				t.Errorf("%s reads %.2f times the image", command, reads)
			}
		}
	})
}
