package finding

import (
	"cmp"
	"os"
	"slices"

	"fwkit/internal/system"
)

// AnyDevice stands in a command for a card whose address is not known.
const AnyDevice = "DEV"

// Target is how the user has reached a card. Each command that fwkit suggests repeats it.
type Target struct {
	// Device is empty for a command that takes no card.
	Device string
	// Mstflint and BackupDir are empty unless the user gave them.
	Mstflint, BackupDir string
}

// Command is a command line to suggest. It stays data until it is printed.
type Command struct {
	// Program is empty for fwkit, and Name is then one of its commands.
	Program, Name string
	On            Target
	Args          []string
	AsRoot        bool
}

// Fwkit returns a command of fwkit that takes no card.
func Fwkit(name string, args ...string) Command { return Target{}.Command(name, args...) }

// Command returns a command of fwkit for the target.
func (t Target) Command(name string, args ...string) Command {
	return Command{Name: name, On: t, Args: args}
}

// Suggest returns a step that runs a command of fwkit on the target.
func (t Target) Suggest(text, name string, args ...string) Step {
	return Step{Text: text, Command: t.Command(name, args...)}
}

// OrAnyDevice returns the target with a word in place of a device that is not known.
func (t Target) OrAnyDevice() Target {
	t.Device = cmp.Or(t.Device, AnyDevice)
	return t
}

// WithoutDevice returns the target for a command that is given a file or a board in place of the card.
func (t Target) WithoutDevice() Target {
	t.Device = ""
	return t
}

// IsZero reports that there is no command.
func (c Command) IsZero() bool { return c.Program == "" && c.Name == "" }

// Words returns the program and its arguments.
func (c Command) Words() []string {
	var words []string
	if c.AsRoot && needsSudo() {
		words = append(words, "sudo")
	}
	if c.Program != "" {
		return slices.Concat(words, []string{c.Program}, c.Args)
	}
	words = append(words, "fwkit", c.Name)
	words = appendFlag(words, "-d", c.On.Device)
	words = append(words, c.Args...)
	words = appendFlag(words, "--mstflint", c.On.Mstflint)
	if slices.Contains([]string{"apply", "backup", "config", "doctor", "flash", "plan", "restore", "unlock"}, c.Name) {
		words = appendFlag(words, "--backup-dir", c.On.BackupDir)
	}
	return words
}

// needsSudo is false in a shell of root, as on Proxmox, which has no sudo.
func needsSudo() bool {
	return system.Current() == system.Linux && (os.Geteuid() != 0 || os.Getenv("SUDO_USER") != "")
}

func appendFlag(words []string, flag, value string) []string {
	if value == "" {
		return words
	}
	return append(words, flag, value)
}

// String returns the command, quoted for a shell.
func (c Command) String() string {
	if c.IsZero() {
		return ""
	}
	return system.Current().Quote(c.Words()...)
}

// MarshalText gives the String.
func (c Command) MarshalText() ([]byte, error) { return []byte(c.String()), nil }
