package advise

import (
	"cmp"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/card"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/library"
	"fwkit/internal/source"
	"fwkit/psid"
)

// AnyDevice stands in a command for a card whose address is not known.
const AnyDevice = "DEV"

// Card is what is known of a card. What is unknown is zero. Start from one of the Of functions.
type Card struct {
	// Board is the circuit board. After a cross-flash it is not the board that PSID names.
	Board psid.Entry
	// PSID, Firmware and Image describe the firmware in the card's flash. Image may be INI text.
	PSID     string
	Firmware fwimage.Version
	Image    *source.Source
	// Oldest is the card's oldest backup.
	Oldest *source.Source
	// File is set if Image is a file and was not read from a card. A patch then starts from that file.
	File string
	// Pick is the PSID that takes Image from File, if that is an archive.
	Pick string

	Device string
	// Flags are those that a command needs to find the same mstflint and the same backups.
	Flags []string
	Host  card.Host
	// Ports are the ports as they run now.
	Ports []card.Port
	// AwaitsPowerCycle says that the card still runs the firmware that it had before a burn.
	AwaitsPowerCycle bool
	// Settings are those that mstconfig has stored, and SettingsErr is its failure on this card.
	Settings    mstflint.Settings
	SettingsErr error
	// Release is that of the machine's mstflint and mstconfig.
	Release mstflint.Release

	// Stock returns a stock image that is at hand, and must not download. It may be nil.
	Stock source.StockFunc
	// Notes are passed on to the plan.
	Notes []string
}

// OfBoard describes a card of which only the sticker is known.
func OfBoard(board psid.Entry) Card {
	c := Card{Board: board, PSID: board.PSID}
	if board.PSID == dellPSID { // Dell made only one firmware for it.
		c.Firmware, _ = fwimage.ParseVersion(board.LatestFirmware)
	}
	return c
}

// OfPSID describes a card whose image cannot be read, from what the driver says of it.
func OfPSID(id string, chip fwimage.Chip, version fwimage.Version) Card {
	board, _ := psid.Lookup(id)
	board.PSID = id
	board.Chip = cmp.Or(psid.Chip(chip), board.Chip)
	return Card{Board: board, PSID: id, Firmware: version}
}

// OfFirmware describes a card that holds an image, or the firmware of an INI text. oldest is the
// card's oldest backup, which shows the board after a cross-flash. It may be nil.
func OfFirmware(image, oldest *source.Source) Card {
	c := Card{Board: boardOf(cmp.Or(oldest, image)), PSID: image.PSID(), Image: image, Oldest: oldest}
	c.Firmware, _ = fwimage.ParseVersion(image.Firmware()) // An INI text has no version.
	return c
}

// OfFile describes a card that holds the firmware in a file.
func OfFile(file *source.Source) Card {
	c := OfFirmware(file, nil)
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

// boardOf takes a board from the catalog, and what the catalog lacks from the board's own firmware.
func boardOf(firmware *source.Source) psid.Entry {
	traits := firmware.Traits()
	board, known := psid.Lookup(firmware.PSID())
	if !known {
		name := string(firmware.Config.Value("Name"))
		board = psid.Entry{PSID: firmware.PSID(), Part: name}
		if named, err := psid.Resolve(name); err == nil && named.PSID == "" {
			board = named // The catalog has this board, but not its PSID.
		}
	}
	if traits.Chip != "" && traits.Chip != fwimage.UnknownChip {
		board.Chip = psid.Chip(traits.Chip) // The firmware's own chip counts, whatever its PSID claims.
	}
	board.Ports = cmp.Or(board.Ports, traits.Ports)
	board.Connector = cmp.Or(board.Connector, traits.Connector)
	return board
}

func (c Card) isSupported() bool { return fwimage.Chip(c.Board.Chip).Supported() }

func (c Card) knowsVersion() bool { return c.Firmware != fwimage.Version{} }

func (c Card) hasImage() bool { return c.Image != nil && c.Image.Image != nil }

func (c Card) isCrossFlashed() bool { return c.Oldest != nil && c.Oldest.PSID() != c.PSID }

// fileArguments names the card's image on a command line.
func (c Card) fileArguments() []string {
	if c.Pick == "" {
		return []string{c.File}
	}
	return []string{c.File, "--psid", c.Pick}
}

// device returns the card's name for a command line.
func (c Card) device() string { return cmp.Or(c.Device, AnyDevice) }

// portCount assumes two ports if it is not known.
func (c Card) portCount() int { return cmp.Or(c.Board.Ports, len(c.Ports), 2) }

// runningBoard returns the board whose firmware the card holds.
func (c Card) runningBoard() psid.Entry {
	if c.Board.PSID == c.PSID || (c.Board.PSID == "" && c.Oldest == nil) {
		return c.Board
	}
	if c.Image != nil {
		return boardOf(c.Image)
	}
	return OfPSID(c.PSID, fwimage.Chip(c.Board.Chip), c.Firmware).Board
}

// latestOfBoard returns the latest firmware that is known to exist for the board, or zero. Many OEM
// boards never got the chip's last release.
func (c Card) latestOfBoard() fwimage.Version {
	board := c.runningBoard()
	latest, _ := fwimage.ParseVersion(board.LatestFirmware)
	if _, hasStock := library.StockOf(board); hasStock {
		latest = later(latest, stockVersion())
	}
	if latest == (fwimage.Version{}) {
		return latest
	}
	return later(latest, c.Firmware)
}

// latestVersion is what the goal Latest asks for: the chip's last release, or a later one of the board's OEM.
func (c Card) latestVersion() fwimage.Version { return later(c.latestOfBoard(), stockVersion()) }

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

// command returns a command line of fwkit for this card.
func (c Card) command(name string, args ...string) []string {
	return card.Command(name, c.device(), args, c.Flags)
}
