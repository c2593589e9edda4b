package judge

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The exit codes of askfw.
const (
	askfwAnswered = 0
	askfwStopped  = 1
)

// FirmwareAnswer is what askfw says that an image would tell a driver.
type FirmwareAnswer struct {
	// Answered is false when the firmware stopped or hung. Then only Reason is set.
	Answered bool   `json:"-"`
	Reason   string `json:"-"`
	// JSON is the answer as askfw printed it.
	JSON []byte `json:"-"`

	NumPorts         int            `json:"num_ports"`
	DPDP             bool           `json:"dpdp"`
	AcceptsIBWithEth bool           `json:"init_port_accepts_ib_with_eth"`
	NodeGUID         string         `json:"node_guid"`
	GUIDsFromMAC     bool           `json:"guids_from_mac"`
	Ports            []FirmwarePort `json:"ports"`
	// Stored is set by the option --stored.
	Stored struct {
		Settings map[string]struct {
			Default int
			Stored  *int
		}
	} `json:"stored"`
}

// FirmwarePort is askfw's answer about one port. Protocols are named
// "infiniband" and "ethernet".
type FirmwarePort struct {
	Port          int                        `json:"port"`
	InfiniBand    bool                       `json:"infiniband"`
	Ethernet      bool                       `json:"ethernet"`
	DefaultSense  bool                       `json:"default_sense"`
	SuggestedType string                     `json:"suggested_type"`
	Accepts       []string                   `json:"init_port_accepts"`
	IBSpeeds      []string                   `json:"ib_speeds"`
	MAC           string                     `json:"mac"`
	GUID          string                     `json:"guid"`
	ModuleWatts   *float64                   `json:"module_watts"`
	SerDes        map[string]*FirmwareWiring `json:"serdes"`
}

// FirmwareWiring gives the SerDes and the polarity bit of each of the four
// lanes. An element is nil where the firmware sets none.
type FirmwareWiring struct {
	TxSerDes   []*int `json:"tx_serdes"`
	TxPolarity []*int `json:"tx_polarity"`
	RxSerDes   []*int `json:"rx_serdes"`
	RxPolarity []*int `json:"rx_polarity"`
}

// Askfw runs askfw, an independent model of the firmware, on a private copy of
// image, which must have the code of RealImage. The link types ("ib", "eth" or
// "vpi") stand for what mstconfig has stored: one for both ports, or one for
// each. The program is $FWKIT_ASKFW, or else tools/askfw beside the folder of
// vendor files. A run takes some seconds.
func Askfw(t testing.TB, image []byte, linkTypes ...string) FirmwareAnswer {
	t.Helper()
	var options []string
	if len(linkTypes) > 0 {
		options = []string{"--link-type", strings.Join(linkTypes, ",")}
	}
	return AskfwWith(t, image, options...)
}

// AskfwWith is Askfw with any options. The file comes after them, so a last "--flash" takes it for a dump.
func AskfwWith(t testing.TB, file []byte, options ...string) FirmwareAnswer {
	t.Helper()
	path := filepath.Join(t.TempDir(), "image.bin")
	if err := os.WriteFile(path, file, 0o600); err != nil {
		t.Fatal(err)
	}
	args := slices.Concat([]string{askfwPath(t)}, options, []string{path})
	var stderr bytes.Buffer
	command := exec.Command(Program(t, "python3"), args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}

	code := command.ProcessState.ExitCode()
	// Python also exits with 1 when it crashes, so the message must be there too.
	if code == askfwStopped && strings.Contains(stderr.String(), "the firmware did not answer") {
		return FirmwareAnswer{Reason: strings.TrimSpace(stderr.String())}
	}
	if code != askfwAnswered {
		t.Fatalf("askfw exited with %d: %s", code, &stderr)
	}
	answer := FirmwareAnswer{Answered: true, JSON: stdout}
	if err := json.Unmarshal(stdout, &answer); err != nil {
		t.Fatalf("askfw printed %q: %v", stdout, err)
	}
	return answer
}

func askfwPath(t testing.TB) string {
	t.Helper()
	path := os.Getenv("FWKIT_ASKFW")
	if path == "" {
		path = filepath.Join(dataDir(), "..", "tools", "askfw")
	}
	if _, err := os.Stat(path); err != nil {
		Absent(t, "askfw is not at "+path)
	}
	return path
}
