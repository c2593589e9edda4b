package gitrepo

import (
	"bytes"
	"errors"
	"path/filepath"
	"regexp"

	"fwkit/internal/safefile"
)

// largestPointer is the limit that Git LFS sets for a pointer file, in bytes.
const largestPointer = 1024

// isLFSPointer takes any address in the first line, because Git LFS accepts several.
func isLFSPointer(data []byte) bool {
	if len(data) > largestPointer {
		return false
	}
	text := bytes.TrimSpace(data)
	return bytes.HasPrefix(text, []byte("version http")) && bytes.Contains(text, []byte("\noid sha256:"))
}

// findLFS returns where Git LFS keeps the content of a pointer, and its SHA-256. Both are empty for a broken one.
func (r *Repo) findLFS(pointer []byte) (path, id string) {
	match := regexp.MustCompile(`\noid sha256:([0-9a-f]{64})`).FindSubmatch(pointer)
	if match == nil {
		return "", ""
	}
	id = string(match[1])
	return filepath.Join(r.lfsDir, "objects", id[:2], id[2:4], id), id
}

func (r *Repo) readLFS(pointer []byte, limit int64) ([]byte, error) {
	path, id := r.findLFS(pointer)
	data, err := readFile(path, limit)
	if errors.Is(err, ErrTooLarge) {
		return nil, err
	}
	if err != nil || safefile.SHA256(data) != id {
		return nil, ErrLFS
	}
	return data, nil
}
