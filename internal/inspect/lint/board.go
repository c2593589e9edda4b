package lint

import (
	"fwkit/fwimage"
	"fwkit/psid"
)

// This file has the rules that hold keys against each other, the image and the catalog.

// deviceIDs holds each id against the best source for the chip.
func (l *linter) deviceIDs() {
	chip, origin := fwimage.UnknownChip, ""
	entry, _ := psid.Lookup(l.PSID())
	if l.Image != nil {
		chip, origin = l.Image.Info().Chip(), "the image"
	} else if entry.Chip != "" {
		chip, origin = fwimage.Chip(entry.Chip), "the catalog's "+entry.PSID
	}
	for _, key := range []string{"adapter_dev_id", "hca_header_device_id"} {
		s, _ := l.Config.Lookup(key)
		id, isNumber := s.Value.Number()
		named := fwimage.ChipOf(uint16(id))
		switch {
		case !isNumber || id > 0xffff:
		case origin == "":
			chip, origin = named, key
		case named != chip:
			l.fail(DeviceIDMismatch, s, "%s = %s (%s) does not match %s (%s); correct the id", key, s.Value, named, origin, chip)
		}
	}
}

func (l *linter) psid() {
	s, stated := l.Config.Lookup("PSID")
	if !stated {
		return
	}
	entry, _ := psid.Lookup(string(s.Value))
	switch {
	case l.Image != nil && l.Image.Info().PSID != string(s.Value):
		l.fail(PSIDMismatch, s, "the text says %.40s and Image Info says %s; `fwkit patch --set-psid` sets both",
			s.Value, l.Image.Info().PSID)
	case l.Image != nil && entry.Chip != "" && fwimage.Chip(entry.Chip) != l.Image.Info().Chip():
		l.fail(PSIDMismatch, s, "in the catalog %s has a %s, and the image is for %s; check the PSID",
			s.Value, entry.Chip, l.Image.Info().Chip())
	case entry.Ports != 0 && entry.Ports != l.ports:
		l.fail(PSIDMismatch, s, "the number of ports is %d in the catalog's %s and %d by num_of_ports; correct one of them",
			entry.Ports, s.Value, l.ports)
	}
}
