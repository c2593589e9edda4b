package mstflint

import (
	"fmt"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// From 4.30 on, mstflint goes through a vendor-specific PCI capability that does not work on a
// ConnectX-3. If it finds no list of capabilities, it takes the older way by itself. It looks for
// that list by reading one byte of the PCI configuration, so a seccomp filter lets that read
// return nothing.

// capabilityListAt is where a PCI configuration points to its capabilities.
const capabilityListAt = 0x34

// Places in the kernel's description of a system call. Each argument has 64 bits, the low half first.
const (
	callNumberAt   = 0
	architectureAt = 4
	countAt        = 32 // the third argument of pread64
	offsetAt       = 40
	highHalf       = 4
)

// architectures has the processors whose system calls look like that.
var architectures = map[string]uint32{
	"amd64":   unix.AUDIT_ARCH_X86_64,
	"arm64":   unix.AUDIT_ARCH_AARCH64,
	"ppc64le": unix.AUDIT_ARCH_PPC64LE,
	"riscv64": unix.AUDIT_ARCH_RISCV64,
}

const canFilter = true

// startFiltered starts a command under the filter.
func startFiltered(command *exec.Cmd) error {
	started := make(chan error)
	go func() {
		// A filter cannot be taken off a thread. This one is never unlocked, so Go ends it with the goroutine.
		runtime.LockOSThread()
		if err := filterThisThread(); err != nil {
			started <- &Failure{Program: "mstflint", Cause: NoFilter, Said: err.Error()}
			return
		}
		started <- command.Start()
	}()
	return <-started
}

func filterThisThread() error {
	architecture, known := architectures[runtime.GOARCH]
	if !known {
		return fmt.Errorf("fwkit has no seccomp filter for %s", runtime.GOARCH)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("the kernel refuses a seccomp filter: %w", err)
	}
	instructions := filterProgram(architecture)
	program := unix.SockFprog{Len: uint16(len(instructions)), Filter: &instructions[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return fmt.Errorf("the kernel refuses a seccomp filter: %w", errno)
	}
	return nil
}

// filterProgram answers pread64(_, _, 1, 0x34) with 0, and lets every other call through.
func filterProgram(architecture uint32) []unix.SockFilter {
	conditions := []struct{ at, value uint32 }{
		{architectureAt, architecture},
		{callNumberAt, unix.SYS_PREAD64},
		{countAt, 1},
		{countAt + highHalf, 0},
		{offsetAt, capabilityListAt},
		{offsetAt + highHalf, 0},
	}
	var program []unix.SockFilter
	for _, condition := range conditions {
		program = append(program,
			unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: condition.at},
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: condition.value, Jt: 1},
			unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		)
	}
	// With the error number 0, the call returns 0 and is not carried out.
	return append(program, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO})
}
