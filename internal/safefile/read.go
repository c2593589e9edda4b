package safefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Read returns a file of at most limit bytes. Its error names the file.
func Read(path string, limit int) ([]byte, error) { return ReadInto(nil, path, limit) }

// ReadInto is Read that puts the file into spare, if that is large enough.
func ReadInto(spare []byte, path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, named(path, err)
	}
	defer file.Close()
	return readFile(spare, file, path, limit)
}

func readFile(spare []byte, file fs.File, name string, limit int) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, named(name, err)
	}
	data, err := readAll(spare, file, info.Size(), limit)
	return data, named(name, err)
}

// ReadStream is Read for a stream, such as standard input.
func ReadStream(name string, stream io.Reader, limit int) ([]byte, error) {
	data, err := readAll(nil, stream, 0, limit)
	return data, named(name, err)
}

// readAll takes a size of 0 for unknown.
func readAll(spare []byte, reader io.Reader, size int64, limit int) ([]byte, error) {
	if size > int64(limit) {
		return nil, tooLarge(limit)
	}
	buffer := newBuffer(spare, int(size), limit)
	n, err := io.ReadFull(reader, buffer)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return buffer[:n:n], nil
	case err != nil:
		return nil, err
	case n > limit:
		return nil, tooLarge(limit)
	}
	return nil, errors.New("the file grew while it was read; try again when it is complete")
}

// newBuffer has room for one byte more, which shows whether the file has ended.
func newBuffer(spare []byte, size, limit int) []byte {
	if size == 0 {
		return make([]byte, limit+1) // The pages that a stream does not fill cost no memory.
	}
	if len(spare) > size {
		return spare[:size+1]
	}
	return make([]byte, size+1)
}

func tooLarge(limit int) error {
	size := fmt.Sprintf("%d MiB", limit>>20)
	if limit < 1<<20 {
		size = fmt.Sprintf("%d KiB", limit>>10)
	}
	return fmt.Errorf("it is larger than the limit of %s; check that it is the right file", size)
}

// named puts the name in front of an error, once.
func named(name string, err error) error {
	if err == nil {
		return nil
	}
	var withPath *fs.PathError
	if errors.As(err, &withPath) {
		err = withPath.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}
