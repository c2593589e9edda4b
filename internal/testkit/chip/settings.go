package chip

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"fwkit/internal/testkit/judge"
)

// This file shares no code with fwkit's own handling of the settings, so that the two cannot share a mistake.

const (
	settingsSize       = 8 << 10
	settingsHeaderSize = 16
)

// field is a setting in the first data word of a record.
type field struct {
	name       string
	bit, width int
}

// fields gives mstconfig's names by the type of the record.
var fields = map[uint32][]field{
	0x10:   {{"WOL_MAGIC_EN", 10, 1}},
	0x11:   {{"SRIOV_EN", 31, 1}, {"NUM_OF_VFS", 0, 16}},
	0x12:   {{"LINK_TYPE", 0, 2}},
	0x13:   {{"LOG_BAR_SIZE", 0, 32}},
	0x14:   {{"CQ_TIMESTAMP", 31, 1}},
	0x2001: {{"IP_VER", 8, 2}},
	0x2021: {
		{"BOOT_OPTION_ROM_EN", 31, 1}, {"BOOT_VLAN_EN", 30, 1}, {"BOOT_RETRY_CNT", 24, 3},
		{"LEGACY_BOOT_PROTOCOL", 16, 8}, {"BOOT_VLAN", 0, 12},
	},
	0x2022: {{"BOOT_PKEY", 0, 16}},
}

// settingsEnd returns where the live copy of the settings ends, or 0. The first copy is one chunk
// below the end of the flash, and the second at the end.
func settingsEnd(flash []byte) int {
	var ends []int
	for chunk := smallestChunk; chunk < len(flash); chunk *= 2 {
		ends = append(ends, len(flash)-chunk)
	}
	for _, end := range append(ends, len(flash)) {
		if string(flash[end-4:end]) == "MTCF" {
			return end
		}
	}
	return 0
}

// Stored returns the settings on the flash by mstconfig's names, such as LINK_TYPE_P1. One record
// holds several settings, so storing SRIOV_EN stores NUM_OF_VFS too.
func (c Chip) Stored() map[string]int {
	const valid, free, headSize = 1, 3, 8
	flash := c.Flash()
	stored := map[string]int{}
	end := settingsEnd(flash)
	if end == 0 {
		return stored
	}
	for at := end - settingsSize; at < end-settingsHeaderSize; {
		head := wordAt(flash, at)
		state, words, kind := head>>30, int(head>>18&0xfff), head&0xffff
		if state == free {
			break
		}
		suffix := ""
		if port := wordAt(flash, at+4) >> 16 & 0xff; port != 0 {
			suffix = fmt.Sprint("_P", port)
		}
		for _, f := range fields[kind] {
			if _, seen := stored[f.name+suffix]; state == valid && !seen {
				stored[f.name+suffix] = int(wordAt(flash, at+headSize) >> f.bit & (1<<f.width - 1))
			}
		}
		at += headSize + 4*words
	}
	return stored
}

// Store stores settings such as "LINK_TYPE_P1=2" with Debian 12's mstconfig, whatever the chip's
// release is. No fault strikes it, and Calls does not list it.
func (c Chip) Store(t testing.TB, settings ...string) {
	t.Helper()
	dir, err := toolDirs[Debian12]()
	demand(t, err)
	args := append([]string{"-d", Address, "-y", "set"}, settings...)
	command := exec.Command(filepath.Join(dir, "mstconfig"), args...)
	command.Env = []string{"CHIP_DIR=" + c.Dir, "LD_PRELOAD=" + judge.Must(library())}
	judge.Must(os.Stat(judge.Must(library()))) // without it, mstconfig would open the machine's own device
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("mstconfig cannot store %v: %v\n%s", settings, err, output)
	}
}
