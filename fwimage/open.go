package fwimage

import (
	"fmt"
	"io"
	"os"
)

// Open reads an image, or the live image of a raw flash dump, from a file. Like Parse, it accepts
// wrong CRCs: call Image.Damage before you trust what the image says.
func Open(path string) (*Image, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxSize {
		return nil, fmt.Errorf("%s: it is larger than the limit of %d MiB; check that it is the right file",
			path, MaxSize>>20)
	}
	image, _, err := ParseFile(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return image, nil
}
