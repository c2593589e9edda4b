package archive

import (
	"fmt"
	"io"
	"os"
)

// maxSpoolInMemory is the size at which a spool moves to a temporary file.
const maxSpoolInMemory = 8 << 20

// spool keeps bytes from a stream so that they can be read in any order. Its zero value is ready to use.
type spool struct {
	memory []byte
	file   *os.File
	size   int64
}

// tempFileError reports a fault of this machine, and not of the archive.
type tempFileError struct{ cause error }

func (e tempFileError) Error() string {
	return fmt.Sprintf("a temporary file could not be written (%v); set TMPDIR to a folder with free space", e.cause)
}

func (s *spool) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	if s.size <= maxSpoolInMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	if s.file == nil {
		if err := s.moveToFile(); err != nil {
			return 0, tempFileError{err}
		}
	}
	if _, err := s.file.Write(p); err != nil {
		return 0, tempFileError{err}
	}
	return len(p), nil
}

func (s *spool) moveToFile() error {
	file, err := os.CreateTemp("", "fwkit-")
	if err != nil {
		return err
	}
	// Without its name, the file goes away even if fwkit is killed. Windows refuses this until close.
	_ = os.Remove(file.Name())
	s.file = file
	_, err = file.Write(s.memory)
	s.memory = nil
	return err
}

// content returns all that was written.
func (s *spool) content() *io.SectionReader {
	if s.file == nil {
		return InMemory(s.memory)
	}
	return io.NewSectionReader(s.file, 0, s.size)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
