//go:build unix

package cmd_test

import (
	"bufio"
	"bytes"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
)

var beforeBurn = []simcard.Step{simcard.AtQuery, simcard.AtHardware, simcard.AtFirstRead, simcard.AtSecondRead}

var duringBurn = []simcard.Step{
	simcard.AtBurnStart, simcard.AtBurnMiddle, simcard.AtMagic, simcard.AtOldMagic, simcard.AtBurnEnd, simcard.AtReadBack,
}

// faultsAt lists the faults that can strike at a step.
func faultsAt(step simcard.Step) []simcard.Fault {
	faults := []simcard.Fault{simcard.Crash, simcard.PowerCut}
	isRead := strings.HasPrefix(string(step), "read")
	isEarly := slices.Contains(beforeBurn, step)
	if isRead || !isEarly {
		faults = append(faults, simcard.Flip, simcard.Lie)
	}
	if isRead {
		faults = append(faults, simcard.DiskFull)
	}
	if isEarly {
		faults = append(faults, simcard.Hang)
	}
	return faults
}

func TestEveryFaultAtEveryStepIsReportedTruly(t *testing.T) {
	for _, step := range slices.Concat(beforeBurn, duringBurn) {
		for _, fault := range faultsAt(step) {
			name := string(step) + " " + string(fault)
			t.Run(name, func(t *testing.T) { injectFault(t, true, step, fault) })
			if slices.Contains(duringBurn, step) {
				t.Run(name+" not failsafe", func(t *testing.T) { injectFault(t, false, step, fault) })
			}
		}
	}
}

func injectFault(t *testing.T, failsafe bool, step simcard.Step, fault simcard.Fault) {
	before := onCard(boardSpec("mcx354a-fcc"))
	before.NonFailsafe = !failsafe
	after := updateSpec()
	after.NonFailsafe = !failsafe
	r := newRig(t, before.Build())
	r.write("image.bin", after.Build())
	r.fault(step, fault)
	if fault == simcard.Hang {
		r.env = append(r.env, "FWKIT_TIMEOUT=300ms")
	}
	args := []string{"--format", "json", "--confirm", stockPSID, "image.bin"}
	if !failsafe {
		args = append(args, "--allow", "non-failsafe")
	}

	state, code := r.state(r.command("flash", args...))
	card := r.card.State()
	holdsOld := r.holds(before.Build())
	holdsNew := r.holds(onCard(after).Build())
	var truthful bool
	switch {
	case slices.Contains(beforeBurn, step):
		truthful = code == 3 && card.Burns == 0 && holdsOld
	case code == 0:
		truthful = state == "burnt" && holdsNew
	case code == 4:
		truthful = state == "unknown" || (state == "burnt" && holdsNew) || (state == "unchanged" && holdsOld)
	}
	canBeReadBack := !card.Locked && !card.PowerOff && step != simcard.AtReadBack
	needlesslyUnknown := state == "unknown" && canBeReadBack && (holdsOld || holdsNew)
	if !truthful || needlesslyUnknown {
		t.Errorf("exit %d, state %q; the card holds the old image: %v, the new one: %v", code, state, holdsOld, holdsNew)
	}
	if card.Burns == 0 {
		return
	}
	if saved := judge.Must(os.ReadFile(r.backups()[0])); len(card.AtWriting) != 2 || !bytes.Equal(saved, before.Build()) {
		t.Errorf("at the first write the backups were %v", card.AtWriting)
	}
}

func TestPrintedRestoreCommandWorks(t *testing.T) {
	r := stockRig(t)
	r.fault(simcard.AtMagic, simcard.Flip)
	output := r.run(4, "flash", "--confirm", stockPSID, "update.bin")
	r.says(output, "Keep the power on", "mstflint reported success")
	_, command, _ := strings.Cut(output, "fwkit restore ")
	command, _, _ = strings.Cut(command, " fwkit:")
	r.fault("", "")
	r.run(0, "restore", append(strings.Fields(command), "--confirm", stockPSID)...)
	r.mustHold(onCard(boardSpec("mcx354a-fcc")))
}

func TestSignalsStopAReadButNotABurn(t *testing.T) {
	for _, signal := range []syscall.Signal{
		syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE, syscall.SIGKILL,
	} {
		for _, step := range []simcard.Step{simcard.AtSecondRead, simcard.AtBurnMiddle, simcard.AtReadBack} {
			t.Run(signal.String()+" "+string(step), func(t *testing.T) { injectSignal(t, step, signal) })
		}
	}
}

// injectSignal signals the whole process group, as a terminal does, after closing
// fwkit's output, as a dropped connection does.
func injectSignal(t *testing.T, step simcard.Step, signal syscall.Signal) {
	r := stockRig(t)
	r.fault(step, simcard.Hang)
	command := r.command("flash", "--confirm", stockPSID, "update.bin")
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output := judge.Must(command.StdoutPipe())
	command.Stderr = command.Stdout
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	r.awaitHang()
	output.Close()
	if err := syscall.Kill(-command.Process.Pid, signal); err != nil {
		t.Fatal(err)
	}
	wantCode, want := 0, onCard(updateSpec())
	if step == simcard.AtSecondRead {
		_ = command.Wait()
		wantCode, want = 3, onCard(boardSpec("mcx354a-fcc"))
	}
	r.write(device+"/go", nil)
	_ = command.Wait()
	r.await("the card", func() bool { return r.holds(want.Build()) && !r.card.State().Locked })
	if code := command.ProcessState.ExitCode(); code != wantCode && signal != syscall.SIGKILL {
		t.Errorf("exit %d, want %d", code, wantCode)
	}
}

func TestTwoRunsNeverShareACard(t *testing.T) {
	r := stockRig(t)
	if err := os.Symlink(r.card.Dir, r.dir+"/other-name"); err != nil {
		t.Fatal(err)
	}
	r.fault(simcard.AtBurnStart, simcard.Hang)
	first := r.command("flash", "--confirm", stockPSID, "update.bin")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	r.awaitHang()
	for _, name := range []string{device, "04:00.0", "other-name"} {
		r.says(r.run(3, "flash", "-d", name, "--confirm", stockPSID, "update.bin"), "another fwkit")
	}
	r.write(device+"/go", nil)
	if err := first.Wait(); err != nil || r.card.State().Burns != 1 {
		t.Errorf("%v, %d burns", err, r.card.State().Burns)
	}
}

func TestLockOutlivesAKilledFwkit(t *testing.T) {
	r := stockRig(t)
	r.fault(simcard.AtBurnStart, simcard.Hang)
	first := r.command("flash", "--confirm", stockPSID, "update.bin")
	if err := first.Start(); err != nil {
		t.Fatal(err)
	}
	r.awaitHang()
	if err := first.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = first.Wait()
	r.says(r.run(3, "flash", "--confirm", stockPSID, "update.bin"), "another fwkit")
	r.write(device+"/go", nil)
	r.await("the burn", func() bool { return r.holds(onCard(updateSpec()).Build()) && !r.card.State().Locked })
}

func TestQuestionOnATerminal(t *testing.T) {
	for typed, code := range map[string]int{strings.ToLower(stockPSID) + "\n": 0, "y\n": 3, "\x03": 3, "\x04": 3} {
		t.Run(typed, func(t *testing.T) {
			r := stockRig(t)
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
}
