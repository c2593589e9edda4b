// Package system words advice for the operating system that fwkit runs on.
package system

import (
	"cmp"
	"os"
	"runtime"
	"strings"

	"al.essio.dev/pkg/shellescape"
)

// System is spelled as Go's GOOS.
type System string

// The systems on which a card can be reached.
const (
	Linux   System = "linux"
	Windows System = "windows"
	FreeBSD System = "freebsd"
)

// Current returns this machine's system. FWKIT_SYSTEM names another, to see its advice.
func Current() System { return System(cmp.Or(os.Getenv("FWKIT_SYSTEM"), runtime.GOOS)) }

// Quote writes a command as the system's shell takes it.
func (s System) Quote(words ...string) string {
	if s != Windows {
		return shellescape.QuoteCommand(words)
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsAny(word, " \t\"'&|<>^();") { // cmd.exe keeps single quotes.
			quoted[i] = `"` + strings.ReplaceAll(word, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, " ")
}

// InstallCommand returns the command that installs mstflint, or nil.
func (s System) InstallCommand() []string {
	return map[System][]string{Linux: {"apt", "install", "mstflint"}, FreeBSD: {"pkg", "install", "mstflint"}}[s]
}

// HowToInstall says in a clause how to get a tool that reaches a card.
func (s System) HowToInstall() string {
	switch {
	case s == Windows:
		return "install the vendor's WinMFT"
	case s.InstallCommand() == nil:
		return "it does not run on this system, so put the card into a machine with Linux"
	}
	return "install it (" + s.Quote(s.InstallCommand()...) + ")"
}

// WithAllRights completes "Run it again ...".
func (s System) WithAllRights() string {
	switch s {
	case Windows:
		return "as administrator"
	case Linux:
		return "with sudo"
	}
	return "as root"
}

// HowToName says how to find the name that -d takes, where fwkit cannot list the cards.
func (s System) HowToName() string {
	switch s {
	case Windows:
		return "Give -d the name that `mst status` shows, such as mt4099_pci_cr0."
	case FreeBSD:
		return "Give -d the address that `pciconf -l` shows, such as pci0:4:0:0."
	}
	return "Give -d the name that mstflint takes for the card, such as 04:00.0."
}
