//go:build unix

package cmd_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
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
	r.unloadRDMADriver()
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
		Fix         []struct{ Command string }
	}
}

// diagnose runs doctor, demands exactly these findings, and returns its text and its commands.
// A name of a note ends with a question mark. Tests need no root, so that finding is left out.
// So is the note on Debian 13's mstconfig, which is the same for every card.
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
	r.card.Set("CHIP_LINK=0")
	r.card.PowerCycle()
}

func TestDoctorOnAHealthyCard(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.diagnose("")
		r.card.Store(t, "LINK_TYPE_P1=2", "LINK_TYPE_P2=2")
		r.card.PowerCycle()
		r.diagnose("")
	})
}

func TestDoctorOnPollingPortsAlsoOffersEthernet(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.pullCables()
		for _, name := range []string{"04:00.0", "pciconf-0000:04:00.0", "mlx4_0"} {
			text, _ := r.diagnose("polling", "-d", name)
			r.says(text, "Ports 1 and 2 are Polling", "Check the cable", "--board", "speed 1 espeed 30 fdr10 0", "!suspect")
		}
		_, commands := r.diagnose("polling")
		if release == chip.Debian12 {
			r.follow(commands, "apply")
		} else {
			r.follow(commands, "--want ethernet")
			r.followPlan("--want ethernet")
		}
		r.mustBootAs("Ethernet Ethernet")
		text, _ := r.diagnose("no-link")
		r.says(text, "No port has a link")
	})
}

func TestDoctorOnTheDellsPostedOutput(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		t.Run("polling", func(t *testing.T) {
			r := newRig(t, release, boardSpec("mcx354a-fcc").Build())
			r.shows("ibstat-cx3pro-dell-polling")
			text, _ := r.diagnose("placeholder-guids polling", "--board", "dell-mcx384a")
			r.says(text, "dell-mcx384a-clock", "--mac MAC")
		})
		t.Run("loopback", func(t *testing.T) {
			r := stockRig(t, release)
			r.shows("ibstat-cx3pro-dell-loopback-no-sm")
			text, _ := r.diagnose("no-subnet-manager")
			r.says(text, "opensm")
		})
		t.Run("edited text", func(t *testing.T) {
			spec := onCard(boardSpec("dell-mcx384a"))
			spec.INI = append(spec.INI, "[IB]\nmellanox_qdr_ib_support = true\n"...)
			r := newRig(t, release, spec.Build())
			r.shows("ibstat-cx3pro-dell-text-only-edit")
			text, _ := r.diagnose("firmware-too-old ethernet-mode no-link")
			r.says(text, "INI text alone", "dell-mcx384a-clock", "!--port-type")
		})
	})
}

func TestDoctorOnTheStoredSettings(t *testing.T) {
	const hawk3 = 0x102
	r := rigOf(t, chip.Debian12, vpiBoardWith(map[string]uint32{"ext_phy_board_port1": hawk3}))
	r.card.Store(t, "LINK_TYPE_P1=1")
	r.card.PowerCycle()
	_, commands := r.diagnose("no-port")
	r.follow(commands, "config")
	r.mustStore(linkTypes(3))
	r.card.Set(fmt.Sprint("CHIP_FLAKY=", firstCopy))
	text, _ := r.diagnose("settings-unknown")
	r.says(text, "different bytes", "Try again")
}

func TestDoctorOnTheMachine(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.card.Set("CHIP_STATUS=0x1c")
		r.card.PowerCycle()
		r.write("sys/kernel/security/lockdown", []byte("none [integrity] confidentiality\n"))
		text, _ := r.diagnose("lockdown write-protected?")
		r.says(text, "Secure Boot", "!not-root") // The chip answers any user.
	})
}

func TestDoctorNamesACardThatIsNotOurs(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := rigWithoutCard(t)
		r.says(r.run(0, "devices"), "cannot list cards")
		r.pci("0000:08:00.0", "0x8086", "0x1234", "")
		r.says(r.run(0, "devices"), "has no Mellanox card", "!Linux")
		r.plug(release, nil) // for its tools
		r.pci(device, "0x15b3", "0x673c", "mlx4_0")
		text, _ := r.diagnose("no-card", "-d", "")
		r.says(text, "ConnectX-2 at "+device, "!recovery")
		r.diagnose("not-ours")
	})
}

func TestDevicesThatAreNotOursAreNeverTouched(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.unloadRDMADriver()
		r.pci("0000:04:00.1", "0x15b3", "0x1004", "mlx4_1")
		r.write("sys/bus/pci/devices/0000:04:00.1/physfn", nil)
		r.pci("0000:05:00.0", "0x15b3", "0x01f6", "")
		r.pci("0000:06:00.0", "0x15b3", "0x1017", "mlx5_0")
		r.pci("0000:07:00.0", "0x8086", "0x1592", "irdma0")
		r.write("sys/class/infiniband/scif0", nil)
		r.says(r.run(0, "devices"), "MCX354A-FCC "+stockPSID+" 2.42.5000", "ConnectX-3, in flash recovery",
			"(mlx5_0): fwkit leaves", "Intel RDMA device (irdma0): fwkit leaves", "Xeon Phi: fwkit leaves", "!04:00.1")
		r.says(r.run(3, "flash", "-d", "0000:06:00.0", "update.bin"), "works only on")
		r.says(r.run(3, "config", "-d", "mlx5_0", "--reset", "--yes"), "works only on")
		r.bootWith(nil)
		r.says(r.run(1, "doctor", "-d", ""), "flash recovery", "!06:00.0")
		r.says(strings.Join(r.card.Calls(chip.Any), "\n"), device, "!06:00.0", "!mlx5_0")
	})
}

func TestRenamedRDMADeviceReachesTheCard(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.renameRDMADevice("ibp4s0")
	r.says(r.run(0, "devices", "--format", "json"), "ibp4s0")
	r.run(0, "backup", "-d", "ibp4s0")
	r.run(0, "config", "-d", "ibp4s0", "--vfs", "0", "--yes")
	r.mustStore(map[string]int{"SRIOV_EN": 0, "NUM_OF_VFS": 8})
}
