package cmd

import (
	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/library"
	"fwkit/internal/testkit/testimage"
)

// A made-up image stands for the vendor's in the tests, so the digest of the real code must not count against it.
func init() {
	vendor = func() firmware.Vendor {
		known := library.Vendor()
		shipped := known.ShippedCode
		known.ShippedCode = func(image *fwimage.Image) string {
			if testimage.IsMadeUp(image) {
				return ""
			}
			return shipped(image)
		}
		return known
	}
}
