package fwimage

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
)

const maxINISize = 1 << 20

// INI returns the text as `mstflint dc` prints it, or nil if the image has none.
// It must not be changed. If damage may hide the text, that is an error.
func (im *Image) INI() ([]byte, error) {
	content, err := im.text()
	return content.text, err
}

// AfterINI returns what the INI section holds beyond the text and its padding.
// Vendors put nothing there.
//
// Deprecated: This is plumbing for the fwkit command. Sections gives the section's raw bytes.
func (im *Image) AfterINI() []byte {
	content, _ := im.text()
	return content.rest
}

// inflated is the content of the INI section: the text, and whatever is hidden after it.
type inflated struct{ text, rest []byte }

func (im *Image) inflate() (inflated, error) {
	if im.find(SectionFWConfiguration) < 0 {
		if im.Has(BrokenChain) {
			return inflated{}, fmt.Errorf("%w: its chain of sections is broken, so the text cannot be found", ErrDamaged)
		}
		return inflated{}, nil
	}
	stream := bytes.NewBuffer(im.payload(SectionFWConfiguration))
	reader, err := zlib.NewReader(stream)
	if err != nil {
		return inflated{}, err
	}
	all, err := io.ReadAll(io.LimitReader(reader, maxINISize+1))
	if err != nil {
		return inflated{}, err
	}
	if len(all) > maxINISize {
		return inflated{}, fmt.Errorf("the text expands past the limit of %d MiB", maxINISize>>20)
	}
	text, rest, _ := bytes.Cut(all, []byte{0})
	afterStream := stream.Bytes()
	rest = bytes.TrimRight(slices.Concat(rest, afterStream), "\x00")
	return inflated{text: slices.Clip(text), rest: rest}, nil
}

func (im *Image) withDeflated(sections []section, text []byte) ([]section, error) {
	if len(text) > maxINISize {
		return nil, fmt.Errorf("the text is larger than the limit of %d MiB", maxINISize>>20)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the text holds a NUL byte, at which readers would stop")
	}
	// The best compression would save a few hundred bytes, and cost half a millisecond.
	var stream bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&stream, zlib.BestSpeed)
	_, _ = writer.Write(text) // Writing to a buffer cannot fail.
	_ = writer.Close()
	if at := im.find(SectionFWConfiguration); at >= 0 {
		return replaced(sections, at, stream.Bytes()), nil
	}
	return append(slices.Clip(sections), sectionOf(SectionFWConfiguration, 0, stream.Bytes())), nil
}
