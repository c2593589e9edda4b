//go:build unix

package cmd_test

import (
	"os"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
)

func (r *rig) pci(address, vendor, id, name string) string {
	dir := "sys/bus/pci/devices/" + address
	r.write(dir+"/vendor", []byte(vendor+"\n"))
	r.write(dir+"/device", []byte(id+"\n"))
	if name != "" {
		r.write(dir+"/infiniband/"+name+"/node_type", nil)
		r.write("sys/class/infiniband/"+name, nil)
	}
	return dir + "/infiniband/" + name
}

// shows lays out sysfs so that ibstat would print the transcript.
func (r *rig) shows(transcript string) {
	dir, port := r.pci(device, "0x15b3", "0x1007", "mlx4_0"), ""
	for line := range strings.Lines(string(judge.Read(r, "transcripts/"+transcript+".txt"))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if number, ok := strings.CutPrefix(name, "Port "); ok && value == "" {
			port = dir + "/ports/" + strings.TrimSuffix(number, ":")
		}
		switch name {
		case "Firmware version":
			r.write(dir+"/fw_ver", []byte(value))
		case "State":
			r.write(port+"/state", []byte(map[string]string{"Down": "1: DOWN", "Initializing": "2: INIT"}[value]))
		case "Physical state":
			r.write(port+"/phys_state", []byte("0: "+value))
		case "Link layer":
			r.write(port+"/link_layer", []byte(value))
		}
	}
}

func TestDoctorOnTheDellThatStaysPolling(t *testing.T) {
	r := newRig(t, boardSpec("mcx354a-fcc").Build())
	r.shows("ibstat-cx3pro-dell-polling")
	r.says(r.run(1, "doctor"), "placeholder-guids", "Ports 1 and 2 are Polling", "give --board", "!suspects")
	r.says(r.run(1, "doctor", "--board", "dell-mcx384a"), "ref_clk_to_use 1 -> (not set)", "port_swap_en", "eth_rx_lane_polarity_port1 0xf -> 0x0",
		"gpio_mode0", "suspects, not a diagnosis", "ibportstate -C mlx4_0 -P 1", "!vdd_change", "!no-subnet-manager")
}

func TestDoctorFindsTheOriginalBackup(t *testing.T) {
	r := newRig(t, onCard(boardSpec("dell-mcx384a")).Build())
	r.run(0, "flash", "--confirm", stockPSID, "--allow", "psid-change,wiring,clock,flash", "update.bin")
	r.shows("ibstat-cx3pro-dell-polling")
	r.says(r.run(1, "doctor"), "power-cycle", "ref_clk_to_use", "!placeholder")
}

func TestDoctorOnTheDellInLoopback(t *testing.T) {
	r := newRig(t, boardSpec("mcx354a-fcc").Build())
	r.shows("ibstat-cx3pro-dell-loopback-no-sm")
	r.says(r.run(1, "doctor"), "no-subnet-manager", "opensm", "!Polling")
}

func TestDoctorOnTheDellWithAnEditedText(t *testing.T) {
	spec := boardSpec("dell-mcx384a")
	spec.INI = append(spec.INI, "[IB]\nmellanox_qdr_ib_support = true\n"...)
	r := newRig(t, spec.Build())
	r.shows("ibstat-cx3pro-dell-text-only-edit")
	r.says(r.run(1, "doctor"), "too old for mstconfig", "Ethernet mode", "text alone", "--profile vpi", "!LINK_TYPE")
}

func TestDoctorOnTheMachine(t *testing.T) {
	spec, none := onCard(boardSpec("mcx354a-fcc")), fwimage.NoGUID
	r, code := newRig(t, spec.Build()), 0
	if os.Geteuid() != 0 {
		code = 1
	}
	if output := r.run(code, "doctor"); strings.Contains(output, "not-root") != (code == 1) {
		t.Error(output)
	}
	spec.Identity.GUIDs = [4]fwimage.GUID{none, none, none, none}
	simcard.Create(r.card.Dir, spec.Build())
	r.shows("ibstat-cx3-ib-and-eth")
	r.says(r.run(1, "doctor"), "all ff", "Port 2 is in Ethernet mode", "LINK_TYPE_P2=IB")
	r.says(r.run(1, "doctor", "--mstflint", "./none"), "mstflint-missing", "Polling")
	r.card.Update(func(s *simcard.State) { s.Locked = true })
	r.write("sys/kernel/security/lockdown", []byte("none [integrity] confidentiality\n"))
	r.env = append(r.env, "SIMCARD_RELEASE=4.31.0")
	r.says(r.run(1, "doctor"), "--clear_semaphore", "Secure Boot", "4.31 is reported to crash")
}

func TestDevicesThatAreNotOursAreNeverTouched(t *testing.T) {
	r := stockRig(t)
	r.pci(device, "0x15b3", "0x1007", "")
	r.pci("0000:04:00.1", "0x15b3", "0x1004", "mlx4_1")
	r.write("sys/bus/pci/devices/0000:04:00.1/physfn", nil)
	r.pci("0000:05:00.0", "0x15b3", "0x01f6", "")
	r.pci("0000:06:00.0", "0x15b3", "0x1017", "mlx5_0")
	r.pci("0000:07:00.0", "0x8086", "0x1592", "irdma0")
	r.pci("0000:08:00.0", "0x8086", "0x1234", "")
	r.write("sys/class/infiniband/scif0", nil)
	foreign := simcard.Create(r.dir+"/0000:06:00.0", nil)
	r.says(r.run(0, "devices"), stockPSID+", Mellanox MCX354A", "firmware 2.42.5000", "ConnectX-3, in flash recovery",
		"(mlx5_0): not ours", "Intel RDMA device (irdma0): not ours", "Xeon Phi: not ours", "!04:00.1", "!08:00.0")
	r.says(r.run(3, "flash", "-d", "0000:06:00.0", "update.bin"), "works only on")
	r.says(r.run(1, "doctor", "-d", ""), "flash recovery", "!06:00.0")
	if calls := foreign.State().Calls; len(calls) > 0 {
		t.Errorf("it was touched: %v", calls)
	}
}
