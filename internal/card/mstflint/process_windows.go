package mstflint

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach gives a command a hidden console of its own, so that neither Ctrl-C nor
// closing our window reaches it. The command inherits the locks.
func detach(command *exec.Cmd, locks []*os.File) {
	attributes := &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	for _, lock := range locks {
		attributes.AdditionalInheritedHandles = append(attributes.AdditionalInheritedHandles, syscall.Handle(lock.Fd()))
	}
	command.SysProcAttr = attributes
}

func interrupt(process *os.Process) error { return process.Kill() }

// Signals lists the signals that would end fwkit.
func Signals() []os.Signal { return []os.Signal{os.Interrupt, syscall.SIGTERM} }
