package mstflint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/stored"
)

// MinConfigurable is the oldest firmware that mstconfig works with.
var MinConfigurable = fwimage.Version{Major: 2, Minor: 31, Subminor: 5000}

// TooOldToConfigure reports firmware that is known to be older than MinConfigurable. Zero means unknown.
func TooOldToConfigure(firmware fwimage.Version) bool {
	return firmware != fwimage.Version{} && firmware.Compare(MinConfigurable) < 0
}

// ErrNoMstconfig reports an mstflint that was installed without its mstconfig.
var ErrNoMstconfig = errors.New("there is no mstconfig in the same folder as mstflint")

// Settings are mstconfig's values for the next boot, by name. Each is kept as mstconfig
// prints it, such as "8" or "IB(1)".
type Settings map[stored.Name]string

// Values leaves out a setting that has no number, such as one that is shown as N/A.
func (s Settings) Values() stored.Values {
	values := stored.Values{}
	for name, text := range s {
		if _, inBrackets, named := strings.Cut(text, "("); named {
			text = strings.TrimSuffix(inBrackets, ")")
		}
		if number, err := strconv.ParseUint(text, 0, 31); err == nil {
			values[name] = int(number)
		}
	}
	return values
}

// Settings asks mstconfig for the card's stored settings. It returns nil with every error.
func (t Tool) Settings(ctx context.Context, device string) (Settings, error) {
	output, err := t.mstconfig(ctx, nil, "-d", device, "q")
	if err != nil {
		return nil, err
	}
	settings := parseSettings(output)
	if len(settings) == 0 {
		return nil, unreadableAnswer("mstconfig", "it lists no setting")
	}
	return settings, nil
}

// Store has mstconfig store values. It can fail after it has written some of them, so
// read the settings again afterwards. locks stay held for as long as mstconfig lives.
func (t Tool) Store(device string, locks []*os.File, values stored.Values) error {
	args := []string{"-d", device, "-y", "set"}
	for _, name := range values.Names() {
		args = append(args, fmt.Sprintf("%s=%d", name, values[name]))
	}
	_, err := t.mstconfig(context.Background(), locks, args...)
	return err
}

// Reset has mstconfig forget all stored settings, so that the firmware's own apply.
func (t Tool) Reset(device string, locks []*os.File) error {
	_, err := t.mstconfig(context.Background(), locks, "-d", device, "-y", "reset")
	return err
}

// mstconfig runs the mstconfig that is installed beside the tool, and so is of its release.
func (t Tool) mstconfig(ctx context.Context, locks []*os.File, args ...string) (string, error) {
	names := []string{"mstconfig", "mlxconfig"}
	// The vendor's flint may share its folder with a distribution's mstconfig of another release.
	if strings.HasPrefix(strings.ToLower(filepath.Base(t.Path)), "flint") {
		slices.Reverse(names)
	}
	folder := filepath.Dir(t.Path)
	for _, name := range names {
		if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
			t.Path = withoutBatchFile(path)
			output, err := call{name: "mstconfig", tool: t, args: args, activity: Asking, locks: locks}.run(ctx)
			return output, explain(err)
		}
	}
	return "", ErrNoMstconfig
}

// parseSettings reads the values for the next boot, which are always in the last column.
func parseSettings(output string) Settings {
	_, table, _ := strings.Cut(output, "Configurations:")
	_, rows, _ := strings.Cut(table, "\n")
	settings := Settings{}
	for row := range strings.Lines(rows) {
		// A star marks a value that is not the default.
		words := strings.Fields(strings.TrimLeft(row, "* "))
		if len(words) >= 2 && isSettingName(words[0]) {
			settings[stored.Name(words[0])] = words[len(words)-1]
		}
	}
	return settings
}

// isSettingName reports a word such as NUM_OF_VFS. It tells the rows of mstconfig's table
// from the sentences after it.
func isSettingName(word string) bool {
	const nameCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	return word != "" && strings.Trim(word, nameCharacters) == ""
}

// explain adds the known cause to an error of mstconfig whose own words mislead.
func explain(err error) error {
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "Unsupported device"):
		return fmt.Errorf("%w (it says this from release 4.26 on, or if the card is in flash recovery)", err)
	case strings.Contains(err.Error(), "Unsupported FW"):
		return fmt.Errorf("%w (it also says this if the card is busy)", err)
	default:
		return err
	}
}
