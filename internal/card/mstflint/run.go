package mstflint

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"time"
)

// outputLimit is the most that a program may print. Real answers are below 10 KiB.
const outputLimit = 1 << 20

// call is one run of mstflint or mstconfig that has a time limit.
type call struct {
	// name is what messages call the program.
	name    string
	path    string
	args    []string
	timeout time.Duration
	// locks stay held for as long as the program lives.
	locks []*os.File
}

func (t Tool) call(args ...string) call {
	return call{name: "mstflint", path: t.Path, args: args, timeout: t.Timeout}
}

// run returns all that the program printed, on both streams.
func (c call) run(ctx context.Context) (string, error) {
	limited, stop := context.WithTimeout(ctx, c.timeout)
	defer stop()
	output := &boundedOutput{onFull: stop}
	command := exec.CommandContext(limited, c.path, c.args...)
	command.Stdout = output
	command.Stderr = output
	detach(command, c.locks)
	// mstflint frees the card's semaphore when it is interrupted, but not when it is killed.
	command.Cancel = func() error { return interrupt(command.Process) }
	command.WaitDelay = 3 * time.Second
	err := command.Run()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case output.full:
		return "", &Failure{Program: c.name, Cause: Flooded}
	case limited.Err() != nil:
		return "", &Failure{Program: c.name, Cause: Hung, Said: c.timeout.String()}
	}
	text := string(output.data)
	return text, failureOf(c.name, text, err)
}

// boundedOutput keeps up to outputLimit bytes, and calls onFull when there are more.
type boundedOutput struct {
	data   []byte
	full   bool
	onFull func()
}

func (b *boundedOutput) Write(data []byte) (int, error) {
	if len(b.data)+len(data) > outputLimit {
		b.full = true
		b.onFull()
		return 0, errors.New("the output is too long")
	}
	b.data = append(b.data, data...)
	return len(data), nil
}
