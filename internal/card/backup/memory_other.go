//go:build !linux

package backup

// isInMemory knows only the live systems of Linux.
func isInMemory(string) bool { return false }
