package doctor

import (
	"encoding/json"

	"fwkit/inicfg"
	"fwkit/internal/finding"
)

// The checks of the machine.
const (
	MstflintMissing finding.Check = "mstflint-missing"
	MstflintBroken  finding.Check = "mstflint-broken"
	MstflintCrashes finding.Check = "mstflint-crashes"
	NotRoot         finding.Check = "not-root"
	Lockdown        finding.Check = "lockdown"
	NoCard          finding.Check = "no-card"
)

// The checks of the way to a card, and of its flash.
const (
	NotOurs        finding.Check = "not-ours"
	Busy           finding.Check = "busy"
	FlashLock      finding.Check = "flash-lock"
	Unreachable    finding.Check = "unreachable"
	NoFlash        finding.Check = "no-flash"
	UnknownFlash   finding.Check = "unknown-flash"
	TwoImages      finding.Check = "two-images"
	Recovery       finding.Check = "recovery"
	Unreadable     finding.Check = "unreadable"
	Damaged        finding.Check = "damaged"
	PowerCycle     finding.Check = "power-cycle"
	WriteProtected finding.Check = "write-protected"
)

// The checks of a card's firmware.
const (
	PlaceholderGUIDs finding.Check = "placeholder-guids"
	BadMAC           finding.Check = "bad-mac"
	UnsetGUIDs       finding.Check = "unset-guids"
	FirmwareTooOld   finding.Check = "firmware-too-old"
	FirmwareBehind   finding.Check = "firmware-behind"
	SettingsCorrupt  finding.Check = "settings-corrupt"
	SettingsUnknown  finding.Check = "settings-unknown"
	NoStoredSettings finding.Check = "no-stored-settings"
	NoPort           finding.Check = "no-port"
	BARSize          finding.Check = "bar-size"
)

// The checks of the driver.
const (
	DriverRefused finding.Check = "driver-refused"
	PassedThrough finding.Check = "passed-through"
	VFsMissing    finding.Check = "vfs-missing"
)

// The checks of a card's ports.
const (
	PortsUnchecked  finding.Check = "ports-unchecked"
	EthernetMode    finding.Check = "ethernet-mode"
	LinkFlaps       finding.Check = "link-flaps"
	AwaitsReboot    finding.Check = "awaits-reboot"
	NoLink          finding.Check = "no-link"
	NoSubnetManager finding.Check = "no-subnet-manager"
	Polling         finding.Check = "polling"
)

// Findings are problems, which have the severity Error, and notes. The Keys of a finding are
// the wiring keys that are suspected, from the board's value to the firmware's.
type Findings []finding.Finding

// MarshalJSON gives the fields that `fwkit doctor` has promised.
func (list Findings) MarshalJSON() ([]byte, error) {
	type entry struct {
		Name     finding.Check   `json:"name"`
		Device   string          `json:"device,omitempty"`
		Problem  bool            `json:"problem"`
		Cause    string          `json:"cause"`
		Fix      []finding.Step  `json:"fix"`
		Suspects []inicfg.Change `json:"suspects,omitempty"`
	}
	entries := []entry{}
	for _, f := range list {
		entries = append(entries, entry{
			Name:     f.Check,
			Device:   f.Where.Device,
			Problem:  isProblem(f),
			Cause:    f.Message,
			Fix:      append([]finding.Step{}, f.Next...),
			Suspects: f.Keys,
		})
	}
	return json.Marshal(entries)
}

func isProblem(f finding.Finding) bool { return f.Severity == finding.Error }

func problem(check finding.Check, message string, next ...finding.Step) finding.Finding {
	return finding.Finding{Check: check, Severity: finding.Error, Message: message, Next: next}
}

func note(check finding.Check, message string, next ...finding.Step) finding.Finding {
	return finding.Finding{Check: check, Severity: finding.Note, Message: message, Next: next}
}
