package cmd_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"fwkit/fwimage"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
)

func (r *rig) serve(board string) { r.mirror.Put(board, mirror.Zip(mirror.Runnable(r, board).Bytes())) }

// applyAnswering runs apply without -d in a terminal, and types one answer.
func (r *rig) applyAnswering(answer string, args ...string) (screen string, code int) {
	command := r.command("apply", args...)
	command.Args = append(command.Args[:2], args...)
	terminal := judge.Must(pty.Start(command))
	defer terminal.Close()
	judge.Must(terminal.WriteString(answer + "\n\x04"))
	output, _ := io.ReadAll(terminal) // It ends with an error once the command has ended.
	_ = command.Wait()
	return strings.Join(strings.Fields(string(output)), " "), command.ProcessState.ExitCode()
}

// mustUndo checks that one restore brings back the image, with nothing stored.
func (r *rig) mustUndo(before *fwimage.Image) {
	r.Helper()
	r.offline(0, "restore", "--last", "--confirm", before.Info().PSID)
	r.mustStore(nil)
	if !r.holds(before.Bytes()) {
		r.Error("the card does not hold its old image")
	}
}

func TestApplyTurnsAQCBIntoAnEthernetFCB(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := runnableRig(t, release, "MCX354A-QCBT")
		r.serve("MCX354A-FCBT")
		before := r.card.Image()
		if screen, code := r.applyAnswering("n", "--want", "40gbe,ethernet"); code != 3 || r.mirror.Requests() > 0 {
			t.Fatalf("a no gives exit %d after %d requests: %s", code, r.mirror.Requests(), screen)
		}
		screen, code := r.applyAnswering("y", "--want", "40gbe,ethernet")
		if code != 0 || strings.Count(screen, "[y/N]") != 1 {
			t.Fatalf("exit %d: %s", code, screen)
		}
		r.says(screen, "accept psid-change?", "burnt, set and verified", "Power off")
		r.says(r.offline(0, "apply", "--want", "40gbe,eth"), "needs no change", "Power off")
		r.mustBootAs("Ethernet Ethernet")
		if now := r.card.Image(); now.Info().PSID != "MT_1090120019" || now.Identity() != before.Identity() {
			t.Errorf("the card is %s with %+v", now.Info().PSID, now.Identity())
		}
		r.says(r.offline(0, "apply", "--want", "40gbe,eth"), "needs no change", "!Power off")
		if r.burns() != 1 {
			t.Errorf("%d burns", r.burns())
		}
		r.mustUndo(before)
	})
}

func TestApplyUpdatesAnMCX311AAndGivesItSRIOV(t *testing.T) {
	old := mirror.Spec("MCX311A-XCAT")
	old.Version.Minor = 33
	stock := mirror.Runnable(t, "MCX311A-XCAT")
	old.Tables, old.HeaderWords = stock.Tables(), stock.HeaderWords()
	r := rigOf(t, chip.Debian13, old)
	r.serve("MCX311A-XCAT")
	before := r.card.Image()
	r.says(r.offline(3, "apply", "--want", "latest,sriov", "--yes"), "--allow non-failsafe")
	if r.burns() > 0 {
		t.Fatal("--yes has allowed a finding")
	}
	r.says(
		r.offline(0, "apply", "--want", "latest,sriov", "--yes", "--allow", "non-failsafe"),
		"num_vfs=8",
		"drops no link",
	)
	r.card.PowerCycle()
	r.says(r.run(0, "simulate"), "SR-IOV 8 VFs")
	if files, _ := os.ReadDir(filepath.Join(r.dir, "etc/modprobe.d")); len(files) > 0 || r.card.Running() != "2.42.5000" {
		t.Errorf("the card runs %s, and modprobe.d has %v", r.card.Running(), files)
	}
	r.mustUndo(before)
}

func TestApplyGivesAnMCX314AInfiniBand(t *testing.T) {
	for _, board := range []string{"MCX314A-BCCT", "MCX314A-BCBT"} {
		t.Run(board, func(t *testing.T) {
			r := runnableRig(t, chip.Debian13, board)
			r.serve("MCX354A-FCCT")
			before := r.card.Image()
			if screen, code := r.applyAnswering("y", "--want", "ib"); code != 0 {
				t.Fatalf("exit %d: %s", code, screen)
			}
			r.says(r.offline(0, "apply", "--want", "ib"), "needs no change", "Power off")
			r.mustBootAs("InfiniBand InfiniBand")
			r.mustUndo(before)
		})
	}
}

func TestRestoreUndoesAnApplyThatOnlyStoresSettings(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := runnableRig(t, release, "MCX354A-FCCT")
		before := r.card.Image()
		r.run(0, "flash", "-p", "56gbe", "--confirm", stockPSID)
		r.card.PowerCycle()
		patched := r.card.Image()
		r.says(r.offline(0, "apply", "--all", "--want", "eth", "--yes"), "Result", "set and verified", "Reboot")
		r.mustBootAs("Ethernet Ethernet")
		r.mustUndo(patched)
		r.mustUndo(before)
	})
}

func TestApplyGoesOnWhereSettingsMustWait(t *testing.T) {
	old := mirror.Spec("MCX354A-FCCT")
	old.Version.Minor = 30
	r := rigOf(t, chip.Debian12, old)
	output := r.offline(0, "apply", "--want", "latest,ethernet", "--yes")
	r.card.PowerCycle()
	if strings.Contains(output, "run this again") {
		r.offline(0, "apply", "--want", "latest,ethernet", "--yes")
	}
	r.mustBootAs("Ethernet Ethernet")
	if r.burns() != 1 {
		t.Errorf("%d burns", r.burns())
	}
}

func TestApplyChangesNothingWithoutARouteOrForAnUnnamedTrial(t *testing.T) {
	r := rigOf(t, chip.Debian12, boardSpec("dell-mcx384a"))
	r.says(r.offline(3, "apply", "--want", "ib", "--yes", "--allow", "psid-change,wiring"), "--trial dell-mcx384a-clock")
	r.says(r.offline(0, "apply", "--want", "latest", "--dry-run"), "dry run")
	r.bootWith(onCard(mirror.Spec("MCX312B-XCCT")).Build())
	r.says(r.offline(3, "apply", "--want", "40gbe,no-rom", "--yes"), "SFP+", "no known route")
	if r.burns() > 0 || r.mirror.Requests() > 0 {
		t.Errorf("%d burns and %d requests", r.burns(), r.mirror.Requests())
	}
}

func TestTheFirstFailureEndsApply(t *testing.T) {
	old := mirror.Spec("MCX354A-FCCT")
	old.Version.Minor = 40
	r := rigOf(t, chip.Debian12, old)
	r.mirror.Put("MCX354A-FCCT", []byte("no image"))
	r.says(r.offline(3, "apply", "--want", "latest", "--yes"), "FILE", "untouched")
	r.mirror.Put("MCX354A-FCCT", mirror.Zip(mirror.Spec("MCX354A-FCCT").Build()))
	r.spoilNextBurn()
	r.says(r.offline(4, "apply", "--want", "latest,eth", "--yes"), "failed", "fwkit restore")
	r.mustStore(nil)
	r.bootWith(nil)
	r.says(r.offline(3, "apply", "--all", "--want", "eth", "--yes", "--format", "json"), `"state": "refused"`, "doctor")
}

// withSecondCard shows another emulated chip at 05:00.0, and gives the rig tools that reach both.
func (r *rig) withSecondCard(holds []byte) chip.Chip {
	const address = "0000:05:00.0"
	second := chip.New(r, filepath.Join(r.dir, "second"), r.release, holds)
	second.Set("CHIP_HURRY=1")
	if err := os.Symlink(second.PCIDir(), filepath.Join(filepath.Dir(r.card.PCIDir()), address)); err != nil {
		r.Fatal(err)
	}
	for _, name := range []string{"mstflint", "mstconfig"} {
		script := fmt.Sprintf(`#!/bin/sh
bin=%q
for word; do shift; [ "$word" = %s ] && bin=%q word=%s; set -- "$@" "$word"; done
exec "$bin/%s" "$@"
`, r.card.Bin(), address, second.Bin(), chip.Address, name)
		r.write("both/"+name, []byte(script))
		if err := os.Chmod(filepath.Join(r.dir, "both", name), 0o777); err != nil {
			r.Fatal(err)
		}
	}
	r.env = append(r.env, "PATH="+filepath.Join(r.dir, "both")+":"+os.Getenv("PATH"))
	return second
}

func TestApplyAllChecksEveryCardBeforeItChangesOne(t *testing.T) {
	first, other := mirror.Spec("MCX354A-FCCT"), onCard(mirror.Spec("MCX311A-XCAT"))
	first.Version.Minor, other.Version.Minor = 40, 40
	other.Identity.MACs[0] += 0x100
	r := rigOf(t, chip.Debian12, first)
	second := r.withSecondCard(other.Build())
	r.says(r.offline(3, "apply", "--all", "--want", "latest", "--yes"), "0000:05:00.0: ", "--allow non-failsafe")
	if r.burns() > 0 {
		t.Fatal("the first card was burnt before the second was refused")
	}
	r.says(r.offline(1, "apply", "--all", "--want", "latest,40gbe", "--yes"), "no known route", "2.40.5000 -> 2.42.5000")
	r.says(r.offline(0, "apply", "--all", "--want", "latest", "--yes", "--allow", "non-failsafe"),
		"MCX354A-FCC 2.42.5000 needs no change", "MCX311A-XCA 2.40.5000 -> 2.42.5000 burnt and verified")
	if r.burns() != 1 || second.Image().Info().Version.Minor != 42 {
		t.Errorf("%d burns of the first card, and the second holds %s", r.burns(), second.Image().Info().Version)
	}
}
