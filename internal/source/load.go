package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"fwkit/internal/safefile"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
	"fwkit/psid"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// MaxSize is the largest file that is loaded: twice the largest flash dump.
const MaxSize = 64 << 20

// Loader loads sources. Its zero value loads files and boards.
type Loader struct {
	Stdin io.Reader
	// Maps are laid over each image beside the built-in ones.
	Maps []*fieldmap.Map
	// Stock resolves stock:BOARD. Without it, such an operand is an error.
	Stock StockFunc
}

// Pick says which image to take from an archive. Its zero value takes the only one.
type Pick struct {
	PSID string
	// Optional is for a pick that applies to several files: a file that has only one
	// image need not have this PSID.
	Optional bool
}

// Load reads the file of that name, or else the built-in board.
func (l Loader) Load(name string, pick Pick) (*Source, error) {
	go fieldmap.Builtin() // an image needs them next, and reading it takes as long
	data, err := l.Read(name, MaxSize)
	_, isStock := StockBoard(name)
	if errors.Is(err, fs.ErrNotExist) && !isStock {
		if board, ok := profiles.LookupBoard(name); ok {
			return OfBoard(board), nil
		}
		if entry, ok := psid.Lookup(name); ok {
			return nil, fmt.Errorf("%s is the PSID of %s, whose settings are not built in; give its image or INI file", name, entry)
		}
		return nil, fmt.Errorf("%w, and no built-in board either; `fwkit profiles` lists the boards", err)
	}
	if err != nil {
		return nil, err
	}
	return l.Decode(name, data, pick)
}

// LoadImage is Load for a name that must be an image.
func (l Loader) LoadImage(name string, pick Pick) (*Source, error) {
	s, err := l.Load(name, pick)
	if err != nil {
		return nil, err
	}
	return s, s.NeedImage()
}

// LoadConfig is Load for a name whose INI text, if it has one, must be readable.
func (l Loader) LoadConfig(name string, pick Pick) (*Source, error) {
	s, err := l.Load(name, pick)
	if err != nil {
		return nil, err
	}
	return s, s.NeedReadableConfig()
}

// LoadPair is LoadConfig for two sources at once.
func (l Loader) LoadPair(a, b string, pick Pick) (first, second *Source, err error) {
	if a == Stdin && b == Stdin {
		return nil, nil, errors.New("only one side can be standard input")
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
		if maps[i], err = fieldmap.Parse(text); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return maps, nil
}

// Read returns a file, standard input or a stock image, of at most limit bytes.
func (l Loader) Read(name string, limit int) ([]byte, error) {
	if board, ok := StockBoard(name); ok {
		return l.readStock(name, board)
	}
	if name == Stdin && l.Stdin != nil {
		return safefile.ReadStream(name, l.Stdin, limit)
	}
	return safefile.Read(name, limit)
}
