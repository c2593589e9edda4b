package safefile

import "golang.org/x/sys/unix"

// claimPages asks the kernel for all the memory of a new buffer in one call. One page fault
// for each page would take longer than reading an image does.
func claimPages(buffer []byte) {
	// This fails for a small buffer and on an old kernel, and the read works all the same.
	_ = unix.Madvise(buffer, unix.MADV_POPULATE_WRITE)
}
