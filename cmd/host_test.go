package cmd_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
)

const cardInSysfs = "sys/bus/pci/devices/" + chip.Address + "/"

// bindTo gives the card to another driver, or to none.
func (r *rig) bindTo(driver string) {
	r.unloadRDMADriver()
	link := filepath.Join(r.card.PCIDir(), "driver")
	for _, path := range append(judge.Must(filepath.Glob(r.card.PCIDir()+"/mlx4_port*")), link) {
		if err := os.Remove(path); err != nil {
			r.Fatal(err)
		}
	}
	if driver != "" {
		if err := os.Symlink("../../drivers/"+driver, link); err != nil {
			r.Fatal(err)
		}
	}
}

func TestDoctorSeesWhyTheDriverRefusedACard(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.bindTo("")
	r.says(r.run(1, "doctor"), "driver-refused", "dmesg", "!Nothing is broken")
	r.write("dev/kmsg", []byte("3,1,1,-;mlx4_core 0000:05:00.0: Failed to start FW, aborting\n"+
		"3,2,2,-;mlx4_core "+chip.Address+": Missing UAR, aborting\n"))
	r.says(r.run(1, "doctor"), "Missing UAR", "above 4 GB", "!hangs")
}

func TestACardOfAVirtualMachineNeedsItsOwnAllow(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.bindTo("vfio-pci")
	r.says(r.run(0, "doctor"), "passed-through", "!modprobe")
	r.says(r.run(3, "flash", "update.bin", "--confirm", stockPSID), "--allow in-use")
	r.run(0, "flash", "update.bin", "--confirm", stockPSID, "--allow", "in-use")
	r.says(r.run(3, "restore", "--last", "--confirm", stockPSID), "--allow in-use")
}

func TestVFsThatWereAskedForAndNotMade(t *testing.T) {
	r := runnableRig(t, chip.Debian13, "MCX354A-FCCT")
	r.says(r.run(0, "plan", "--want", "sriov"), "has it", "num_vfs=8", "!fwkit flash")
	r.write("etc/modprobe.d/mlx4_core.conf", []byte("# mine\r\noptions mlx4-core \\\n port_type_array=2,2\tnum_vfs=8\n"))
	r.write(cardInSysfs+"sriov_totalvfs", []byte("16\n"))
	r.says(r.run(1, "doctor"), "vfs-missing", "pci=realloc")
	r.says(r.run(0, "plan", "--want", "sriov"), "!has it", "pci=realloc", "!num_vfs=")
	r.says(r.run(0, "config", "--vfs", "4", "-y"), "sed -i '3s/num_vfs=[^[:space:]]*/num_vfs=4/g'", "mlx4_core.conf")
	r.write(cardInSysfs+"virtfn0", nil)
	r.says(r.run(0, "doctor"), "!vfs-missing")
}

func TestTheDriversOptionIsChangedWhereItCounts(t *testing.T) {
	r := stockRig(t, chip.Debian13) // Nothing shows how this made-up firmware stores settings.
	r.write("etc/modprobe.d/mlx4_core.conf", []byte("options mlx4_core port_type_array=1,1 num_vfs=8\n"))
	for name, text := range map[string]string{
		"vendor": "0x15b3", "device": "0x1003",
		"infiniband/mlx4_1/ports/1/link_layer": "InfiniBand", "infiniband/mlx4_1/ports/1/state": "4: ACTIVE",
	} {
		r.write("sys/bus/pci/devices/0000:05:00.0/"+name, []byte(text))
	}
	output := r.run(0, "plan", "--want", "eth")
	r.says(output, "mlx4_core.conf", "!fwkit-mlx4.conf", "also switches 0000:05:00.0", "Risk: High")
	r.says(r.offline(2, "config"), "2 cards", "-d")
	r.write("etc/modprobe.d/mlx4_core.conf", []byte("options mlx4_core port_type_array=2,2\n"))
	r.says(r.run(0, "plan", "--want", "eth"), "!sed -i", "Reboot")
}

func TestDoctorReadsEthernetPortsWithoutRDMA(t *testing.T) {
	r := rigOf(t, chip.Debian12, mirror.Spec("MCX314A-BCCT"))
	r.says(r.run(0, "doctor"), "No problem found", "verified", "!InfiniBand")
	r.unloadRDMADriver()
	files := map[string]string{"dev_port": "1", "carrier": "1", "speed": "40000", "carrier_changes": "289"}
	for name, text := range files {
		r.write(cardInSysfs+"net/enp4s0d1/"+name, []byte(text+"\n"))
	}
	r.says(r.run(0, "doctor"), "port 2 flaps", "289")
	r.says(r.offline(0, "devices"), "MCX314A-BCC MT_1090111023 2.42.5000 2.42.5000 eth, eth up")
	r.says(r.offline(0, "plan", "04:00.0", "--want", "56gbe"), "ethtool -s enp4s0d1 speed 56000", "drops the link")
}

func TestDoctorSeesBlankMACsAndLowModulePower(t *testing.T) {
	spec := onCard(mirror.Spec("MCX354A-FCCT"))
	spec.Identity.MACs = [2]fwimage.MAC{0xffffffffffff, 0xffffffffffff}
	r := newRig(t, chip.Debian12, spec.Build())
	r.says(r.run(1, "doctor"), "bad-mac", "--mac MAC")
	r.run(0, "flash", "--mac", "f45214aa0071", "--set", "module_power_level_supported_port0=0", "--confirm", stockPSID)
	r.card.Set("CHIP_LINK=0")
	r.card.PowerCycle()
	r.says(r.run(1, "doctor"), "Polling", "more than 1.5 W never links")
}

func TestTheVPDNamesTheBoardOfACrossFlashedCard(t *testing.T) {
	r := rigOf(t, chip.Debian12, mirror.Spec("MCX354A-FCBT"))
	r.card.SetVPD(chip.VPD{PartNumber: "MCX354A-FCBT", Revision: "A9", SerialNumber: "MT1234X01234"})
	r.says(r.run(0, "plan"), "MCX354A-FCB", "!cross-flash")
	r.card.SetVPD(chip.VPD{PartNumber: "649281-B21", Revision: "A5", SerialNumber: "MT1234X01234"})
	r.says(r.run(0, "plan"), "HP 649281-B21", "MT_1090120019, after a cross-flash", "fdr has it")
}

func TestAdviceFitsTheSystem(t *testing.T) {
	for system, phrases := range map[string][]string{
		"windows": {"WinMFT", "mt4099_pci_cr0", `--backup-dir "my backups"`},
		"freebsd": {"pkg install mstflint", "pci0:4:0:0", "--backup-dir 'my backups'"},
	} {
		t.Run(system, func(t *testing.T) {
			r := rigWithoutCard(t)
			r.env = append(r.env, "FWKIT_SYSTEM="+system, "PATH="+r.dir)
			output := strings.Join([]string{
				r.offline(1, "doctor"), r.offline(2, "apply", "--want", "eth"),
				r.offline(0, "plan", "MCX354A-FCCT", "--want", "sriov,56gbe", "--backup-dir", "my backups"),
			}, " ")
			r.says(output, append(phrases, "!apt ", "!modprobe", "!sudo", "!ethtool", "!pci=realloc")...)
		})
	}
}

func TestWordsOfOtherToolsLeadToOurs(t *testing.T) {
	r := rigWithoutCard(t)
	for word, meant := range map[string]string{"list": "devices", "undo": "restore --last", "update": "apply --all"} {
		r.says(r.offline(2, word), "`fwkit "+meant)
	}
}
