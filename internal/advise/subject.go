package advise

import (
	"cmp"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/quirks"
	"fwkit/internal/source"
	"fwkit/psid"
)

// Subject is the card that advice is for. What is unknown is zero. Start from one of the Of functions.
type Subject struct {
	// State has a Firmware that may be only an INI text.
	card.State
	// Board is the circuit board. After a cross-flash it is not the board that PSID names.
	Board psid.Entry
	// PSID and Version are those of the firmware in the card's flash.
	PSID    string
	Version fwimage.Version
	// File is set if the Firmware is a file and was not read from a card. A patch then starts from that file.
	File string
	// isOtherByVPD says that the VPD names another board than the firmware does.
	isOtherByVPD bool
	// Pick is the PSID that takes the Firmware from File, if that is an archive.
	Pick string

	// Stock has the stock images that are at hand, and must not download.
	Stock source.Loader
	// Notes are passed on to the plan.
	Notes []string
}

// OfBoard describes a card of which only the sticker is known.
func OfBoard(board psid.Entry) Subject {
	c := Subject{Board: board, PSID: board.PSID}
	if quirks.Of(board).HasOneFirmware {
		c.Version, _ = fwimage.ParseVersion(board.LatestFirmware)
	}
	return c
}

// OfPSID describes a card whose image cannot be read, from what the driver says of it.
func OfPSID(id string, chip fwimage.Chip, version fwimage.Version) Subject {
	board, _ := psid.Lookup(id)
	board.PSID = id
	board.Chip = cmp.Or(psid.Chip(chip), board.Chip)
	return Subject{Board: board, PSID: id, Version: version}
}

// OfState describes a card from its firmware, or else from what sysfs shows of it.
func OfState(state card.State) Subject {
	if state.Firmware == nil {
		version, _ := fwimage.ParseVersion(state.Adapter.Firmware) // Without a driver there is none.
		c := OfPSID(state.Adapter.PSID, fwimage.ChipOf(state.Adapter.DeviceID), version)
		c.State = state
		return c
	}
	if state.AwaitsPowerCycle() { // The ports and mstconfig's table are those of the earlier firmware.
		state.Adapter.Ports = nil
		state.Mstconfig = nil
	}
	f := state.Firmware
	c := Subject{State: state, Board: BoardOf(cmp.Or(state.Oldest, f)), PSID: f.PSID(), Version: f.Version()}
	c.heedVPD()
	return c
}

// heedVPD takes the board from the VPD. An OEM that resells a retail board leaves the retail number there,
// so its own firmware says more.
func (c *Subject) heedVPD() {
	const retail = "Mellanox"
	named, isNamed := c.VPD.Board()
	isResold := named.Vendor == retail && c.Board.Vendor != retail && c.Board.Vendor != ""
	if !isNamed || isResold || (named.Chip != "" && named.Chip != c.Board.Chip) {
		return
	}
	running, _ := psid.Lookup(c.PSID)
	if sameModel(named, running) {
		named = running // The firmware tells the revision better.
	}
	c.isOtherByVPD = running.Part != "" && running.Part != named.Part
	named.Chip = c.Board.Chip
	c.Board = named
}

func sameModel(a, b psid.Entry) bool {
	modelOfA, _, _ := strings.Cut(a.Part, "_")
	modelOfB, _, _ := strings.Cut(b.Part, "_")
	return modelOfA == modelOfB
}

// OfFile describes a card that holds the firmware in a file.
func OfFile(file *firmware.Firmware) Subject {
	c := OfState(card.State{Firmware: file})
	switch {
	case file.Image == nil: // INI text cannot be burnt, so a patch starts from the card.
	case file.Name == source.Stdin:
		c.File = "IMAGE"
	case strings.HasPrefix(file.Name, "-"):
		c.File = "./" + file.Name
	default:
		c.File = file.Name
	}
	return c
}

// BoardOf takes a board from the catalog, and what the catalog lacks from the board's own firmware.
func BoardOf(f *firmware.Firmware) psid.Entry {
	board, known := psid.Lookup(f.PSID())
	if !known {
		name := string(f.Config.Value("Name"))
		board = psid.Entry{PSID: f.PSID(), Part: name}
		if named, err := psid.Resolve(name); err == nil && named.PSID == "" {
			board = named // The catalog has this board, but not its PSID.
		}
	}
	if f.Chip() != fwimage.UnknownChip {
		board.Chip = psid.Chip(f.Chip()) // The firmware's own chip counts, whatever its PSID claims.
	}
	board.Ports = cmp.Or(board.Ports, f.PortCount())
	board.Connector = cmp.Or(board.Connector, f.Connector())
	return board
}

func (c Subject) isSupported() bool { return fwimage.Chip(c.Board.Chip).Supported() }

func (c Subject) knowsVersion() bool { return c.Version != fwimage.Version{} }

func (c Subject) isCrossFlashed() bool {
	return c.isOtherByVPD || c.Oldest != nil && c.Oldest.PSID() != c.PSID
}

// fileArguments names the card's image on a command line.
func (c Subject) fileArguments() []string {
	if c.Pick == "" {
		return []string{c.File}
	}
	return []string{c.File, "--psid", c.Pick}
}

// onCard returns the target for a command that works on the card.
func (c Subject) onCard() finding.Target { return c.OrAnyDevice() }

func (c Subject) quirks() quirks.Board { return quirks.Of(c.Board) }

// suggest returns a step whose command takes the card, or the file that stands for it.
func (c Subject) suggest(text, name string, args ...string) finding.Step {
	if c.File == "" {
		return c.onCard().Suggest(text, name, args...)
	}
	return c.WithoutDevice().Suggest(text, name, append(c.fileArguments(), args...)...)
}

// portCount assumes two ports if it is not known.
func (c Subject) portCount() int { return cmp.Or(c.Board.Ports, len(c.Adapter.Ports), 2) }

// runningBoard returns the board whose firmware the card holds.
func (c Subject) runningBoard() psid.Entry {
	if c.Board.PSID == c.PSID || (c.Board.PSID == "" && !c.isCrossFlashed()) {
		return c.Board
	}
	if c.Firmware != nil {
		return BoardOf(c.Firmware)
	}
	return OfPSID(c.PSID, fwimage.Chip(c.Board.Chip), c.Version).Board
}

// latestOfBoard returns the latest firmware that is known to exist for the board, or zero. Many OEM
// boards never got the chip's last release.
func (c Subject) latestOfBoard() fwimage.Version {
	board := c.runningBoard()
	latest, _ := fwimage.ParseVersion(board.LatestFirmware)
	if _, hasStock := library.StockOf(board); hasStock {
		latest = later(latest, stockVersion())
	}
	if latest == (fwimage.Version{}) {
		return latest
	}
	return later(latest, c.Version)
}

// latestVersion is what the goal Latest asks for: the chip's last release, or a later one of the board's OEM.
func (c Subject) latestVersion() fwimage.Version { return later(c.latestOfBoard(), stockVersion()) }

func later(a, b fwimage.Version) fwimage.Version {
	if a.Compare(b) > 0 {
		return a
	}
	return b
}

func stockVersion() fwimage.Version {
	version, _ := fwimage.ParseVersion(library.Release) // The library's tests parse it too.
	return version
}
