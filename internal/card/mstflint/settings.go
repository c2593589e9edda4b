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
type Settings map[string]string

// Number returns a setting's value as the number that mstconfig takes for it.
func (s Settings) Number(name string) (int, bool) {
	text := s[name]
	if _, inBrackets, named := strings.Cut(text, "("); named {
		text = strings.TrimSuffix(inBrackets, ")")
	}
	number, err := strconv.ParseUint(text, 0, 31)
	return int(number), err == nil
}

// Assignment is a new value for one setting.
type Assignment struct {
	Name  string
	Value int
}

func (a Assignment) String() string { return fmt.Sprintf("%s=%d", a.Name, a.Value) }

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
func (t Tool) Store(device string, locks []*os.File, values []Assignment) error {
	args := []string{"-d", device, "-y", "set"}
	for _, value := range values {
		args = append(args, value.String())
	}
	_, err := t.mstconfig(context.Background(), locks, args...)
	return err
}

// Reset has mstconfig forget all stored settings, so that the firmware's own apply.
func (t Tool) Reset(device string, locks []*os.File) error {
	_, err := t.mstconfig(context.Background(), locks, "-d", device, "-y", "reset")
	return err
}

// Defaults asks mstconfig for the values that apply when nothing is stored.
func (t Tool) Defaults(ctx context.Context, device string) (Settings, error) {
	output, err := t.mstconfig(ctx, nil, "-d", device, "-e", "q")
	if err != nil {
		return nil, err
	}
	defaults := parseColumn(output, func(values []string) string { return values[0] })
	if len(defaults) == 0 {
		return nil, unreadableAnswer("mstconfig", "it lists no default")
	}
	return defaults, nil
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
			t.Path = path
			output, err := call{name: "mstconfig", tool: t, args: args, activity: Asking, locks: locks}.run(ctx)
			return output, explain(err)
		}
	}
	return "", ErrNoMstconfig
}

// parseSettings reads the values for the next boot, which are always in the last column.
func parseSettings(output string) Settings {
	return parseColumn(output, func(values []string) string { return values[len(values)-1] })
}

// parseColumn reads mstconfig's table, and keeps the value that pick chooses in each row.
func parseColumn(output string, pick func(values []string) string) Settings {
	_, table, _ := strings.Cut(output, "Configurations:")
	_, rows, _ := strings.Cut(table, "\n")
	settings := Settings{}
	for row := range strings.Lines(rows) {
		// A star marks a value that is not the default.
		words := strings.Fields(strings.TrimLeft(row, "* "))
		if len(words) >= 2 && isSettingName(words[0]) {
			settings[words[0]] = pick(words[1:])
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
