package fieldmap

import "fwkit/fwimage"

// FingerprintOf lets a test print the line that the built-in map needs for a build.
func FingerprintOf(image *fwimage.Image) string { return fingerprintOf(image, image.Tables()) }
