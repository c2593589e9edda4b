package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
	"fwkit/psid"
)

// Stdin is the name that stands for standard input.
const Stdin = "-"

// MaxSize is the largest file that is loaded: twice the largest flash dump.
const MaxSize = 64 << 20

// Stem returns a file's name without the endings of images, INIs and archives.
func Stem(name string) string {
	for _, ending := range []string{".zip", ".tgz", ".gz", ".tar", ".mfa", ".bin", ".ini"} {
		if strings.EqualFold(filepath.Ext(name), ending) {
			name = name[:len(name)-len(ending)]
		}
	}
	return name
}

// Loader loads sources. Its zero value loads files and boards.
type Loader struct {
	Stdin io.Reader
	// Maps are laid over each image beside the built-in ones.
	Maps []*fieldmap.Map
	// PSID picks an image from an archive that has several.
	PSID string
	// Mixed says that the files are of several boards, so PSID need not be in each.
	Mixed bool
	// Buffer, if it is large enough, takes the next file. What was loaded before is
	// then void.
	Buffer []byte
}

// Load reads the file of that name, or else the built-in board.
func (l Loader) Load(name string) (*Source, error) {
	go fieldmap.Builtin() // an image needs them next, and reading it takes as long
	data, err := l.Read(name, MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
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
	return l.Decode(name, data)
}

// LoadImage is Load for a name that must be an image.
func (l Loader) LoadImage(name string) (*Source, error) {
	s, err := l.Load(name)
	if err != nil {
		return nil, err
	}
	return s, s.NeedImage()
}

// LoadConfig is Load for a name whose INI text, if it has one, must be readable.
func (l Loader) LoadConfig(name string) (*Source, error) {
	s, err := l.Load(name)
	if err != nil {
		return nil, err
	}
	return s, s.NeedReadableConfig()
}

// LoadPair is LoadConfig for two sources at once.
func (l Loader) LoadPair(a, b string) (first, second *Source, err error) {
	if a == Stdin && b == Stdin {
		return nil, nil, errors.New("only one side can be standard input")
	}
	l.Mixed = true
	var secondErr error
	var other sync.WaitGroup
	other.Go(func() { second, secondErr = l.LoadConfig(b) })
	first, err = l.LoadConfig(a)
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

// Read returns a file, or standard input, of at most limit bytes.
func (l Loader) Read(name string, limit int) ([]byte, error) {
	data, err := l.read(name, limit)
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return data, nil
}

func (l Loader) read(name string, limit int) ([]byte, error) {
	tooLarge := func() error { return fmt.Errorf("larger than the limit of %d MiB; is it the right file?", limit>>20) }
	reader, size := l.Stdin, int64(0)
	if name != Stdin || reader == nil {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return nil, err
		}
		reader, size = file, info.Size()
	}
	if size > int64(limit) {
		return nil, tooLarge()
	}
	if size == 0 {
		size = int64(limit) // a stream: pages that it does not fill are never touched
	}
	data := l.Buffer[:min(int(size)+1, len(l.Buffer))]
	if len(data) <= int(size) {
		data = make([]byte, size+1)
	}
	n, err := io.ReadFull(reader, data)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return data[:n:n], nil
	case err != nil:
		return nil, err
	case n > limit:
		return nil, tooLarge()
	}
	return nil, errors.New("it grew while it was read; try again when it is complete")
}
