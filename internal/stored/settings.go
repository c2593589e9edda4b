package stored

import (
	"errors"
	"fmt"

	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
)

// Status says what a look at the flash has shown.
type Status string

// The statuses. With the last two it is not known what is stored.
const (
	Present Status = "stored"
	Nothing Status = "nothing-stored"
	// Ignored means that the image's nv_cfg_en is off. There may be records all the same.
	Ignored     Status = "ignored"
	NotFailsafe Status = "not-failsafe"
	NoArea      Status = "no-area"
	Corrupt     Status = "corrupt"
	Unread      Status = "unread"
)

// EnableKey is the key without which the firmware ignores stored settings.
const EnableKey = "nv_cfg_en"

// Settings is what a flash holds for one firmware. The zero value has not been read.
type Settings struct {
	Status Status
	// Err is the cause of Corrupt or Unread.
	Err error
	// Records are complete only if the settings were Seen.
	Records Records
	Area    Area
	Copies  Copies
}

// Unreadable returns the settings of a flash that could not be read.
func Unreadable(cause error) Settings { return Settings{Status: Unread, Err: cause} }

// Reader returns the bytes at a physical address of a flash.
type Reader func(address, size int) ([]byte, error)

// Read reads the settings at the place where a firmware looks for them.
func Read(f *firmware.Firmware, chipSize int, read Reader) Settings {
	s := Settings{Status: UseBy(f), Area: AreaOf(f, chipSize)}
	if !s.Area.Exists() {
		if s.Status != NotFailsafe {
			s.Status = NoArea
		}
		return s
	}
	for i, start := range s.Area.Starts {
		content, err := read(start, s.Area.Size)
		if err != nil {
			return Unreadable(err)
		}
		s.Copies[i] = content
	}
	s.Records, s.Err = s.Area.parse(s.Copies)
	switch {
	case s.Err != nil:
		s.Status = Corrupt
	case s.Status == Present && s.Records.Empty():
		s.Status = Nothing
	}
	return s
}

// UseBy returns Present for a firmware that may use stored settings, and otherwise the reason why it does not.
func UseBy(f *firmware.Firmware) Status {
	switch {
	case f.Image != nil && !f.Image.Failsafe():
		return NotFailsafe
	case f.Image != nil && f.Image.Info().ConfigSectors == 0:
		return NoArea
	case f.Setting(EnableKey).Known() && !f.Setting(EnableKey).IsOn():
		return Ignored
	}
	return Present
}

// InDump reads the settings of an image that was taken from a raw flash dump.
func InDump(f *firmware.Firmware) Settings {
	size := len(f.Flash)
	if size&(size-1) != 0 {
		return Unreadable(errors.New("the dump does not have the size of a whole flash"))
	}
	return Read(f, size, func(address, size int) ([]byte, error) { return f.Flash[address : address+size], nil })
}

// Erased returns the settings as they are once both copies are erased.
func (s Settings) Erased() Settings {
	return Settings{Status: Nothing, Area: s.Area, Copies: Copies{blank(s.Area.Size), blank(s.Area.Size)}}
}

// Seen reports that it is known what is stored.
func (s Settings) Seen() bool { return s.Status != "" && s.Err == nil }

// ShowsFormat reports a sound area. Only firmware that uses this format would have made one.
func (s Settings) ShowsFormat() bool {
	_, isThere := s.Copies.live()
	return isThere && s.Seen()
}

// NextBoot returns the settings with which the firmware will start.
func (s Settings) NextBoot(defaults Values) Values {
	if s.Status == Ignored {
		return defaults
	}
	return defaults.With(s.Records.InForce())
}

// WhyUnused says in a clause why the firmware takes no stored settings, or returns "".
func (s Status) WhyUnused() string {
	return map[Status]string{
		Ignored:     "this firmware ignores stored settings, because its " + EnableKey + " is off",
		NotFailsafe: "this firmware has no stored settings, because its image is not failsafe",
		NoArea:      "this firmware has no area for stored settings",
	}[s]
}

// Remark says in a clause what keeps the settings from being seen or used, or returns "".
func (s Settings) Remark() string {
	switch s.Status {
	case Corrupt:
		return s.Err.Error()
	case Unread:
		return fmt.Sprint("the stored settings cannot be read: ", s.Err)
	case "":
		return "the stored settings were not read"
	}
	return s.Status.WhyUnused()
}

// Table is Settings beside the image's defaults, as JSON shows them.
type Table struct {
	Status Status `json:"status"`
	Remark string `json:"remark,omitempty"`
	// Stored is nil if that is not known.
	Stored   Values `json:"settings"`
	Unnamed  int    `json:"other_records"`
	Defaults Values `json:"defaults"`
}

// Table describes the settings.
func (s Settings) Table(defaults Values) Table {
	table := Table{Status: s.Status, Remark: s.Remark(), Defaults: Values{}.With(defaults)}
	if s.Status == "" {
		table.Status = Unread
	}
	if s.Seen() {
		table.Stored = s.Records.Values()
		table.Unnamed = s.Records.Unnamed()
	}
	return table
}

// BootDefaults returns what an image has for the boot ROM where nothing is stored. No key is known for these
// words, so they are read only from an image that confirms the map on the stored settings.
func BootDefaults(f *firmware.Firmware) Values {
	const mask = 0xf0ff0fff
	defaults := Values{}
	if f.Setting(EnableKey).From != firmware.Bits {
		return defaults
	}
	fields := []field{
		{BootROM, 29, 1, nil}, {bootVLANOn, 28, 1, nil}, {bootRetries, 20, 4, nil},
		{bootProtocol, 16, 4, nil}, {bootVLAN, 0, 12, nil},
	}
	for i, address := range []uint32{0x1f580, 0x1f590} {
		for _, setting := range fields {
			place := fieldmap.Place{Table: 1, Address: address, Mask: mask, Bit: setting.bit, Width: setting.width}
			if value, found := f.View.At(place); found {
				defaults[setting.name.OfPort(i+1)] = int(value)
			}
		}
	}
	return defaults
}
