package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxListedFiles is many times the number of boards in one release.
const maxListedFiles = 2000

// disk opens any path of this machine.
type disk struct{}

func (disk) Open(name string) (fs.File, error)     { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// ListFiles replaces each folder with its files. A path that matches nothing is an error.
func (l Loader) ListFiles(paths []string) ([]string, error) {
	tree := l.Files
	if tree == nil {
		tree = disk{}
	}
	var files []string
	for _, path := range paths {
		found, err := filesAt(tree, path)
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
		if len(files) > maxListedFiles {
			return nil, fmt.Errorf("%s: there are more than %d files, which is the limit; give a folder that has only images",
				path, maxListedFiles)
		}
	}
	return files, nil
}

func filesAt(tree fs.FS, path string) ([]string, error) {
	if _, isStock := StockBoard(path); isStock {
		return []string{path}, nil
	}
	info, err := fs.Stat(tree, path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such image or folder; check the name, or write stock:BOARD for a stock image", path)
	case err != nil:
		return nil, err
	case !info.IsDir():
		return []string{path}, nil
	}
	files, err := filesInFolder(tree, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: this folder has no files; put the images into it", path)
	}
	return files, nil
}

// filesInFolder searches the folders below too, and leaves out all that is hidden.
func filesInFolder(tree fs.FS, folder string) ([]string, error) {
	var files []string
	err := fs.WalkDir(tree, folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isHidden := name != folder && strings.HasPrefix(entry.Name(), ".")
		if isHidden && entry.IsDir() {
			return fs.SkipDir
		}
		if !isHidden && isFileOrBrokenLink(tree, name) {
			files = append(files, filepath.Clean(name))
		}
		if len(files) > maxListedFiles {
			return fs.SkipAll
		}
		return nil
	})
	return files, err
}

// isFileOrBrokenLink keeps a broken link, so that the user is told that it was set aside.
func isFileOrBrokenLink(tree fs.FS, path string) bool {
	target, err := fs.Stat(tree, path)
	return err != nil || target.Mode().IsRegular()
}
