package cmd

import (
	"bufio"
	"context"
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
