// Package doctor looks for what keeps a machine or a card from working, and names the cause
// and the next step. Examine is its main call, and Devices lists the adapters. Neither
// writes to a card.
package doctor

import (
	"context"
	"slices"

	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/firmware"
)

// Request says what to examine.
type Request struct {
	// Access has no Tool if mstflint is not installed, and no Device for all of the machine's cards.
	// Its Loader must not download.
	card.Access
	// Board describes the card's own circuit board, if the user knows it.
	Board *firmware.Firmware
}

func (r Request) hasTool() bool { return r.Tool.Path != "" }

// Report is the outcome of Examine.
type Report struct {
	OK      bool     `json:"ok"`
	Release string   `json:"mstflint,omitempty"`
	Devices []string `json:"devices"`
	// Verified lists the cards whose flash was read, and holds a sound image.
	Verified []string `json:"verified"`
	Findings Findings `json:"findings"`
}

// Examine checks the machine and each card.
func Examine(ctx context.Context, request Request) Report {
	m := machine{Request: request}
	report := Report{Devices: []string{request.Device}, Verified: []string{}}
	if request.Device == "" {
		report.Devices = append([]string{}, request.Host.Cards()...)
	}
	if request.hasTool() {
		m.release, m.releaseErr = request.Tool.Release(ctx)
	}
	if m.release != (mstflint.Release{}) {
		report.Release = m.release.String()
	}
	var cards []card.State
	for _, device := range report.Devices {
		cards = append(cards, request.For(device).Look(ctx))
	}
	report.Findings = m.check(cards)
	for _, state := range cards {
		report.Findings = append(report.Findings, request.examineCard(state)...)
		if state.HasImage() && state.Damage() == nil {
			report.Verified = append(report.Verified, state.Device)
		}
	}
	report.OK = !slices.ContainsFunc(report.Findings, isProblem)
	return report
}
