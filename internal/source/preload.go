package source

import (
	"fwkit/inicfg"
	"fwkit/psid"
)

// Preload starts to read the built-in key notes and catalog on another core. A command that
// is sure to need them calls it before it loads its files.
func Preload() {
	go func() {
		psid.Lookup("")
		inicfg.Describe("", "")
	}()
}
