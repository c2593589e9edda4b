package lint

import (
	"fmt"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/inspect"
	"fwkit/psid"
)

// This file has the rules that look at several keys, the image and the catalog.

func (l *linter) laneMaps() {
	const lanes = 8
	for _, direction := range []string{"tx", "rx"} {
		users := map[uint64]inicfg.Setting{}
		for lane := range lanes {
			s, _ := l.Config.Lookup(fmt.Sprintf("%s_logic_%d_serdes", direction, lane))
			serdes, isNumber := s.Value.Number()
			if first, taken := users[serdes]; isNumber && taken {
				l.report(inspect.Error, LaneMap, s, "the lane map is no permutation: %s and %s (line %d) both use SerDes %d", s.Key, first.Key, first.Line, serdes)
			} else if isNumber {
				users[serdes] = s
			}
		}
	}
}

// deviceIDs holds each id against the best witness of the chip.
func (l *linter) deviceIDs() {
	chip, witness := fwimage.UnknownChip, ""
	if entry, _ := psid.Lookup(l.PSID()); l.Image != nil {
		chip, witness = l.Image.Info().Chip(), "the image"
	} else if entry.Chip != "" {
		chip, witness = fwimage.Chip(entry.Chip), "the catalog's "+entry.PSID
	}
	for _, key := range []string{"adapter_dev_id", "hca_header_device_id"} {
		s, _ := l.Config.Lookup(key)
		id, isNumber := s.Value.Number()
		switch named := fwimage.ChipOf(uint16(id)); {
		case !isNumber || id > 0xffff:
		case witness == "":
			chip, witness = named, key
		case named != chip:
			l.report(inspect.Error, DeviceIDMismatch, s, "%s = %s (%s) is at odds with %s (%s)", key, s.Value, named, witness, chip)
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
		l.report(inspect.Error, PSIDMismatch, s, "the text says %.40s and Image Info says %s; `fwkit patch --set-psid` sets both", s.Value, l.Image.Info().PSID)
	case l.Image != nil && entry.Chip != "" && fwimage.Chip(entry.Chip) != l.Image.Info().Chip():
		l.report(inspect.Error, PSIDMismatch, s, "in the catalog %s has a %s, and the image is for %s", s.Value, entry.Chip, l.Image.Info().Chip())
	case entry.Ports != 0 && entry.Ports != l.ports:
		l.report(inspect.Error, PSIDMismatch, s, "the number of ports is %d in the catalog's %s and %d by num_of_ports", entry.Ports, s.Value, l.ports)
	}
}

func (l *linter) virtualFunctions() {
	const mostVFs, addressSpace, usualBAR = 126, 512, 3
	s, _ := l.Config.Lookup("total_vfs")
	vfs, isNumber := s.Value.Number()
	if enabled, stated := l.Config.Lookup("sriov_en"); !isNumber || (stated && !enabled.Value.IsTrue()) {
		return
	}
	log2, stated := l.Config.Value("log2_uar_bar_megabytes").Number()
	origin := ""
	if !stated {
		log2, origin = usualBAR, ", the usual size, as log2_uar_bar_megabytes is not set"
	}
	bar := uint64(1) << min(log2, 32)
	if room := min(max(addressSpace/bar, 1)-1, mostVFs); vfs > room {
		l.report(inspect.Error, TooManyVFs, s, "%d VFs are too many, and the host may not boot: at most %d fit with a BAR of %d MB%s", vfs, room, bar, origin)
	}
}
