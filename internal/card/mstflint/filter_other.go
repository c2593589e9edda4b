//go:build !linux

package mstflint

import "os/exec"

// Only Linux has seccomp.
const canFilter = false

var startFiltered = (*exec.Cmd).Start
