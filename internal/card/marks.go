package card

import (
	"bytes"
	"os"

	"fwkit/internal/safefile"
)

// A mark is a file that names the last boot in which fwkit has done something to a card.
type mark string

const (
	writtenMark mark = ".written" // the stored settings, through mstflint
	burntMark   mark = ".burnt"
)

func (c *Session) setMark(m mark) error {
	return safefile.Write(c.Host.fileFor(c.Address(), string(m)), c.Host.bootID(), safefile.Options{Overwrite: true})
}

func (c *Session) hasMark(m mark) bool {
	boot, err := os.ReadFile(c.Host.fileFor(c.Address(), string(m)))
	return err == nil && bytes.Equal(boot, c.Host.bootID())
}

// NoteBurn lets later runs know that the card needs a power cycle.
func (c *Session) NoteBurn() { _ = c.setMark(burntMark) } // Without the mark, only a reminder is lost.

// bootID is new at each boot of Linux. Elsewhere it is empty, so a mark counts for as long as its file lasts.
func (h Host) bootID() []byte { return []byte(readSysfs(h.root("proc/sys/kernel/random/boot_id"))) }
