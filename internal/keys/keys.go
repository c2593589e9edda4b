// Package keys checks what a user has typed against what inicfg knows of the keys.
package keys

import (
	"fmt"
	"math/bits"
	"regexp"
	"strings"
	"unicode"

	"fwkit/inicfg"
	"fwkit/internal/spelling"
)

// IsInfiniBand reports a key that turns on an InfiniBand speed.
func IsInfiniBand(key string) bool { return strings.Contains(spelling.Key(key), "_ib_support") }

// CheckValue reports a value that is of the wrong type for its key, or too wide.
func CheckValue(key string, value inicfg.Value) error {
	const psidSize = 16
	info := inicfg.Describe("", key)
	n, isNumber := value.Number()
	switch {
	case value == "" && info.Type != inicfg.Text:
		return fmt.Errorf("%s has no value", key)
	case spelling.Key(key) == "PSID" && len(value) > psidSize:
		return fmt.Errorf("a PSID has up to %d characters, and this one has %d", psidSize, len(value))
	case info.Type == inicfg.Boolean && (!isNumber || n > 1):
		return fmt.Errorf("%s = %s does not fit: the key takes true or false", key, value)
	case info.Type == inicfg.Number && !isNumber:
		return fmt.Errorf("%s = %s does not fit: the key takes a decimal or 0x number", key, value)
	case info.Most > 0 && (n < info.Least || n > info.Most):
		return fmt.Errorf("%s = %s does not fit: choose a value from %d to %d", key, value, info.Least, info.Most)
	case info.Bits > 0 && isNumber && bits.Len64(n) > info.Bits:
		return fmt.Errorf("%s = %s does not fit its %d-bit field, which holds 0 to %#x",
			key, value, info.Bits, uint64(1)<<info.Bits-1)
	}
	return nil
}

// CheckStart refuses a key above the first section of a patch or a recipe. It would pass for a title.
func CheckStart(document *inicfg.Document) error {
	assignment := regexp.MustCompile(`^([\w.]+)\s*=`)
	lines := strings.FieldsFunc(string(document.Text()), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range lines {
		line = strings.TrimFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) })
		if strings.HasPrefix(line, "[") && strings.HasSuffix(strings.TrimSpace(cutComment(line)), "]") {
			break
		}
		if found := assignment.FindStringSubmatch(line); found != nil {
			return fmt.Errorf("%.40s is above the first [section] line; move it below its section", found[1])
		}
	}
	return nil
}

func cutComment(line string) string { return line[:strings.IndexAny(line+";", ";#")] }

// PortCountKey is the key that holds the number of ports.
const PortCountKey = "num_of_ports"

// PortCount reads a value of PortCountKey. It returns 0 for one that names no number of ports.
func PortCount(value inicfg.Value) int {
	switch spelling.Normal(PortCountKey, value) {
	case "ONE_PORT", "1":
		return 1
	case "TWO_PORTS", "2":
		return 2
	}
	return 0
}
