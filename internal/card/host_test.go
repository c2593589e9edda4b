//go:build unix

package card_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"fwkit/internal/card"
	"fwkit/internal/testkit/judge"
)

func TestAllNamesOfACardLeadToItsAddress(t *testing.T) {
	const address = "0000:04:00.0"
	host := card.Host{Sysfs: t.TempDir()}
	for _, dir := range []string{"infiniband/ibp4s0", "net/enp4s0"} {
		if err := os.MkdirAll(filepath.Join(host.PCIDir(address), dir), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	forTool := map[string]string{
		"04:00.0":              "04:00.0",
		"pciconf-0000:04:00.0": "pciconf-0000:04:00.0",
		"ibp4s0":               address,
		"enp4s0":               address,

		"/sys/bus/pci/devices/0000:04:00.0/config": "/sys/bus/pci/devices/0000:04:00.0/config",
	}
	for name, want := range forTool {
		if _, found := host.Find(name); !found || host.Canonical(name) != address || host.ToolName(name) != want {
			t.Errorf("%s: found %v, canonical %q, for the tool %q", name, found, host.Canonical(name), host.ToolName(name))
		}
	}
	for _, name := range []string{"", "04:00.0x", "/dev/mst/mt4103_pciconf0", "05:00.0"} {
		if _, found := host.Find(name); found || host.ToolName(name) != name {
			t.Errorf("%q was taken for the card, or changed to %q", name, host.ToolName(name))
		}
	}
}

func TestLockLivesAsLongAsAProgramThatInheritedIt(t *testing.T) {
	host := card.Host{LockDir: t.TempDir()}
	lock := judge.Must(host.Claim("card"))
	child := exec.Command(judge.Program(t, "cat"))
	child.ExtraFiles = []*os.File{lock.File()}
	input := judge.Must(child.StdinPipe())
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	lock.File().Close() // as the kernel does when fwkit is killed
	if _, err := host.Claim("card"); !errors.Is(err, card.ErrBusy) {
		t.Errorf("while the child lives: %v", err)
	}
	input.Close()
	if err := child.Wait(); err != nil {
		t.Fatal(err)
	}
	judge.Must(host.Claim("card")).Release()
}

func TestSerialNumberComesFromTheVPD(t *testing.T) {
	vpdWith := func(serial string) string {
		fields := "PN\x02CX" + "SN" + string(rune(len(serial))) + serial
		return "\x82\x02\x00CX" + "\x90" + string(rune(len(fields))) + "\x00" + fields + "\x78"
	}
	for vpd, want := range map[string]string{
		vpdWith("MT1438X01234   "):   "MT1438X01234",
		vpdWith("N/A"):               "",
		vpdWith("00000000"):          "",
		vpdWith("MT1438X01234")[:20]: "",
		"\xff\xff\xff\xff":           "",
	} {
		host := card.Host{Sysfs: t.TempDir()}
		dir := host.PCIDir("0000:04:00.0")
		if err := errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(dir+"/vpd", []byte(vpd), 0o600)); err != nil {
			t.Fatal(err)
		}
		if got := host.VPD("0000:04:00.0").Serial; got != want {
			t.Errorf("%q gives %q", vpd, got)
		}
	}
}
