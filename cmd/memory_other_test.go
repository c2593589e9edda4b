//go:build unix && !linux

package cmd_test

func isInMemory(string) bool { return false }
