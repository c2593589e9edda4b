//go:build unix

package cmd_test

import (
	"bufio"
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"fwkit/internal/card"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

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
	if stored := r.card.Stored(); !maps.Equal(stored, want) {
		r.Errorf("the card has stored %v, want %v", stored, want)
	}
}

// withBootROM adds both ports' boot records to settings. All but the ROM's switch have their defaults.
func withBootROM(enabled int, settings map[string]int) map[string]int {
	for _, port := range []string{"_P1", "_P2"} {
		settings["BOOT_OPTION_ROM_EN"+port] = enabled
		settings["LEGACY_BOOT_PROTOCOL"+port] = 1
		for _, name := range []string{"BOOT_VLAN_EN", "BOOT_VLAN", "BOOT_RETRY_CNT"} {
			settings[name+port] = 0
		}
	}
	return settings
}

// mustBootAs power-cycles the card, and checks the link layers of its ports.
func (r *rig) mustBootAs(want string) {
	r.Helper()
	r.card.PowerCycle()
	adapter, _ := card.Host{Sysfs: r.card.Sysfs()}.Find(device)
	var layers []string
	for _, port := range adapter.Ports {
		layers = append(layers, port.LinkLayer)
	}
	if got := strings.Join(layers, " "); got != want {
		r.Errorf("the ports boot as %q, want %q", got, want)
	}
}

func TestConfigSetsPortTypes(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.says(r.run(0, "config"), "Type of port 1 auto", "InfiniBand (to FDR) or Ethernet", "Nothing is stored")
	r.says(r.run(3, "config", "--port-type", "eth"), "Type of port 2 auto -> eth", "add --yes")
	r.mustStore(nil)
	r.says(r.run(0, "config", "-d", "mlx4_0", "--port-type", "IB,eth", "--yes"), "read back", "Reboot")
	r.says(r.run(0, "config", "--port-type", "ib,eth"), "already", "still run as another type")
	r.mustBootAs("InfiniBand Ethernet")
	r.says(r.run(0, "config", "--format", "json"), `"state": "shown"`, `"LINK_TYPE_P2": "ETH(2)"`, `"PXE(1)"`)
	r.says(r.run(0, "config", "--reset", "--yes"), "Type of port 2 eth -> auto")
	r.mustStore(nil)
}

func TestConfigRejectsWrongUsage(t *testing.T) {
	r := rigOf(t, chip.Debian12, boardSpec("mcx353a-fcc"))
	r.says(r.run(2, "config", "--port-type", "ib,eth", "-y"), "the card has 1 port")
	r.says(r.run(2, "config", "--vfs", "64", "-y"), "from 0 to 63")
	r.says(r.run(2, "config", "--reset", "--boot-rom", "off", "-y"), "cannot be combined")
	r.says(r.run(2, "config", "--from-backup", "update.bin", "-y"), "has no record")
	r.mustStore(nil)
}

func TestConfigKeepsTheBARLimitAndPutsABackupBack(t *testing.T) {
	// These defaults are over the limit, so only a reset leads back to them.
	r := rigOf(t, chip.Debian12, vpiBoardWith(map[string]uint32{"total_vfs": 16, "log2_uar_bar_megabytes": 5}))
	r.run(0, "config", "--boot-rom", "off", "-y")
	r.run(0, "backup")
	r.says(r.run(0, "config", "--vfs", "63", "--boot-rom", "on", "-y"), "32 MB -> 8 MB", "16 -> 63")
	r.mustStore(withBootROM(1, map[string]int{"LOG_BAR_SIZE": 3, "SRIOV_EN": 1, "NUM_OF_VFS": 63}))
	r.run(0, "config", "--from-backup", r.backups()[0], "-y")
	r.mustStore(withBootROM(0, map[string]int{}))
}

func TestConfigRefusesWhatWouldStopAPort(t *testing.T) {
	const ethernetClass = 0x020000
	ethernet := vpiBoardWith(map[string]uint32{"hca_header_class_code": ethernetClass})
	t.Run("Ethernet firmware awaits its power cycle", func(t *testing.T) {
		r := stockRig(t, chip.Debian12)
		r.write("ethernet.bin", ethernet.Build())
		r.burnWithoutFwkit("ethernet.bin")
		r.says(r.run(3, "config", "--port-type", "ib,eth", "-y"), "does not offer InfiniBand")
		r.mustStore(nil)
	})
	t.Run("Ethernet firmware", func(t *testing.T) {
		r := rigOf(t, chip.Debian12, ethernet)
		r.says(r.run(3, "config", "--port-type", "ib", "-y"), "does not offer InfiniBand", "--want infiniband")
		r.says(r.run(0, "config", "--port-type", "eth", "-y"), "only one protocol")
		r.bootWith(onCard(boardSpec("mcx354a-fcc")).Build())
		r.card.Store(t, "LINK_TYPE_P1=1", "LINK_TYPE_P2=1")
		r.card.SetImage(onCard(ethernet).Build())
		r.mustBootAs("InfiniBand InfiniBand")
		r.says(r.run(0, "config"), "Type of port 1 ib ib")
		r.says(r.run(1, "doctor"), "not made for", "--port-type auto")
		r.says(r.run(0, "config", "--port-type", "auto", "-y"), "hides LINK_TYPE_P1", "not been tried on a card")
		r.mustBootAs("Ethernet Ethernet")
	})
	t.Run("stored settings are ignored", func(t *testing.T) {
		r := rigOf(t, chip.Debian12, vpiBoardWith(map[string]uint32{"nv_cfg_en": 0}))
		r.says(r.run(3, "config", "--port-type", "eth", "-y"), "ignores stored settings", "port_type_array=2,2")
		r.mustStore(nil)
	})
}

// burnWithoutFwkit burns a file of the rig with mstflint alone.
func (r *rig) burnWithoutFwkit(name string) {
	r.Helper()
	if output, code := r.card.Mstflint("-i", name, "-y", "b"); code != 0 {
		r.Fatalf("mstflint: exit %d:\n%s", code, output)
	}
}

func TestConfigGivesTheDriversLinesWhereNothingShowsTheFormat(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.card.Set("CHIP_NO_SETTINGS=1")
		r.says(r.run(0, "config"), "Nothing is stored")
		output := r.run(3, "config", "--port-type", "eth", "-y")
		lines := regexp.MustCompile(`sh -c '([^']*)'`).FindAllStringSubmatch(output, -1)
		if len(lines) != 3 {
			t.Fatal("want the driver's option and a line for each port:", output)
		}
		for _, line := range lines {
			r.shell(line[1])
		}
		r.mustBootAs("Ethernet Ethernet")
	})
}

func TestConfigReportsEveryFailureTruly(t *testing.T) {
	both := map[string]int{"LINK_TYPE_P1": 2, "LINK_TYPE_P2": 2}
	first := map[string]int{"LINK_TYPE_P2": 2} // mstconfig begins with port 2.
	for name, c := range map[string]struct {
		fault  string
		silent bool // the settings cannot be read afterwards
		state  string
		stored map[string]int
	}{
		"first record refused":  {fault: "CHIP_RECORD_FAIL=1", state: "unchanged"},
		"second record refused": {fault: "CHIP_RECORD_FAIL=2", state: "partial", stored: first},
		"second record dropped": {fault: "CHIP_RECORD_DEAF=2", state: "partial", stored: first},
		"mstconfig killed":      {fault: "CHIP_RECORD_KILL=2", state: "partial", stored: first},
		"card gone half-way":    {fault: "CHIP_RECORD_FAIL=2", silent: true, state: "unknown", stored: first},
		"card gone afterwards":  {silent: true, state: "unknown", stored: both},
	} {
		t.Run(name, func(t *testing.T) {
			r := stockRig(t, chip.Debian12)
			if c.fault != "" {
				r.card.SetFor(chip.Store, c.fault)
			}
			if c.silent {
				r.card.SetFor(chip.ReadBack, "CHIP_JEDEC=0")
			}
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
			r := stockRig(t, chip.Debian12)
			command := r.command("config", "--vfs", "0")
			terminal := judge.Must(pty.Start(command))
			defer terminal.Close()
			screen := bufio.NewReader(terminal)
			for seen := ""; !strings.Contains(seen, "[y/N]"); {
				seen += judge.Must(screen.ReadString(']'))
			}
			judge.Must(terminal.WriteString(typed))
			_ = command.Wait()
			_, stored := r.card.Stored()["SRIOV_EN"]
			if command.ProcessState.ExitCode() != code || stored != (code == 0) {
				t.Errorf("exit %d, stored: %v", command.ProcessState.ExitCode(), stored)
			}
		})
	}
}
