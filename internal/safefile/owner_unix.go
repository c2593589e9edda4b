//go:build unix

package safefile

import (
	"os"
	"path/filepath"
	"syscall"
)

// leaveToUser gives a new file or folder to the owner of the home folder, if root has made it in one
// of that user's folders. That happens under `sudo -E`, and would lock the user out of it.
func leaveToUser(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	home := ownerOf(os.Getenv("HOME"))
	folder := ownerOf(filepath.Dir(path))
	if home == nil || folder == nil || home.Uid == 0 || folder.Uid != home.Uid {
		return nil
	}
	return os.Lchown(path, int(folder.Uid), int(folder.Gid))
}

func ownerOf(path string) *syscall.Stat_t {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return info.Sys().(*syscall.Stat_t)
}
