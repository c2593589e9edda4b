//go:build unix

package cmd_test

import (
	"bufio"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"fwkit/internal/card"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
)

// pluggedRig is a rig whose card shows in sysfs.
func pluggedRig(t *testing.T, spec testimage.Spec) *rig {
	r := newRig(t, onCard(spec).Build())
	r.card.Plug(filepath.Join(r.dir, "sys"), device)
	return r
}

// vpiBoardWith returns a VPI image with other compiled values, and with no text to contradict them.
func vpiBoardWith(fields map[string]uint32) testimage.Spec {
	spec := boardSpec("mcx354a-fcc")
	spec.INI = nil
	for key, value := range fields {
		testimage.SetField(spec.Tables, testimage.PlaceOf(key), value)
	}
	return spec
}

func (r *rig) mustStore(want map[string]int) {
	r.Helper()
	if stored := r.card.State().Stored; !maps.Equal(stored, want) {
		r.Errorf("the card has stored %v, want %v", stored, want)
	}
}

// mustBootAs power-cycles the card, and checks the link layers of its ports.
func (r *rig) mustBootAs(want string) {
	r.Helper()
	r.card.PowerCycle()
	adapter, _ := card.Host{Sysfs: filepath.Join(r.dir, "sys")}.Find(device)
	var layers []string
	for _, port := range adapter.Ports {
		layers = append(layers, port.LinkLayer)
	}
	if got := strings.Join(layers, " "); got != want {
		r.Errorf("the ports boot as %q, want %q", got, want)
	}
}

func TestConfigSetsPortTypes(t *testing.T) {
	r := pluggedRig(t, boardSpec("mcx354a-fcc"))
	r.says(r.run(0, "config"), "Type of port 1 auto", "InfiniBand (to FDR) or Ethernet", "LEGACY_BOOT_PROTOCOL_P1 PXE(1)")
	r.says(r.run(3, "config", "--port-type", "eth"), "Type of port 2 auto -> eth", "add --yes")
	r.mustStore(nil)
	r.says(r.run(0, "config", "-d", "mlx4_0", "--port-type", "IB,eth", "--yes"), "read back", "Reboot")
	r.says(r.run(0, "config", "--port-type", "ib,eth"), "already", "still run as another type")
	r.mustBootAs("InfiniBand Ethernet")
	r.says(r.run(0, "config", "--format", "json"), `"state": "shown"`, `"LINK_TYPE_P2": "ETH(2)"`)
	r.says(r.run(0, "config", "--reset", "--yes"), "Type of port 2 eth -> auto")
	r.mustStore(nil)
}

func TestConfigRejectsWrongUsage(t *testing.T) {
	r := pluggedRig(t, boardSpec("mcx353a-fcc"))
	r.says(r.run(2, "config", "--port-type", "ib,eth", "-y"), "the card has 1 port")
	r.says(r.run(2, "config", "--vfs", "127", "-y"), "from 0 to 126")
	r.says(r.run(2, "config", "--reset", "--boot-rom", "off", "-y"), "cannot be combined")
	r.says(r.run(2, "config", "--from-backup", "update.bin", "-y"), "has no record")
	r.mustStore(nil)
}

func TestConfigKeepsTheBARLimitAndPutsABackupBack(t *testing.T) {
	// These defaults are over the limit, so only a reset leads back to them.
	r := pluggedRig(t, vpiBoardWith(map[string]uint32{"total_vfs": 16, "log2_uar_bar_megabytes": 5}))
	r.run(0, "config", "--boot-rom", "off", "-y")
	r.run(0, "backup")
	r.says(r.run(0, "config", "--vfs", "126", "--boot-rom", "on", "-y"), "32 MB -> 4 MB", "16 -> 126")
	r.mustStore(map[string]int{
		"LOG_BAR_SIZE": 2, "NUM_OF_VFS": 126, "BOOT_OPTION_ROM_EN_P1": 1, "BOOT_OPTION_ROM_EN_P2": 1,
	})
	r.run(0, "config", "--from-backup", r.backups()[0], "-y")
	r.mustStore(map[string]int{"BOOT_OPTION_ROM_EN_P1": 0, "BOOT_OPTION_ROM_EN_P2": 0})
}

func TestConfigRefusesWhatWouldStopAPort(t *testing.T) {
	const hawk3, ethernetClass = 0x102, 0x020000
	ethernet := vpiBoardWith(map[string]uint32{"hca_header_class_code": ethernetClass})
	t.Run("HAWK3", func(t *testing.T) {
		r := pluggedRig(t, vpiBoardWith(map[string]uint32{"ext_phy_board_port1": hawk3}))
		r.says(r.run(3, "config", "--port-type", "ib", "-y"), "port 1 would offer neither")
		r.mustStore(nil)
	})
	t.Run("Ethernet firmware awaits its power cycle", func(t *testing.T) {
		r := pluggedRig(t, boardSpec("mcx354a-fcc"))
		r.write("ethernet.bin", ethernet.Build())
		r.tool("simflint", "-d", device, "-i", "ethernet.bin", "-y", "b")
		r.says(r.run(3, "config", "--port-type", "ib,eth", "-y"), "refuse to start port 1")
		r.mustStore(nil)
	})
	t.Run("Ethernet firmware", func(t *testing.T) {
		r := pluggedRig(t, ethernet)
		r.says(r.run(3, "config", "--port-type", "ib", "-y"), "does not offer InfiniBand", "--want infiniband")
		r.says(r.run(0, "config", "--port-type", "eth", "-y"), "only one protocol")
		r.card.Update(func(s *simcard.State) { s.Stored = map[string]int{"LINK_TYPE_P1": 1, "LINK_TYPE_P2": 1} })
		r.mustBootAs("InfiniBand InfiniBand")
		r.says(r.run(3, "config", "--port-type", "eth", "-y"), "an earlier firmware", "--reset")
		r.run(0, "config", "--reset", "-y")
		r.mustBootAs("Ethernet Ethernet")
		r.tool("simflint", "-d", device, "-i", "update.bin", "-y", "b")
		r.says(r.run(3, "config", "--port-type", "ib", "-y"), "Power off the machine")
	})
	t.Run("stored settings are ignored", func(t *testing.T) {
		r := pluggedRig(t, vpiBoardWith(map[string]uint32{"nv_cfg_en": 0}))
		r.says(r.run(3, "config", "--port-type", "eth", "-y"), "ignores stored settings", "port_type_array=2,2")
		r.mustStore(nil)
	})
}

// tool runs a program other than fwkit on the rig, and demands success.
func (r *rig) tool(name string, args ...string) {
	r.Helper()
	command := exec.Command(name, args...)
	command.Dir = r.dir
	command.Env = r.env
	if output, err := command.CombinedOutput(); err != nil {
		r.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
}

func TestConfigGivesTheDriversLinesWithoutMstconfig(t *testing.T) {
	for _, release := range []string{"4.21.0", "4.26.0", "4.31.0"} {
		t.Run(release, func(t *testing.T) {
			r := pluggedRig(t, boardSpec("mcx354a-fcc"))
			r.env = append(r.env, "SIMCARD_RELEASE="+release)
			r.fault(simcard.AtSettings, simcard.Fail)
			r.says(r.run(2, "config"), "cannot be read", "--port-type")
			output := r.run(3, "config", "--port-type", "eth", "-y")
			lines := regexp.MustCompile(`sh -c '([^']*)'`).FindAllStringSubmatch(output, -1)
			if len(lines) != 3 {
				t.Fatal("want the driver's option and a line for each port:", output)
			}
			for _, line := range lines {
				r.tool(judge.Program(t, "sh"), "-c", line[1])
			}
			r.mustBootAs("Ethernet Ethernet")
		})
	}
}

func TestConfigReportsEveryFailureTruly(t *testing.T) {
	both := map[string]int{"LINK_TYPE_P1": 2, "LINK_TYPE_P2": 2}
	first := map[string]int{"LINK_TYPE_P1": 2}
	for _, c := range []struct {
		step   simcard.Step
		fault  simcard.Fault
		state  string
		stored map[string]int
	}{
		{step: simcard.AtFirstRecord, fault: simcard.Fail, state: "unchanged"},
		{step: simcard.AtSecondRecord, fault: simcard.Fail, state: "partial", stored: first},
		{step: simcard.AtSecondRecord, fault: simcard.Lie, state: "partial", stored: first},
		{step: simcard.AtSecondRecord, fault: simcard.Crash, state: "partial", stored: first},
		{step: simcard.AtSecondRecord, fault: simcard.PowerCut, state: "unknown", stored: first},
		{step: simcard.AtSettingsReadBack, fault: simcard.Fail, state: "unknown", stored: both},
	} {
		t.Run(string(c.step)+" "+string(c.fault), func(t *testing.T) {
			r := stockRig(t)
			r.fault(c.step, c.fault)
			state, code := r.state(r.command("config", "--port-type", "eth", "-y", "--format", "json"))
			if state != c.state || code != 4 {
				t.Errorf("exit %d with the state %q, want exit 4 with %q", code, state, c.state)
			}
			r.mustStore(c.stored)
		})
	}
}

func TestConfigAsksOnATerminal(t *testing.T) {
	for typed, code := range map[string]int{"Y\n": 0, "\n": 3, "\x03": 3} {
		t.Run(typed, func(t *testing.T) {
			r := stockRig(t)
			command := r.command("config", "--vfs", "0")
			terminal := judge.Must(pty.Start(command))
			defer terminal.Close()
			screen := bufio.NewReader(terminal)
			for seen := ""; !strings.Contains(seen, "[y/N]"); {
				seen += judge.Must(screen.ReadString(']'))
			}
			judge.Must(terminal.WriteString(typed))
			_ = command.Wait()
			_, stored := r.card.State().Stored["SRIOV_EN"]
			if command.ProcessState.ExitCode() != code || stored != (code == 0) {
				t.Errorf("exit %d, stored: %v", command.ProcessState.ExitCode(), stored)
			}
		})
	}
}
