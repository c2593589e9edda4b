package mstflint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"fwkit/fwimage"
)

// Query is what mstflint's query says of a card. What it leaves out is zero. No CRC protects it.
type Query struct {
	ImageType string
	Version   fwimage.Version
	// Running is set while the card runs another version than its flash holds.
	Running  fwimage.Version
	DeviceID uint16
	Identity fwimage.Identity
	PSID     string
	VSD      string
}

// Query asks a card for its firmware and identity. It reads little of the flash.
func (t Tool) Query(ctx context.Context, device string) (Query, error) {
	return t.query(ctx, "-d", device, "--qq", "q")
}

// QueryAsBeforeBurn is the query that mstflint makes when a burn begins. It also reads the ROM and
// checks its CRC. If it fails, the burn cannot be failsafe.
func (t Tool) QueryAsBeforeBurn(ctx context.Context, device string) (Query, error) {
	return t.query(ctx, "-d", device, "q")
}

func (t Tool) query(ctx context.Context, args ...string) (Query, error) {
	output, err := t.call(Asking, args...).run(ctx)
	if err != nil {
		return Query{}, err
	}
	return parseQuery(output)
}

func parseQuery(output string) (Query, error) {
	fields := queryFields(output)
	query := Query{ImageType: fields["Image type"], PSID: fields["PSID"], VSD: fields["VSD"]}
	if query.ImageType == "" {
		return Query{}, unreadableAnswer("mstflint", fmt.Sprintf("%.60q", output))
	}
	query.Version, _ = fwimage.ParseVersion(fields["FW Version"])
	query.Running, _ = fwimage.ParseVersion(fields["FW Version(Running)"])
	deviceID, _ := strconv.ParseUint(fields["Device ID"], 10, 16)
	query.DeviceID = uint16(deviceID)

	var err error
	query.Identity, err = parseIdentity(strings.Fields(fields["GUIDs"]), strings.Fields(fields["MACs"]))
	// Newer cards print their identity in another form. They are refused later, by their type.
	if err != nil && query.ImageType == "FS2" {
		return Query{}, unreadableAnswer("mstflint", err.Error())
	}
	return query, nil
}

// queryFields splits each line at its first colon, because releases differ in their
// padding and in the lines that they print.
func queryFields(output string) map[string]string {
	fields := map[string]string{}
	previous := ""
	for line := range strings.Lines(output) {
		line, _, _ = strings.Cut(line, "-W- ")
		name, value, hasName := strings.Cut(line, ":")
		if hasName {
			previous = strings.TrimSpace(name)
			fields[previous] = strings.TrimSpace(value)
		} else if previous == "GUIDs" { // the GUIDs go on in one more line
			fields[previous] += " " + line
			previous = ""
		}
	}
	return fields
}

func parseIdentity(guids, macs []string) (fwimage.Identity, error) {
	var id fwimage.Identity
	var err error
	for i := range min(len(guids), len(id.GUIDs)) {
		err = errors.Join(err, id.GUIDs[i].UnmarshalText([]byte(guids[i])))
	}
	for i := range min(len(macs), len(id.MACs)) {
		err = errors.Join(err, id.MACs[i].UnmarshalText([]byte(macs[i])))
	}
	id.HasMACs = len(macs) >= len(id.MACs)
	return id, err
}

// Hardware is what `hw query` says. A card in flash recovery answers it too.
type Hardware struct {
	fwimage.Hardware
	FlashSize int    `json:"flash_size"`
	FlashType string `json:"-"`
	// SectorSize is the least that can be erased, or 0 if mstflint does not say.
	SectorSize int `json:"-"`
	// WriteProtection names the protected part of the flash in mstflint's words, or is empty.
	WriteProtection string `json:"write_protection,omitempty"`
	// ShowsProtection is false for the types of flash on which mstflint does not look.
	ShowsProtection bool `json:"-"`
}

// Hardware asks for the chip and its flash.
func (t Tool) Hardware(ctx context.Context, device string) (Hardware, error) {
	output, err := t.call(Asking, "-d", device, "hw", "query").run(ctx)
	if err != nil {
		return Hardware{}, err
	}
	return parseHardware(output)
}

func parseHardware(output string) (Hardware, error) {
	rows := map[string]string{}
	for line := range strings.Lines(output) {
		if words := strings.Fields(line); len(words) >= 2 {
			rows[words[0]] = strings.Join(words[1:], " ")
		}
	}
	id, idErr := strconv.ParseUint(rows["HwDevId"], 0, 16)
	revision, revisionErr := strconv.ParseUint(rows["HwRevId"], 0, 8)
	size, sizeErr := strconv.ParseUint(rows["TotalSize"], 0, 31)
	if errors.Join(idErr, revisionErr, sizeErr) != nil {
		return Hardware{}, unreadableAnswer("mstflint", "`hw query` does not give the chip and the size of its flash")
	}
	sectorSize, _ := strconv.ParseUint(rows["SectorSize"], 0, 31)
	return Hardware{
		SectorSize:      int(sectorSize),
		Hardware:        fwimage.Hardware{ID: uint16(id), Revision: uint8(revision)},
		FlashSize:       int(size),
		FlashType:       rows["Type"],
		WriteProtection: writeProtection(rows),
		ShowsProtection: rows["Flash0.WriteProtected"] != "",
	}, nil
}

// writeProtection looks at every bank of the flash: each has a row such as Flash0.WriteProtected.
func writeProtection(rows map[string]string) string {
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		if strings.HasSuffix(name, ".WriteProtected") && rows[name] != "Disabled" {
			return rows[name]
		}
	}
	return ""
}
