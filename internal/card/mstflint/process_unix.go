//go:build unix

package mstflint

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives a command its own session, where no Ctrl-C or hangup reaches it.
// mstflint abandons a burn on either, whatever it inherits.
func detach(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

func interrupt(process *os.Process) error { return process.Signal(syscall.SIGTERM) }

// Signals lists those that would end fwkit.
func Signals() []os.Signal {
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE}
}
