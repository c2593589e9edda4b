package cmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/term"
)

// canAsk reports whether a person can answer a question. A pipe must not answer by accident.
func (a *app) canAsk() bool {
	file, isFile := a.stdin.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// ask prints a question and returns the line that the user types. It fails on Ctrl-C.
func (a *app) ask(ctx context.Context, question string) (string, error) {
	a.errOut.Prompt(question)
	typed := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.stdin).ReadString('\n')
		typed <- line
	}()
	select {
	case line := <-typed:
		return strings.TrimSpace(line), context.Cause(ctx)
	case <-ctx.Done():
		a.errOut.Blank()
		return "", context.Cause(ctx)
	}
}

// confirm asks a yes-or-no question, unless --yes has answered it. action is such as "store these settings".
func (a *app) confirm(ctx context.Context, yes bool, action string) error {
	if yes {
		return context.Cause(ctx)
	}
	if !a.canAsk() {
		return fmt.Errorf("there is no terminal to ask on; to %s, add --yes", action)
	}
	answer, err := a.ask(ctx, strings.ToUpper(action[:1])+action[1:]+"? [y/N] ")
	if err != nil {
		return err
	}
	if !strings.EqualFold(answer, "y") && !strings.EqualFold(answer, "yes") {
		return errors.New("the answer was not yes")
	}
	return nil
}
