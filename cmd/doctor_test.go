//go:build unix

package cmd_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"fwkit/internal/finding"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
)

// pci puts a device into the rig's sysfs, and returns the folder of its RDMA driver.
func (r *rig) pci(address, vendorID, deviceID, rdmaName string) string {
	dir := "sys/bus/pci/devices/" + address
	r.write(dir+"/vendor", []byte(vendorID+"\n"))
	r.write(dir+"/device", []byte(deviceID+"\n"))
	if rdmaName != "" {
		r.write(dir+"/infiniband/"+rdmaName+"/node_type", nil)
		r.write("sys/class/infiniband/"+rdmaName, nil)
	}
	return dir + "/infiniband/" + rdmaName
}

// shows lays out sysfs so that ibstat would print the transcript.
func (r *rig) shows(transcript string) {
	states := map[string]string{"Down": "1: DOWN", "Initializing": "2: INIT"}
	dir := r.pci(device, "0x15b3", "0x1007", "mlx4_0")
	portDir := ""
	for line := range strings.Lines(string(judge.Read(r, "transcripts/"+transcript+".txt"))) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if number, ok := strings.CutPrefix(name, "Port "); ok && value == "" {
			portDir = dir + "/ports/" + strings.TrimSuffix(number, ":")
		}
		switch name {
		case "Firmware version":
			r.write(dir+"/fw_ver", []byte(value))
		case "State":
			r.write(portDir+"/state", []byte(states[value]))
		case "Physical state":
			r.write(portDir+"/phys_state", []byte("0: "+value))
		case "Link layer":
			r.write(portDir+"/link_layer", []byte(value))
		}
	}
}

// diagnosis is the JSON of doctor.
type diagnosis struct {
	OK       bool
	Findings []struct {
		Name, Cause string
		Problem     bool
		Fix         []finding.Step
	}
}

// diagnose runs doctor, demands exactly these findings, and returns its text and its commands.
// A name of a note ends with a question mark. Tests need no root, so that finding is left out.
func (r *rig) diagnose(want string, args ...string) (text string, commands []string) {
	r.Helper()
	command := r.command("doctor", append(args, "--format", "json")...)
	output, _ := command.Output()
	var report diagnosis
	if err := json.Unmarshal(output, &report); err != nil {
		r.Fatalf("%v in: %s", err, output)
	}
	var names []string
	wantCode := 0
	for _, f := range report.Findings {
		if !f.Problem {
			f.Name += "?"
		} else {
			wantCode = 1
		}
		if f.Name != "not-root" {
			names = append(names, f.Name)
		}
		for _, step := range f.Fix {
			if step.Command != "" {
				commands = append(commands, step.Command)
			}
		}
	}
	if strings.Join(names, " ") != want || report.OK != (wantCode == 0) {
		r.Fatalf("want the findings %q, got %q:\n%s", want, names, output)
	}
	return r.run(wantCode, "doctor", args...), commands
}

// follow runs the first of doctor's commands that has a phrase, word for word.
func (r *rig) follow(commands []string, phrase string) {
	r.Helper()
	at := slices.IndexFunc(commands, func(command string) bool { return strings.Contains(command, phrase) })
	if at < 0 {
		r.Fatalf("no command has %q: %q", phrase, commands)
	}
	r.shell(commands[at])
}

func (r *rig) pullCables() {
	r.card.Update(func(s *simcard.State) { s.NoCable = true })
	r.card.PowerCycle()
}

func TestDoctorOnAHealthyCard(t *testing.T) {
	r := pluggedRig(t, boardSpec("mcx354a-fcc"))
	r.diagnose("")
	r.run(0, "config", "--port-type", "eth", "--yes")
	r.card.PowerCycle()
	text, _ := r.diagnose("ethernet-mode?")
	r.says(text, "--want infiniband")
}

func TestDoctorOnPollingPortsAlsoOffersEthernet(t *testing.T) {
	r := pluggedRig(t, boardSpec("mcx354a-fcc"))
	r.pullCables()
	for _, name := range []string{"04:00.0", "pciconf-0000:04:00.0", "mlx4_0"} {
		text, _ := r.diagnose("polling", "-d", name)
		r.says(text, "Ports 1 and 2 are Polling", "Check the cable", "--board", "speed 1 espeed 30 fdr10 0", "!suspect")
	}
	_, commands := r.diagnose("polling")
	r.follow(commands, "--port-type eth")
	r.mustBootAs("Ethernet Ethernet")
	text, _ := r.diagnose("ethernet-mode? no-link")
	r.says(text, "No port has a link")
}

func TestDoctorOnAnEthernetCardWithoutALink(t *testing.T) {
	spec := boardSpec("dell-mcx384a")
	spec.Version = boardSpec("mcx354a-fcc").Version
	r := pluggedRig(t, spec)
	r.pullCables()
	r.diagnose("ethernet-mode? no-link")
}

func TestDoctorOnTheDellsPostedOutput(t *testing.T) {
	t.Run("polling", func(t *testing.T) {
		r := newRig(t, boardSpec("mcx354a-fcc").Build())
		r.shows("ibstat-cx3pro-dell-polling")
		text, _ := r.diagnose("placeholder-guids polling", "--board", "dell-mcx384a")
		r.says(text, "dell-mcx384a-clock", "--mac MAC")
	})
	t.Run("loopback", func(t *testing.T) {
		r := stockRig(t)
		r.shows("ibstat-cx3pro-dell-loopback-no-sm")
		text, _ := r.diagnose("no-subnet-manager")
		r.says(text, "opensm")
	})
	t.Run("edited text", func(t *testing.T) {
		spec := onCard(boardSpec("dell-mcx384a"))
		spec.INI = append(spec.INI, "[IB]\nmellanox_qdr_ib_support = true\n"...)
		r := newRig(t, spec.Build())
		r.shows("ibstat-cx3pro-dell-text-only-edit")
		text, _ := r.diagnose("firmware-too-old ethernet-mode no-link")
		r.says(text, "INI text alone", "dell-mcx384a-clock", "!--port-type")
	})
}

func TestDoctorListsOtherWiring(t *testing.T) {
	r := pluggedRig(t, boardSpec("mcx354a-fcc"))
	r.pullCables()
	r.write("board.ini", []byte("[ADAPTER]\nPSID = OEM1\n[IB]\nport_swap_en = true\nref_clk_to_use = 1\n"))
	text, _ := r.diagnose("polling", "--board", "board.ini")
	r.says(text, "suspects, not a diagnosis", "board -> firmware ref_clk_to_use", "port_swap_en", "!pcie_tx_polarity")
}

func TestDoctorBlamesASuspectRelease(t *testing.T) {
	r := pluggedRig(t, boardSpec("mcx354a-fcc"))
	r.env = append(r.env, "SIMCARD_RELEASE=4.32.0")
	r.diagnose("mstflint-crashes mstconfig-too-new?")
	if os.Geteuid() != 0 {
		t.Skip("without root, a failure to open has another cause")
	}
	r.env = append(r.env, "SIMCARD_RELEASE=4.35.0")
	text, _ := r.diagnose("mstflint-crashes mstconfig-too-new?")
	r.says(text, "MFE_GENERAL_ERROR", "release is the likely cause", "4.25 or older",
		"-d pciconf-"+device, "!root", "!name:")
	r.diagnose("mstflint-crashes? mstconfig-too-new?", "-d", "pciconf-"+device)
}

func TestDoctorOnTheStoredSettings(t *testing.T) {
	const hawk3 = 0x102
	r := pluggedRig(t, vpiBoardWith(map[string]uint32{"ext_phy_board_port1": hawk3}))
	r.card.Update(func(s *simcard.State) { s.Stored = map[string]int{"LINK_TYPE_P1": 1} })
	r.card.PowerCycle()
	_, commands := r.diagnose("no-port")
	r.follow(commands, "config")
	r.mustBootAs("Ethernet Ethernet")
	r.fault(simcard.AtSettings, simcard.Fail)
	text, _ := r.diagnose("mstconfig-fails ethernet-mode?")
	r.says(text, "Failed to query device current configuration", "does not stop", "in the driver")
}

func TestDoctorOnTheMachine(t *testing.T) {
	r := pluggedRig(t, boardSpec("mcx354a-fcc"))
	r.card.Update(func(s *simcard.State) { s.WriteProtected = true })
	r.write("sys/kernel/security/lockdown", []byte("none [integrity] confidentiality\n"))
	text, _ := r.diagnose("lockdown write-protected?")
	r.says(text, "Secure Boot")
	if strings.Contains(text, "not-root") != (os.Geteuid() != 0) {
		t.Error(text)
	}
}

func TestDoctorNamesACardThatIsNotOurs(t *testing.T) {
	r := stockRig(t)
	r.says(r.run(0, "devices"), "does not list its PCI devices")
	r.pci("0000:08:00.0", "0x8086", "0x1234", "")
	r.says(r.run(0, "devices"), "has no Mellanox card", "!Linux")
	r.pci(device, "0x15b3", "0x673c", "mlx4_0")
	text, _ := r.diagnose("no-card", "-d", "")
	r.says(text, "ConnectX-2 at "+device, "!recovery")
	r.diagnose("not-ours")
}

func TestDevicesThatAreNotOursAreNeverTouched(t *testing.T) {
	r := stockRig(t)
	r.pci(device, "0x15b3", "0x1007", "")
	r.pci("0000:04:00.1", "0x15b3", "0x1004", "mlx4_1")
	r.write("sys/bus/pci/devices/0000:04:00.1/physfn", nil)
	r.pci("0000:05:00.0", "0x15b3", "0x01f6", "")
	r.pci("0000:06:00.0", "0x15b3", "0x1017", "mlx5_0")
	r.pci("0000:07:00.0", "0x8086", "0x1592", "irdma0")
	r.write("sys/class/infiniband/scif0", nil)
	foreign := simcard.Create(r.dir+"/0000:06:00.0", nil)
	r.says(r.run(0, "devices"), stockPSID+", Mellanox MCX354A", "firmware 2.42.5000", "ConnectX-3, in flash recovery",
		"(mlx5_0): fwkit leaves", "Intel RDMA device (irdma0): fwkit leaves", "Xeon Phi: fwkit leaves", "!04:00.1")
	r.says(r.run(3, "flash", "-d", "0000:06:00.0", "update.bin"), "works only on")
	r.says(r.run(3, "config", "-d", "mlx5_0", "--reset", "--yes"), "works only on")
	r.says(r.run(1, "doctor", "-d", ""), "flash recovery", "!06:00.0")
	if calls := foreign.State().Calls; len(calls) > 0 {
		t.Errorf("it was touched: %v", calls)
	}
}

func TestRenamedRDMADeviceReachesTheCard(t *testing.T) {
	r := stockRig(t)
	r.pci(device, "0x15b3", "0x1007", "ibp4s0")
	r.says(r.run(0, "devices"), "(ibp4s0)")
	r.run(0, "backup", "-d", "ibp4s0")
	r.run(0, "config", "-d", "ibp4s0", "--vfs", "0", "--yes")
	r.mustStore(map[string]int{"SRIOV_EN": 0})
}
