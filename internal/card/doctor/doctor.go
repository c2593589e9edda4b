// Package doctor looks for what keeps a machine or a card from working, and names
// cause and fix. Examine is its main call, and Devices lists the adapters. Neither
// writes to a card.
package doctor

import (
	"context"
	"fmt"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/source"
	"fwkit/psid"
)

// Finding is one thing that is wrong, or worth knowing.
type Finding struct {
	Name   string `json:"name"`
	Device string `json:"device,omitempty"`
	// Problem is false for a mere note.
	Problem bool           `json:"problem"`
	Cause   string         `json:"cause"`
	Fix     []finding.Step `json:"fix"`
	// Suspects lists wiring keys, for a port that is stuck Polling.
	Suspects []inicfg.Change `json:"suspects,omitempty"`
}

// Visit says what to examine.
type Visit struct {
	card.Access
	// ToolErr is set when there is no mstflint.
	ToolErr error
	Root    bool
	// Device is empty for all of the machine's cards.
	Device string
	// Board describes the card's own circuit board, if the user knows it.
	Board *source.Source
}

// Report is the outcome of Examine.
type Report struct {
	OK       bool      `json:"ok"`
	Release  string    `json:"mstflint,omitempty"`
	Devices  []string  `json:"devices"`
	Findings []Finding `json:"findings"`
}

type examination struct {
	Visit
	Report
	device string
}

func (e *examination) add(name string, problem bool, cause string, fix ...finding.Step) {
	e.Findings = append(e.Findings, Finding{Name: name, Device: e.device, Problem: problem, Cause: cause, Fix: append([]finding.Step{}, fix...)})
}

func say(text string) finding.Step { return finding.Step{Text: text} }

// Examine checks the machine, and then each card.
func Examine(ctx context.Context, visit Visit) Report {
	e := examination{Visit: visit, Report: Report{Devices: []string{}, Findings: []Finding{}}}
	e.machine(ctx)
	if visit.Device != "" {
		e.Devices = append(e.Devices, visit.Device)
	} else {
		e.Devices = append(e.Devices, visit.Host.Cards()...)
	}
	if len(e.Devices) == 0 {
		e.add("no-card", true, "No ConnectX-3 shows in sysfs.", say("If there is one, name it with -d as mstflint does. A card that is gone from lspci needs flash recovery."))
	}
	for _, e.device = range e.Devices {
		e.card(ctx)
	}
	e.OK = !slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Problem })
	return e.Report
}

const olderRelease = "Install mstflint 4.25 or older, such as Debian 12's 4.21, and name it with --mstflint."

func (e *examination) machine(ctx context.Context) {
	if e.ToolErr != nil {
		e.add("mstflint-missing", true, "mstflint is not installed, and only it can reach a card.",
			finding.Step{Text: "Install it, or name the vendor's flint with --mstflint:", Command: "apt install mstflint"})
	} else if release, err := e.Tool.Release(ctx); err != nil {
		e.add("mstflint-broken", true, fmt.Sprintf("%s does not tell its version: %v.", e.Tool.Path, err), say(olderRelease))
	} else if e.Release = release.String(); release.Crashes() {
		e.add("mstflint-crashes", true, fmt.Sprintf("mstflint %s is reported to crash on ConnectX-3 cards.", release), say(olderRelease))
	} else if !release.CanConfigure() {
		e.add("mstconfig-too-new", false, fmt.Sprintf("The mstconfig of release %s no longer knows ConnectX-3.", release), say("To set port types or SR-IOV: "+olderRelease))
	}
	if !e.Root {
		e.add("not-root", true, "fwkit is not running as root, which mstflint needs to reach a card.", say("Run it with sudo."))
	}
	if mode := e.Host.Lockdown(); mode != "" {
		e.add("lockdown", true, fmt.Sprintf("The kernel is in lockdown (%s), as under Secure Boot, which blocks access to the card.", mode),
			say("Turn Secure Boot off while you flash, or use another machine."))
	}
}

// Devices lists the adapters. Where the driver does not tell a card's PSID and
// firmware, mstflint is asked, if there is one.
func Devices(ctx context.Context, access card.Access) []card.Adapter {
	adapters := access.Host.Adapters()
	for i := range adapters {
		a := &adapters[i]
		if a.Ours && !a.Recovery && a.PSID == "" && access.Tool.Path != "" {
			if card, err := access.Open(ctx, a.Address); err == nil {
				if card.Close(); card.QueryErr == nil {
					a.PSID, a.Firmware = card.Query.PSID, card.Query.Version.String()
				}
			}
		}
		if entry, ok := psid.Lookup(a.PSID); ok {
			a.Board = entry.String()
		}
	}
	return adapters
}
