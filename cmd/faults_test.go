//go:build unix

package cmd_test

import (
	"bufio"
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

var duringBurn = []simcard.Step{simcard.AtBurnStart, simcard.AtBurnMiddle, simcard.AtMagic, simcard.AtOldMagic, simcard.AtBurnEnd, simcard.AtReadBack}

func TestEveryFaultAtEveryStepIsReportedTruly(t *testing.T) {
	for _, failsafe := range []bool{true, false} {
		for _, step := range slices.Concat(beforeBurn, duringBurn) {
			for _, fault := range []simcard.Fault{simcard.Crash, simcard.PowerCut, simcard.Flip, simcard.Lie, simcard.DiskFull, simcard.Hang} {
				isRead := strings.HasPrefix(string(step), "read")
				early := slices.Contains(beforeBurn, step)
				if (fault == simcard.Hang && !early) || (fault == simcard.DiskFull && !isRead) || (early && !failsafe) ||
					(early && !isRead && (fault == simcard.Flip || fault == simcard.Lie)) {
					continue
				}
				t.Run(string(step)+" "+string(fault), func(t *testing.T) { injectFault(t, failsafe, step, fault) })
			}
		}
	}
}

func injectFault(t *testing.T, failsafe bool, step simcard.Step, fault simcard.Fault) {
	before, after := onCard(boardSpec("mcx354a-fcc")), updateSpec()
	before.NonFailsafe, after.NonFailsafe = !failsafe, !failsafe
	r := newRig(t, before.Build())
	r.write("image.bin", after.Build())
	r.fault(step, fault)
	if fault == simcard.Hang {
		r.env = append(r.env, "FWKIT_TIMEOUT=300ms")
	}
	state, code := r.state(r.command("flash", "--format", "json", "--allow", "non-failsafe", "--confirm", stockPSID, "image.bin"))
	card, holdsOld, holdsNew := r.card.State(), r.holds(before.Build()), r.holds(onCard(after).Build())
	var truthful bool
	switch {
	case slices.Contains(beforeBurn, step):
		truthful = code == 3 && card.Burns == 0 && holdsOld
	case code == 0:
		truthful = state == "burnt" && holdsNew
	case code == 4:
		truthful = state == "unknown" || (state == "burnt" && holdsNew) || (state == "unchanged" && holdsOld)
	}
	answers := !card.Locked && !card.PowerOff && step != simcard.AtReadBack
	if !truthful || (state == "unknown" && answers && (holdsOld || holdsNew)) {
		t.Errorf("exit %d, state %q; the card holds the old image: %v, the new one: %v", code, state, holdsOld, holdsNew)
	}
	if card.Burns > 0 && (len(card.AtWriting) != 2 || string(judge.Must(os.ReadFile(r.backups()[0]))) != string(before.Build())) {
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
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE, syscall.SIGKILL} {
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
			if burnt := code == 0; command.ProcessState.ExitCode() != code || r.holds(onCard(updateSpec()).Build()) != burnt || strings.Contains(string(rest), "] 100%") != burnt {
				t.Errorf("exit %d:\n%s", command.ProcessState.ExitCode(), rest)
			}
		})
	}
}
