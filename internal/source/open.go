package source

import (
	"bytes"
	"io"
	"os"

	"fwkit/internal/safefile"
	"fwkit/internal/source/archive"
	"fwkit/internal/source/large"
)

// MaxSize is the most that is read into memory: twice the largest flash dump. An archive in a file may be larger.
const MaxSize = 64 << 20

// largeFiles is shared by all loaders.
var largeFiles large.Queue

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
		if err == nil && !info.IsDir() && (!info.Mode().IsRegular() || info.Size() > large.Size) {
			return openLarge(name, info)
		}
	}
	data, err := l.Read(name, MaxSize)
	if err != nil {
		return nil, err
	}
	return fileOf(data), nil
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
		return &File{Content: content, Close: closeFile}, nil
	}
	closeFile()
	return readInTurn(func() ([]byte, error) { return safefile.Read(name, MaxSize) })
}

func openStream(name string, stream io.Reader) (*File, error) {
	start, err := safefile.ReadStream(name, io.LimitReader(stream, large.Size), large.Size)
	if err != nil {
		return nil, err
	}
	if len(start) < large.Size {
		return fileOf(start), nil
	}
	whole := io.MultiReader(bytes.NewReader(start), stream)
	return readInTurn(func() ([]byte, error) { return safefile.ReadStream(name, whole, MaxSize) })
}

// readInTurn waits until no other large file is open.
func readInTurn(read func() ([]byte, error)) (*File, error) {
	leave := largeFiles.Enter(MaxSize)
	data, err := read()
	if err != nil {
		leave()
		return nil, err
	}
	file := fileOf(data)
	file.Close = leave
	return file, nil
}
