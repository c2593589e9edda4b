package mstflint

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/prose"
)

// Burn describes a burn. On purpose, it has no way to ask for --use_image_guids,
// --no_devid_check or --no_flash_verify.
type Burn struct {
	Device, File string
	// AllowPSIDChange also lets the place of mstconfig's settings change.
	AllowPSIDChange bool
	NoFailsafe      bool
	// Identity is the one that the file has.
	Identity fwimage.Identity
	// Locks are the card's lock files. mstflint inherits them, so that they stay held
	// until the burn ends, even if fwkit is killed.
	Locks []*os.File
}

// Args returns the command line, without the program.
func (b Burn) Args() []string {
	// The gate has already asked every question that -y answers. Whatever mstflint is not given of the
	// ROM, the VSD, the GUIDs and the MACs, it takes from the card, and it checks no CRC when it does.
	args := []string{"-d", b.Device, "-i", b.File, "-y", "--use_image_rom", "--use_image_ps"}
	args = append(args, guidArgs(b.Identity.GUIDs)...)
	if b.Identity.HasMACs {
		args = append(args, macArgs(b.Identity.MACs)...)
	}
	if b.AllowPSIDChange {
		args = append(args, "--allow_psid_change")
	}
	if b.NoFailsafe {
		args = append(args, "--nofs")
	}
	return append(args, "b")
}

func guidArgs(guids [4]fwimage.GUID) []string {
	if guids == identity.GUIDsFrom(guids[0]) {
		return []string{"--guid", guids[0].String()}
	}
	return []string{"--guids", prose.Join(guids[:], ",")}
}

func macArgs(macs [2]fwimage.MAC) []string {
	if macs == identity.MACsFrom(macs[0]) {
		return []string{"--mac", macs[0].String()}
	}
	return []string{"--macs", prose.Join(macs[:], ",")}
}

// Burning is a burn that has begun.
type Burning struct {
	command *exec.Cmd
	logPath string
}

// Start begins a burn. Its output goes to a file beside the image, not to a pipe, so that
// the burn goes on even if fwkit is killed.
func (t Tool) Start(b Burn) (*Burning, error) {
	logPath := filepath.Join(filepath.Dir(b.File), "burn.log")
	// With O_APPEND, mstflint writes from the start again after the log has been emptied.
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.Command(t.Path, b.Args()...)
	command.Stdout = log
	command.Stderr = log
	detach(command, b.Locks)
	if err := t.start(command); err != nil {
		return nil, err
	}
	return &Burning{command: command, logPath: logPath}, nil
}

// Wait reports the percentage done until mstflint ends, however long that takes. A nil
// error means only that mstflint claims success.
func (b *Burning) Wait(progress func(percent int)) error {
	done := make(chan error, 1)
	go func() { done <- b.command.Wait() }()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			progress(percentDone(b.latestOutput()))
		case err := <-done:
			output := b.latestOutput()
			progress(percentDone(output))
			return failureOf("mstflint", string(output), err)
		}
	}
}

// latestOutput returns the end of the log. A burn must not be stopped for printing too
// much, so a log that has grown past the limit is emptied instead.
func (b *Burning) latestOutput() []byte {
	const tailSize = 64 << 10
	log, err := os.Open(b.logPath)
	if err != nil {
		return nil
	}
	defer log.Close()
	size, _ := log.Seek(0, io.SeekEnd)
	tail, _ := io.ReadAll(io.NewSectionReader(log, max(size-tailSize, 0), tailSize))
	if size > outputLimit {
		_ = os.Truncate(b.logPath, 0) // at worst the log stays large
	}
	return tail
}

func percentDone(output []byte) int {
	const lead = "without signatures - "
	at := bytes.LastIndex(output, []byte(lead))
	if at < 0 {
		return 0
	}
	rest := string(output[at+len(lead):])
	if strings.HasPrefix(rest, "OK") {
		return 100
	}
	digits, _, _ := strings.Cut(rest, "%")
	percent, _ := strconv.Atoi(strings.TrimSpace(digits))
	return min(max(percent, 0), 100)
}
