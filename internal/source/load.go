package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/source/archive"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// Loader loads sources. Its zero value loads files and built-in boards.
type Loader struct {
	Stdin io.Reader
	// Maps are applied to each image, as well as the built-in ones.
	Maps []*fieldmap.Map
	// Stock resolves stock:BOARD. Without it, such an operand is an error.
	Stock StockFunc
	// Vendor has the images and the digests that are at hand.
	Vendor firmware.Vendor
	// Files, if set, is the only place that files come from. It is given each name as it stands.
	Files fs.FS

	spare []byte
}

// Reusing returns a loader that reads each image into buffer, if it fits. A source from it
// is good only until the next one is loaded.
func (l Loader) Reusing(buffer []byte) Loader {
	l.spare = buffer
	return l
}

// Load reads the file or stock image of that name, or else the built-in board.
func (l Loader) Load(name string, pick Pick) (*firmware.Firmware, error) {
	file, err := l.Open(name)
	_, isStock := StockBoard(name)
	if errors.Is(err, fs.ErrNotExist) && !isStock {
		return loadBoard(name, err)
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return l.DecodeFile(name, file, pick)
}

// LoadAll gives visit every image of an archive in one pass, or the one source of any other file.
// An archive may hold a whole release, so visit should not keep the images. The error is for an operand
// that cannot be opened; visit gets all others.
func (l Loader) LoadAll(name string, visit Visitor) error {
	file, err := l.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	l.decodeAll(name, file, archive.StreamLimit, visit)
	return nil
}

// LoadImage is Load for a name that must be an image.
func (l Loader) LoadImage(name string, pick Pick) (*firmware.Firmware, error) {
	s, err := l.Load(name, pick)
	if err != nil {
		return nil, err
	}
	return s, s.NeedImage()
}

// LoadConfig is Load for a name whose INI text, if it has one, must be readable.
func (l Loader) LoadConfig(name string, pick Pick) (*firmware.Firmware, error) {
	s, err := l.Load(name, pick)
	if err != nil {
		return nil, err
	}
	return s, s.NeedReadableConfig()
}

// LoadPair is LoadConfig for two sources.
func (l Loader) LoadPair(a, b string, pick Pick) (first, second *firmware.Firmware, err error) {
	if a == Stdin && b == Stdin {
		return nil, nil, errors.New("only one side can be standard input; save the other one as a file")
	}
	pick.Optional = true
	var secondErr error
	var other sync.WaitGroup
	other.Go(func() { second, secondErr = l.LoadConfig(b, pick) })
	first, err = l.LoadConfig(a, pick)
	other.Wait()
	return first, second, cmp.Or(err, secondErr)
}

// LoadMaps reads field map files.
func (l Loader) LoadMaps(names []string) ([]*fieldmap.Map, error) {
	maps := make([]*fieldmap.Map, len(names))
	for i, name := range names {
		text, err := l.Read(name, fieldmap.MaxSize)
		if err != nil {
			return nil, err
		}
		maps[i], err = fieldmap.Parse(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return maps, nil
}
