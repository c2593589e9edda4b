package gitrepo

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"fwkit/internal/safefile"
)

// The reasons why Read has no content for a file that is otherwise in order.
var (
	ErrTooLarge = errors.New("it is too large to be reviewed")
	ErrLFS      = errors.New("it is a Git LFS pointer, and its content is not here; " +
		"run `git lfs fetch` for both ends of the range")
)

// Read returns the content of a file of at most limit bytes. For a Git LFS pointer, it returns the content
// that the pointer stands for.
func (t *Tree) Read(blob Blob, limit int64) ([]byte, error) {
	data, err := t.repo.read(blob, limit)
	if err == nil && isLFSPointer(data) {
		return t.repo.readLFS(data, limit)
	}
	return data, err
}

// Start returns the first bytes of a file that is too large for Read, or nil if they cannot be had.
func (t *Tree) Start(blob Blob) []byte {
	if pointer, err := t.repo.read(blob, largestPointer); err == nil {
		path, _ := t.repo.findLFS(pointer)
		return startOfFile(path)
	}
	if blob.ID == "" {
		return startOfFile(t.repo.onDisk(blob))
	}
	process := t.repo.command("cat-file", "blob", blob.ID)
	content, err := process.StdoutPipe()
	if err != nil || process.Start() != nil {
		return nil
	}
	start := startOf(content)
	_ = content.Close()
	_ = process.Wait() // git ends with an error, because the pipe is closed.
	return start
}

func startOfFile(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	return startOf(file)
}

func startOf(content io.Reader) []byte {
	start, _ := io.ReadAll(io.LimitReader(content, 1<<20))
	return start
}

// Target returns the path that a symbolic link holds.
func (t *Tree) Target(link Blob) (string, error) {
	const longestPath = 4096
	if link.ID == "" {
		target, err := os.Readlink(t.repo.onDisk(link))
		return filepath.ToSlash(target), err
	}
	target, err := t.repo.read(link, longestPath)
	return string(target), err
}

func (r *Repo) onDisk(blob Blob) string { return filepath.Join(r.top, filepath.FromSlash(blob.Path)) }

func (r *Repo) read(blob Blob, limit int64) ([]byte, error) {
	if blob.ID == "" {
		return readFile(r.onDisk(blob), limit)
	}
	return r.readObject(blob.ID, limit)
}

func readFile(path string, limit int64) ([]byte, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not an ordinary file")
	case info.Size() > limit:
		return nil, ErrTooLarge
	case info.Size() == 0:
		return []byte{}, nil
	}
	return safefile.Read(path, int(limit))
}

// readObject asks for the size first, so that a file past the limit costs no memory.
func (r *Repo) readObject(id string, limit int64) ([]byte, error) {
	if err := r.startReading(); err != nil {
		return nil, err
	}
	size, err := r.sizes.ask(id)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return nil, ErrTooLarge
	}
	if _, err := r.contents.ask(id); err != nil {
		return nil, err
	}
	data := make([]byte, size+1) // git adds a line end.
	if _, err := io.ReadFull(r.contents.answers, data); err != nil {
		return nil, fmt.Errorf("git could not read the object %.12s (%w); run `git fsck`", id, err)
	}
	return data[:size:size], nil
}

func (r *Repo) startReading() (err error) {
	if r.contents != nil {
		return nil
	}
	r.sizes, err = r.startCatFile("--batch-check")
	if err != nil {
		return err
	}
	r.contents, err = r.startCatFile("--batch")
	return err
}

// catFile is one `git cat-file` process, which serves all the files of a range.
type catFile struct {
	process   *exec.Cmd
	questions io.WriteCloser
	answers   *bufio.Reader
}

func (r *Repo) startCatFile(mode string) (*catFile, error) {
	process := r.command("cat-file", mode+"=%(objectsize)")
	questions, inErr := process.StdinPipe()
	answers, outErr := process.StdoutPipe()
	if err := errors.Join(inErr, outErr, process.Start()); err != nil {
		return nil, err
	}
	return &catFile{process: process, questions: questions, answers: bufio.NewReader(answers)}, nil
}

// ask returns the size of an object.
func (c *catFile) ask(id string) (int64, error) {
	_, askErr := fmt.Fprintln(c.questions, id)
	answer, readErr := c.answers.ReadString('\n')
	size, parseErr := strconv.ParseInt(strings.TrimSpace(answer), 10, 64)
	if errors.Join(askErr, readErr, parseErr) != nil {
		return 0, fmt.Errorf("git does not have the object %.12s; run `git fetch`", id)
	}
	return size, nil
}

func (c *catFile) close() {
	if c == nil {
		return
	}
	_ = c.questions.Close()
	_ = c.process.Wait() // Every answer has been read, so its exit code says nothing new.
}
