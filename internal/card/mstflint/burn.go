package mstflint

import (
	"bytes"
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

// Burn describes a burn. It has no way to say --use_image_guids, --no_devid_check
// or --no_flash_verify.
type Burn struct {
	Device, File string
	// AllowPSIDChange also lets the place of mstconfig's settings change.
	AllowPSIDChange bool
	NoFailsafe      bool
	// VSDFromFile takes the file's VSD, not the card's.
	VSDFromFile bool
	// GUIDs and MACs are nil where the card's stay.
	GUIDs *[4]fwimage.GUID
	MACs  *[2]fwimage.MAC
}

// Args returns the command line, without the program. The gate has asked every
// question that -y answers. Without --use_image_rom, mstflint would graft the
// card's ROM into an image that has none.
func (b Burn) Args() []string {
	args := []string{"-d", b.Device, "-i", b.File, "-y", "--use_image_rom"}
	for _, flag := range []struct {
		name string
		set  bool
	}{{"--allow_psid_change", b.AllowPSIDChange}, {"--nofs", b.NoFailsafe}, {"--use_image_ps", b.VSDFromFile}} {
		if flag.set {
			args = append(args, flag.name)
		}
	}
	if g := b.GUIDs; g != nil && *g == identity.GUIDsFrom(g[0]) {
		args = append(args, "--guid", g[0].String())
	} else if g != nil {
		args = append(args, "--guids", prose.Join(g[:], ","))
	}
	if m := b.MACs; m != nil && *m == identity.MACsFrom(m[0]) {
		args = append(args, "--mac", m[0].String())
	} else if m != nil {
		args = append(args, "--macs", prose.Join(m[:], ","))
	}
	return append(args, "b")
}

// Burning is a burn that has begun.
type Burning struct {
	command *exec.Cmd
	log     string
}

// Start begins a burn. Its output goes to a file beside the image, not to a pipe,
// so that the burn goes on even if fwkit is killed.
func (t Tool) Start(b Burn) (*Burning, error) {
	log, err := os.Create(filepath.Join(filepath.Dir(b.File), "burn.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	command := exec.Command(t.Path, b.Args()...)
	command.Stdout, command.Stderr = log, log
	detach(command)
	return &Burning{command, log.Name()}, command.Start()
}

// Wait reports the percentage done until mstflint ends, however long that takes.
// No error means only that mstflint claims success.
func (b *Burning) Wait(progress func(percent int)) error {
	done := make(chan error, 1)
	go func() { done <- b.command.Wait() }()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-tick.C:
			output, _ := os.ReadFile(b.log)
			progress(percentDone(output))
		case err := <-done:
			output, _ := os.ReadFile(b.log)
			progress(percentDone(output))
			return failureOf(string(output), err)
		}
	}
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
