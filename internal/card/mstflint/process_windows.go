package mstflint

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach gives a command a hidden console of its own, so that neither Ctrl-C nor
// closing our window reaches it.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func interrupt(process *os.Process) error { return process.Kill() }

// Signals lists those that would end fwkit.
func Signals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }
