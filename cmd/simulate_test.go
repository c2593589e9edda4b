//go:build unix

package cmd_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

const serialNumber = "MT1438X01234"

// realCard is a card with the real firmware for a VPI board, its own identity, and IB stored for port 1.
func realCard(t *testing.T) (*rig, *fwimage.Image) {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	image = judge.Must(testimage.Recompiled(image, judge.Read(t, "ini/mcx354a-fcc.ini")))
	tables := image.Tables()
	testimage.SetField(tables, testimage.PlaceOf("hca_header_class_code"), 0x028000)
	image = judge.Must(image.WithSettings(tables, nil))
	image = judge.Must(image.WithIdentity(onCard(testimage.Default()).Identity))
	image = judge.Must(image.WithVSD(serialNumber))

	r := newRig(t, chip.Debian12, image.Bytes())
	r.card.Store(t, "LINK_TYPE_P1=1")
	r.card.PowerCycle()
	return r, image
}

func TestSimulateUsesTheCardsStoredPortTypes(t *testing.T) {
	r, _ := realCard(t)
	r.says(r.run(0, "simulate"), "Stored port types InfiniBand for port 1", "MAC "+cardMAC.String(), "!warning",
		"Port 1 Offers InfiniBand (to FDR) Accepts", "Port 2 Offers InfiniBand (to FDR) or Ethernet")
	r.says(r.run(0, "simulate", "--port-type", "eth"), "Port 1 Offers Ethernet", "Port 2 Offers Ethernet")
}

func TestSimulateSeesThatNothingIsStored(t *testing.T) {
	r := newRig(t, chip.Debian12, judge.RealImage(t))
	r.says(r.run(0, "simulate"), "Stored port types none", "Port 1 Offers Ethernet")
}

func TestReportShowsACardsRealPortsBesideTheModel(t *testing.T) {
	r, _ := realCard(t)
	r.says(r.run(0, "report"), "Stored port types: ib, auto", "Running firmware: `2.42.5000`",
		"| **The real card** | `InfiniBand, ACTIVE, LinkUp, 40 Gb/sec (4X QDR)` |",
		"| Offers | InfiniBand (to FDR) | InfiniBand (to FDR) or Ethernet |")
}

func TestReportShowsTheRealPortsOfAnUnknownBuildToo(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.unloadRDMADriver()
	r.says(r.run(0, "report"), "no driver shows it", "cannot run this firmware build")
	r.card.PowerCycle()
	r.says(r.run(0, "report"), "| **The real card** | `InfiniBand, ACTIVE")
}

func TestReportHoldsNothingPrivate(t *testing.T) {
	r, image := realCard(t)
	r.write("home/alice/rack7-backup.bin", image.Bytes())
	ownHalfOfMAC := cardMAC.String()[6:11] // shared by both MACs and by all GUIDs
	secrets := []string{ownHalfOfMAC, fmt.Sprint(uint64(cardMAC)), serialNumber, "alice", "rack7", r.dir, device}
	secrets = append(secrets, fmt.Sprint(uint64(image.Identity().GUIDs[0])))
	hostName := regexp.MustCompile(`\b` + regexp.QuoteMeta(judge.Must(os.Hostname())) + `\b`)

	for _, format := range []string{"text", "json"} {
		ofFolder := r.command("report", "--format", format, "-d", "", filepath.Join(r.dir, "home"))
		ofCard := r.command("report", "--format", format)
		for _, output := range [][]byte{judge.Must(ofFolder.Output()), judge.Must(ofCard.Output())} {
			r.says(string(output), stockPSID, "InfiniBand (to FDR)")
			withoutSeparators := strings.NewReplacer(":", "", "-", "").Replace(string(output))
			for _, secret := range secrets {
				r.says(string(output), "!"+secret)
				r.says(strings.ToLower(withoutSeparators), "!"+strings.ToLower(secret))
			}
			if hostName.Match(output) || holdsCodeOf(image, output) {
				t.Errorf("the host's name or some code is in:\n%s", output)
			}
		}
	}
}

// holdsCodeOf looks for any run of the image's code, in hex or base64.
func holdsCodeOf(image *fwimage.Image, output []byte) bool {
	for _, run := range regexp.MustCompile(`[0-9A-Za-z+/]{16}`).FindAll(output, -1) {
		fromHex, hexErr := hex.DecodeString(string(run))
		fromBase64, _ := base64.StdEncoding.DecodeString(string(run))
		if (hexErr == nil && bytes.Contains(image.Bytes(), fromHex)) || bytes.Contains(image.Bytes(), fromBase64) {
			return true
		}
	}
	return false
}
