package card

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"time"
)

// KernelLog returns the kernel's messages about the device at a PCI address, the oldest first. There are none
// where the log cannot be read, as without root.
func (h Host) KernelLog(address string) []string {
	if address == "" {
		return nil
	}
	log, err := os.Open(h.root("dev/kmsg"))
	if err != nil {
		return nil
	}
	defer log.Close()
	// At its end, the log waits for the next message. A plain file takes no deadline, and needs none.
	_ = log.SetReadDeadline(time.Now().Add(300 * time.Millisecond))
	var text strings.Builder
	record := make([]byte, 8192)                      // Each read gives one, and fails if that does not fit.
	for err == nil || errors.Is(err, syscall.EPIPE) { // EPIPE says that old records were overwritten.
		var size int
		size, err = log.Read(record)
		text.Write(record[:size])
	}
	var messages []string
	for line := range strings.Lines(text.String()) {
		if _, message, isOfDevice := strings.Cut(line, address+": "); isOfDevice {
			messages = append(messages, strings.TrimSpace(message))
		}
	}
	return messages
}
