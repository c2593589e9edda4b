package mstflint

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"fwkit/fwimage"
)

// Query is what `q full` says of a card. What it leaves out is zero.
type Query struct {
	ImageType string
	Version   fwimage.Version
	// Running is set while the card runs other firmware than its flash holds.
	Running  fwimage.Version
	DeviceID uint16
	Identity fwimage.Identity
	PSID     string
	VSD      string
}

// Query asks a card for its firmware and identity.
func (t Tool) Query(ctx context.Context, device string) (Query, error) {
	output, err := run(ctx, t.Timeout, t.Path, "-d", device, "q", "full")
	if err != nil {
		return Query{}, err
	}
	return parseQuery(output)
}

// parseQuery splits at the first colon and skips what it does not know: releases
// differ in padding and in their lines.
func parseQuery(output string) (Query, error) {
	fields, last := map[string]string{}, ""
	for line := range strings.Lines(output) {
		line, _, _ = strings.Cut(line, "-W- ")
		if name, value, ok := strings.Cut(line, ":"); ok {
			last = strings.TrimSpace(name)
			fields[last] = strings.TrimSpace(value)
		} else if last == "GUIDs" {
			fields[last] += " " + line
		}
	}
	q := Query{ImageType: fields["Image type"], PSID: fields["PSID"], VSD: fields["VSD"]}
	if q.ImageType == "" {
		return q, &Failure{Refused, fmt.Sprintf("its answer to a query cannot be read: %.60q", output)}
	}
	q.Version, _ = fwimage.ParseVersion(fields["FW Version"])
	q.Running, _ = fwimage.ParseVersion(fields["FW Version(Running)"])
	id, _ := strconv.ParseUint(fields["Device ID"], 10, 16)
	q.DeviceID = uint16(id)
	guids, macs := strings.Fields(fields["GUIDs"]), strings.Fields(fields["MACs"])
	var err error
	for i := range min(len(guids), len(q.Identity.GUIDs)) {
		err = errors.Join(err, q.Identity.GUIDs[i].UnmarshalText([]byte(guids[i])))
	}
	for i := range min(len(macs), len(q.Identity.MACs)) {
		err = errors.Join(err, q.Identity.MACs[i].UnmarshalText([]byte(macs[i])))
	}
	q.Identity.HasMACs = len(macs) >= 2
	if err != nil && q.ImageType == "FS2" {
		return q, &Failure{Refused, "its answer to a query cannot be read: " + err.Error()}
	}
	return q, nil
}

// Hardware is what `hw query` says. It answers in flash recovery too.
type Hardware struct {
	fwimage.Hardware
	FlashSize int `json:"flash_size"`
}

// Hardware asks for the chip and the size of the flash.
func (t Tool) Hardware(ctx context.Context, device string) (Hardware, error) {
	output, err := run(ctx, t.Timeout, t.Path, "-d", device, "hw", "query")
	if err != nil {
		return Hardware{}, err
	}
	rows := rowsOf(output)
	number := func(name string, bits int) uint64 {
		n, bad := strconv.ParseUint(rows[name], 0, bits)
		if bad != nil && err == nil {
			err = &Failure{Refused, "its hw query gives no " + name}
		}
		return n
	}
	chip := fwimage.Hardware{ID: uint16(number("HwDevId", 16)), Revision: uint8(number("HwRevId", 8))}
	size := int(number("TotalSize", 31))
	return Hardware{chip, size}, err
}

// rowsOf reads lines of a name and one or more values, and keeps the last value.
func rowsOf(output string) map[string]string {
	rows := map[string]string{}
	for line := range strings.Lines(output) {
		if words := strings.Fields(strings.TrimLeft(line, "* ")); len(words) >= 2 {
			rows[words[0]] = words[len(words)-1]
		}
	}
	return rows
}

// MinConfigurable is the oldest firmware that mstconfig works with.
var MinConfigurable = fwimage.Version{Major: 2, Minor: 31, Subminor: 5000}

// Settings returns mstconfig's values for the next boot. The mstconfig is the one
// that is installed beside the tool.
func (t Tool) Settings(ctx context.Context, device string) (map[string]string, error) {
	for _, name := range []string{"mstconfig", "mlxconfig"} {
		if program, err := exec.LookPath(filepath.Join(filepath.Dir(t.Path), name)); err == nil {
			output, err := run(ctx, t.Timeout, program, "-d", device, "q")
			if failure, ok := errors.AsType[*Failure](err); ok {
				err = fmt.Errorf("%s: %s", name, failure.Said)
			}
			if err != nil {
				return nil, err
			}
			return parseSettings(output), nil
		}
	}
	return nil, errors.New("there is no mstconfig beside mstflint")
}

func parseSettings(output string) map[string]string {
	_, table, _ := strings.Cut(output, "Configurations:")
	_, table, _ = strings.Cut(table, "\n")
	return rowsOf(table)
}
