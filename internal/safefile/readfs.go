package safefile

import "io/fs"

// ReadFS is Read for a file in a tree of files, such as a commit.
func ReadFS(tree fs.FS, name string, limit int) ([]byte, error) {
	file, err := tree.Open(name)
	if err != nil {
		return nil, named(name, err)
	}
	defer file.Close()
	return readFile(nil, file, name, limit)
}
