//go:build !linux

package safefile

func claimPages([]byte) {}
