package gitrepo

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// FS returns the tree as a file system that follows links inside it. It opens files of up to limit bytes.
func (t *Tree) FS(limit int64) fs.FS { return treeFS{t, limit} }

type treeFS struct {
	tree  *Tree
	limit int64
}

func (f treeFS) Open(name string) (fs.File, error) {
	file, err := f.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file, nil
}

func (f treeFS) open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	route, err := f.tree.Follow(name)
	if err != nil {
		return nil, err
	}
	blob := f.tree.Blob(route.End)
	if !blob.Exists() {
		return &folder{info: fileInfo{name: path.Base(name), mode: fs.ModeDir}, unread: f.entries(route.End)}, nil
	}
	data, err := f.tree.Read(blob, f.limit)
	if err != nil {
		return nil, err
	}
	return file{bytes.NewReader(data), fileInfo{name: path.Base(name), size: int64(len(data))}}, nil
}

func (f treeFS) entries(dir string) []fs.DirEntry {
	var entries []fs.DirEntry
	for _, blob := range f.tree.Below(dir) {
		name, _, isFolder := strings.Cut(strings.TrimPrefix(blob.Path, dir+"/"), "/")
		entry := dirEntry{files: f, path: path.Join(dir, name)}
		switch {
		case isFolder:
			entry.mode = fs.ModeDir
		case blob.Mode == Link:
			entry.mode = fs.ModeSymlink
		}
		entries = append(entries, entry)
	}
	return slices.Compact(entries) // A subfolder was listed once for each of its files.
}

type file struct {
	*bytes.Reader
	info fileInfo
}

func (f file) Stat() (fs.FileInfo, error) { return f.info, nil }
func (file) Close() error                 { return nil }

type folder struct {
	info   fileInfo
	unread []fs.DirEntry
}

func (f *folder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (*folder) Close() error                 { return nil }
func (*folder) Read([]byte) (int, error)     { return 0, errors.New("it is a folder") }

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := f.unread[:n:n]
	f.unread = f.unread[n:]
	return entries, nil
}

// dirEntry reads its file only if the size is asked for.
type dirEntry struct {
	files treeFS
	path  string
	mode  fs.FileMode
}

func (e dirEntry) Name() string               { return path.Base(e.path) }
func (e dirEntry) IsDir() bool                { return e.mode.IsDir() }
func (e dirEntry) Type() fs.FileMode          { return e.mode }
func (e dirEntry) Info() (fs.FileInfo, error) { return fs.Stat(e.files, e.path) }

type fileInfo struct {
	name string
	size int64
	mode fs.FileMode
}

func (i fileInfo) Name() string      { return i.name }
func (i fileInfo) Size() int64       { return i.size }
func (i fileInfo) Mode() fs.FileMode { return i.mode }
func (i fileInfo) IsDir() bool       { return i.mode.IsDir() }
func (fileInfo) ModTime() time.Time  { return time.Time{} }
func (fileInfo) Sys() any            { return nil }
