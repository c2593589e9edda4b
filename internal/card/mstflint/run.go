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
	name     string
	tool     Tool
	args     []string
	activity Activity
	// locks stay held for as long as the program lives.
	locks []*os.File
}

func (t Tool) call(activity Activity, args ...string) call {
	return call{name: "mstflint", tool: t, args: args, activity: activity}
}

// start starts a command of the tool.
func (t Tool) start(command *exec.Cmd) error {
	if t.filtered {
		return startFiltered(command)
	}
	return command.Start()
}

func (c call) timeout() time.Duration {
	if c.activity == Reading {
		return 4 * c.tool.Timeout
	}
	return c.tool.Timeout
}

// run returns all that the program printed, on both streams.
func (c call) run(ctx context.Context) (string, error) {
	if c.tool.Watch != nil && c.activity != silent {
		done := c.tool.Watch(c.activity)
		defer done()
	}
	limited, stop := context.WithTimeout(ctx, c.timeout())
	defer stop()
	output := &boundedOutput{onFull: stop}
	command := exec.CommandContext(limited, c.tool.Path, c.args...)
	command.Stdout = output
	command.Stderr = output
	detach(command, c.locks)
	// mstflint frees the card's semaphore when it is interrupted, but not when it is killed.
	command.Cancel = func() error { return interrupt(command.Process) }
	command.WaitDelay = 3 * time.Second
	err := c.tool.start(command)
	if err == nil {
		err = command.Wait()
	}
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case output.full:
		return "", &Failure{Program: c.name, Cause: Flooded}
	case limited.Err() != nil:
		return "", &Failure{Program: c.name, Cause: Hung, Said: c.timeout().String()}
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
