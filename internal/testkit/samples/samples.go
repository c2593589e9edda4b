// Package samples makes the two images in testdata. They hold a built-in board's
// settings and no firmware code, and list a hardware id that no chip has, so
// that nothing burns them. All is its one call.
package samples

import (
	"fwkit/fwimage"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

//go:generate go run ./gen ../../../testdata

// All returns the samples by file name.
func All() map[string][]byte {
	return map[string][]byte{"dell.bin": sample("dell-mcx384a"), "mcx354a.bin": sample("mcx354a-fcc")}
}

func sample(name string) []byte {
	board, _ := profiles.LookupBoard(name)
	spec := testimage.OfINI(board.Config.Bytes())
	spec.Version = board.Firmware
	spec.Hardware = []fwimage.Hardware{{ID: testimage.SampleHardwareID}}
	spec.VSD, spec.ROM = "fwkit sample", nil
	spec.Code = [][]byte{[]byte("A sample of fwkit. There is no firmware code in it. " + board.Firmware.String())}
	return spec.Build()
}
