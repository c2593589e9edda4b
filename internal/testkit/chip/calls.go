package chip

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Call is a kind of run of the tools.
type Call string

// The kinds of calls.
const (
	Any      Call = "any"
	Read     Call = "read"     // mstflint ri or rb
	Burn     Call = "burn"     // mstflint b
	Settings Call = "settings" // mstconfig q
	Store    Call = "store"    // mstconfig set or reset, and mstflint e, wbne or wwne
	// ReadBack is a Read or Settings after the next Burn or Store. It is for SetFor only.
	ReadBack Call = "read-back"
)

// Set gives variables such as "CHIP_JEDEC=0" to all later calls and boots. An empty value unsets one.
func (c Chip) Set(variables ...string) { c.SetFor(Any, variables...) }

// SetFor gives variables such as "CHIP_CUT=3" to the later calls of one kind.
func (c Chip) SetFor(call Call, variables ...string) {
	if call == ReadBack {
		c.remove("variables/written")
	}
	file := "variables/" + string(call)
	text := c.read(file)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		text = fmt.Appendf(text, "%s=%s\n", name, quoted(value))
	}
	c.write(file, text)
}

// ClearFaults takes back what SetFor has set for single kinds of calls, and Resume. What Set has set stays.
func (c Chip) ClearFaults() {
	for _, call := range []Call{Read, Burn, Settings, Store, ReadBack} {
		c.remove("variables/" + string(call))
	}
	c.remove("paused")
	c.remove("resume")
}

// AwaitPause waits until a tool has stopped at CHIP_PAUSE, CHIP_PAUSE_READ or CHIP_PAUSE_START.
func (c Chip) AwaitPause(t testing.TB) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !c.has("paused"); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("no tool has reached the pause")
		}
	}
}

// Resume lets the paused tool go on. Later ones do not pause until ClearFaults.
func (c Chip) Resume() { c.write("resume", nil) }

// Calls returns the command lines of one kind since ClearTrace, such as "mstflint -d 04:00.0 q".
func (c Chip) Calls(call Call) []string {
	var calls []string
	for line := range strings.Lines(string(c.read("calls"))) {
		kind, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		if call == Any || call == Call(kind) {
			calls = append(calls, command)
		}
	}
	return calls
}

// Trace is what the tools have done to the flash.
type Trace struct {
	// BytesRead leaves out the reads of a tool that was killed.
	BytesRead int
	// Operations are in the order that faults count them.
	Operations []Operation
}

// Operation is an erase, or the programming of a page.
type Operation struct {
	Erase      bool
	At, Length int
}

// Trace returns what the tools have done to the flash since ClearTrace.
func (c Chip) Trace() Trace {
	number := func(text string) int {
		value, err := strconv.ParseInt(text, 0, 0)
		must(err)
		return int(value)
	}
	var trace Trace
	for line := range strings.Lines(string(c.read("trace"))) {
		words := strings.Fields(line)
		if words[1] == "read" {
			trace.BytesRead += number(words[0])
			continue
		}
		operation := Operation{Erase: words[1] == "erase", At: number(words[2]), Length: number(words[3])}
		trace.Operations = append(trace.Operations, operation)
	}
	return trace
}

// ClearTrace forgets what Calls and Trace return.
func (c Chip) ClearTrace() {
	c.remove("calls")
	c.remove("trace")
}
