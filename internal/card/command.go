package card

import (
	"slices"

	"fwkit/internal/finding"
)

// Command returns a command line of fwkit for a card, to suggest to the user. flags are those that
// find the same mstflint and backups again. A command that uses no backups does not get --backup-dir.
func Command(name, device string, args, flags []string) []string {
	usesBackups := slices.Contains([]string{"backup", "doctor", "flash", "plan", "restore", "unlock"}, name)
	if at := slices.Index(flags, "--backup-dir"); at >= 0 && !usesBackups {
		flags = slices.Concat(flags[:at], flags[at+2:])
	}
	return slices.Concat([]string{"fwkit", name, "-d", device}, args, flags)
}

// Suggest returns a step that runs fwkit on a card, with the same mstflint and backups.
func (a Access) Suggest(text, name, device string, args ...string) finding.Step {
	return finding.Run(text, Command(name, device, args, a.Flags)...)
}
