//go:build unix

package cmd_test

import (
	"bufio"
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
)

func TestPrintedRestoreCommandWorks(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.spoilNextBurn()
		output := r.run(4, "flash", "--confirm", stockPSID, "update.bin")
		r.says(output, "Keep the power on", "mstflint reported success")
		_, command, _ := strings.Cut(output, "fwkit restore ")
		command, _, _ = strings.Cut(command, " fwkit:")
		r.card.ClearFaults()
		r.run(0, "restore", append(strings.Fields(command), "--confirm", stockPSID)...)
		r.mustHold(onCard(boardSpec("mcx354a-fcc")))
	})
}

func TestSignalsStopAReadButNotABurn(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		for _, signal := range []syscall.Signal{
			syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE, syscall.SIGKILL,
		} {
			for _, call := range []chip.Call{chip.Read, chip.Burn, chip.ReadBack} {
				t.Run(signal.String()+" "+string(call), func(t *testing.T) { injectSignal(t, release, call, signal) })
			}
		}
	})
}

// injectSignal signals the whole process group, as a terminal does, after closing
// fwkit's output, as a dropped connection does.
func injectSignal(t *testing.T, release chip.Release, call chip.Call, signal syscall.Signal) {
	r := stockRig(t, release)
	if call == chip.Burn {
		r.card.SetFor(call, "CHIP_PAUSE=10")
	} else {
		r.card.SetFor(call, "CHIP_PAUSE_READ=1000")
	}
	command := r.command("flash", "--confirm", stockPSID, "update.bin")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output := judge.Must(command.StdoutPipe())
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	r.card.AwaitPause(t)
	output.Close()
	if err := syscall.Kill(-command.Process.Pid, signal); err != nil {
		t.Fatal(err)
	}
	wantCode, want := 0, onCard(updateSpec())
	if call == chip.Read {
		_ = command.Wait()
		wantCode, want = 3, onCard(boardSpec("mcx354a-fcc"))
	}
	r.card.Resume()
	_ = command.Wait()
	r.await("the card", func() bool { return r.holds(want.Build()) && !r.card.Locked() })
	if code := command.ProcessState.ExitCode(); code != wantCode && signal != syscall.SIGKILL {
		t.Errorf("exit %d, want %d", code, wantCode)
	}
}

func TestTwoRunsNeverShareACard(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.card.SetFor(chip.Burn, "CHIP_PAUSE_START=1")
	first := r.command("flash", "--confirm", stockPSID, "update.bin")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	r.card.AwaitPause(t)
	// Only mstflint knows that the last name is the same card.
	for _, name := range []string{device, "04:00.0", "/proc/bus/pci/04/00.0"} {
		r.says(r.run(3, "flash", "-d", name, "--confirm", stockPSID, "update.bin"), "another fwkit")
	}
	r.card.Resume()
	if err := first.Wait(); err != nil || r.burns() != 1 {
		t.Errorf("%v, %d burns", err, r.burns())
	}
}

func TestLockOutlivesAKilledFwkit(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := stockRig(t, release)
		r.card.SetFor(chip.Burn, "CHIP_PAUSE_START=1")
		first := r.command("flash", "--confirm", stockPSID, "update.bin")
		if err := first.Start(); err != nil {
			t.Fatal(err)
		}
		r.card.AwaitPause(t)
		if err := first.Process.Kill(); err != nil {
			t.Fatal(err)
		}
		_ = first.Wait()
		r.says(r.run(3, "flash", "--confirm", stockPSID, "update.bin"), "another fwkit")
		r.card.Resume()
		r.await("the burn", func() bool { return r.holds(onCard(updateSpec()).Build()) && !r.card.Locked() })
	})
}

func TestQuestionOnATerminal(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		for typed, code := range map[string]int{strings.ToLower(stockPSID) + "\n": 0, "y\n": 3, "\x03": 3, "\x04": 3} {
			t.Run(typed, func(t *testing.T) {
				r := stockRig(t, release)
				command := r.command("flash", "update.bin")
				terminal := judge.Must(pty.Start(command))
				defer terminal.Close()
				screen := bufio.NewReader(terminal)
				for seen := ""; !strings.Contains(seen, "type the image's PSID"); {
					seen += judge.Must(screen.ReadString(':'))
				}
				r.write("update.bin", []byte("swapped after the check"))
				judge.Must(terminal.WriteString(typed))
				rest, _ := io.ReadAll(screen)
				_ = command.Wait()
				wantBurn := code == 0
				burnt := r.holds(onCard(updateSpec()).Build())
				showedBar := strings.Contains(string(rest), "] 100%")
				if command.ProcessState.ExitCode() != code || burnt != wantBurn || showedBar != wantBurn {
					t.Errorf("exit %d:\n%s", command.ProcessState.ExitCode(), rest)
				}
			})
		}
	})
}
