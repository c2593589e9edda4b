//go:build unix

package mstflint

import (
	"os"
	"os/exec"
	"syscall"
)

// detach gives a command its own session, where no Ctrl-C or hangup reaches it.
// mstflint would abandon a burn on either. The command inherits the locks.
func detach(command *exec.Cmd, locks []*os.File) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.ExtraFiles = locks
}

func interrupt(process *os.Process) error { return process.Signal(syscall.SIGTERM) }

// Signals lists the signals that would end fwkit.
func Signals() []os.Signal {
	return []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE}
}
