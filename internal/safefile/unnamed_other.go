//go:build !linux

package safefile

var create = createNamed
