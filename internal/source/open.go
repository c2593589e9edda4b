package source

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"sync"

	"fwkit/internal/safefile"
	"fwkit/internal/source/archive"
)

// MaxSize is the most that is read into memory: twice the largest flash dump. An archive in a file may be larger.
const MaxSize = 64 << 20

// usualSize is several times the size of a real image.
const usualSize = 4 << 20

// largeFile is held while an archive, or a file that is larger than usual, is open. Loaders work on all cores.
var largeFile sync.Mutex

// File is an opened operand. Close it before you open the next: only one large file is in memory at a time.
type File struct {
	// Data is the whole content. It is nil for a large archive, which stays in its file.
	Data []byte
	// Content reads the content, wherever it is.
	Content *io.SectionReader
	// Close ends the use of Content. Data stays valid.
	Close func()
}

func fileOf(data []byte) *File {
	return &File{Data: data, Content: archive.InMemory(data), Close: func() {}}
}

// Read returns a file, standard input or a stock image, of at most limit bytes.
func (l Loader) Read(name string, limit int) ([]byte, error) {
	if board, ok := StockBoard(name); ok {
		return l.readStock(name, board)
	}
	if name == Stdin && l.Stdin != nil {
		return safefile.ReadStream(name, l.Stdin, limit)
	}
	if l.Files != nil {
		return safefile.ReadFS(l.Files, name, limit)
	}
	return safefile.ReadInto(l.spare, name, limit)
}

// Open is Read for an operand that may be an archive of any size.
func (l Loader) Open(name string) (*File, error) {
	if name == Stdin && l.Stdin != nil {
		return openStream(name, l.Stdin)
	}
	if _, isStock := StockBoard(name); !isStock && l.Files == nil {
		info, err := os.Stat(name)
		if err == nil && !info.IsDir() && (!info.Mode().IsRegular() || info.Size() > usualSize) {
			return openLarge(name, info)
		}
	}
	data, err := l.Read(name, MaxSize)
	if err != nil {
		return nil, err
	}
	file := fileOf(data)
	if archive.Detect(file.Content) {
		largeFile.Lock()
		file.Close = largeFile.Unlock
	}
	return file, nil
}

// openLarge opens a file that is large, or whose size is unknown.
func openLarge(name string, info os.FileInfo) (*File, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	closeFile := func() { _ = file.Close() }
	if !info.Mode().IsRegular() {
		defer closeFile()
		return openStream(name, file)
	}
	if content := io.NewSectionReader(file, 0, info.Size()); archive.Detect(content) {
		largeFile.Lock()
		return &File{Content: content, Close: func() { closeFile(); largeFile.Unlock() }}, nil
	}
	closeFile()
	return readInTurn(func() ([]byte, error) { return safefile.Read(name, MaxSize) })
}

func openStream(name string, stream io.Reader) (*File, error) {
	start, err := safefile.ReadStream(name, io.LimitReader(stream, usualSize), usualSize)
	if err != nil {
		return nil, err
	}
	if len(start) < usualSize {
		return fileOf(start), nil
	}
	whole := io.MultiReader(bytes.NewReader(start), stream)
	return readInTurn(func() ([]byte, error) { return safefile.ReadStream(name, whole, MaxSize) })
}

// readInTurn waits until no other large file is open.
func readInTurn(read func() ([]byte, error)) (*File, error) {
	largeFile.Lock()
	runtime.GC() // The last large file must be gone before the next is read.
	data, err := read()
	if err != nil {
		largeFile.Unlock()
		return nil, err
	}
	file := fileOf(data)
	file.Close = largeFile.Unlock
	return file, nil
}
