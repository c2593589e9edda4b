package gitrepo

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Reasons that Read has no content for a file which is in order otherwise.
var (
	ErrNoFile   = errors.New("it is a symbolic link or a submodule, and no file")
	ErrTooLarge = errors.New("it is larger than any firmware")
	ErrLFS      = errors.New("it is a Git LFS pointer, and its content is not here; run `git lfs fetch` for both ends of the range")
)

// Read returns a blob of at most limit bytes. For a Git LFS pointer it returns
// the content, if that has been fetched, and with ErrTooLarge the first bytes.
func (r *Repo) Read(blob Blob, limit int64) (data []byte, err error) {
	switch {
	case blob.id == "":
		data, err = readFile(filepath.Join(r.top, blob.Path), limit)
	case !strings.HasPrefix(blob.mode, "100"):
		err = ErrNoFile
	default:
		data, err = r.readObject(blob.id, limit)
	}
	if err == nil && bytes.HasPrefix(data, []byte("version https://git-lfs.github.com/spec/")) {
		return r.readLFS(string(data), limit)
	}
	return data, err
}

func readFile(path string, limit int64) ([]byte, error) {
	switch info, err := os.Lstat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, ErrNoFile
	case info.Size() > limit:
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return headOf(file), ErrTooLarge
	}
	return os.ReadFile(path)
}

func headOf(content io.Reader) []byte {
	head, _ := io.ReadAll(io.LimitReader(content, 512))
	return head
}

func (r *Repo) headOfObject(id string) []byte {
	process := r.command("cat-file", "blob", id)
	content, err := process.StdoutPipe()
	if err != nil || process.Start() != nil {
		return nil
	}
	defer func() { content.Close(); _ = process.Wait() }() // it ends on the closed pipe
	return headOf(content)
}

func (r *Repo) readLFS(pointer string, limit int64) ([]byte, error) {
	_, rest, _ := strings.Cut(pointer, "\noid sha256:")
	id := rest[:min(len(rest), 2*sha256.Size)]
	if _, err := hex.DecodeString(id); err != nil || len(id) < 2*sha256.Size {
		return nil, ErrLFS
	}
	store := r.gitDir
	if !filepath.IsAbs(store) {
		store = filepath.Join(r.dir, store)
	}
	data, err := readFile(filepath.Join(store, "lfs", "objects", id[:2], id[2:4], id), limit)
	if !errors.Is(err, ErrTooLarge) && fmt.Sprintf("%x", sha256.Sum256(data)) != id {
		return nil, ErrLFS
	}
	return data, err
}

func (r *Repo) readObject(id string, limit int64) (data []byte, err error) {
	if r.content == nil {
		if r.sizes, err = r.startCatFile("--batch-check"); err != nil {
			return nil, err
		}
		if r.content, err = r.startCatFile("--batch"); err != nil {
			return nil, err
		}
	}
	size, err := r.sizes.ask(id)
	if err != nil {
		return nil, err
	}
	if size > limit {
		return r.headOfObject(id), ErrTooLarge
	}
	if _, err := r.content.ask(id); err != nil {
		return nil, err
	}
	data = make([]byte, size+1) // git ends it with a newline
	_, err = io.ReadFull(r.content.answers, data)
	return data[:size:size], err
}

// catFile is one `git cat-file` that serves all the files of a range.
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
	return &catFile{process, questions, bufio.NewReader(answers)}, nil
}

func (c *catFile) ask(id string) (size int64, err error) {
	if _, err := fmt.Fprintln(c.questions, id); err != nil {
		return 0, err
	}
	answer, _ := c.answers.ReadString('\n')
	if _, err := fmt.Sscanln(answer, &size); err != nil || strings.Contains(answer, " ") {
		return 0, fmt.Errorf("git does not have the object %.12s; fetch it", id)
	}
	return size, nil
}

// Close ends the git processes that Read started.
func (r *Repo) Close() {
	for _, c := range []*catFile{r.sizes, r.content} {
		if c != nil {
			c.questions.Close()
			_ = c.process.Wait() // every answer has been read
		}
	}
}
