package cmd_test

import (
	"os"
	"strings"
)

// No test may reach the vendor's host. The test program is also the fwkit that tests run, so this
// holds for a test that forgets to start a mirror: its download fails before any request.
func init() {
	if !strings.HasPrefix(os.Getenv("FWKIT_MIRROR"), "http://127.0.0.1:") {
		os.Setenv("FWKIT_MIRROR", "none")
	}
}
