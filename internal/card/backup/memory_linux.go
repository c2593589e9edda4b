package backup

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"
)

// isInMemory reports a folder whose files are lost when the power goes off. It need not exist yet.
func isInMemory(dir string) bool {
	mounts, _ := mountinfo.GetMounts(nil) // Without /proc nothing shows it.
	return isInMemoryAmong(mounts, nearestExisting(dir))
}

// nearestExisting returns the real path of a folder, or of the nearest one above it that exists.
func nearestExisting(dir string) string {
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil && filepath.Dir(dir) != dir {
		return nearestExisting(filepath.Dir(dir))
	}
	return resolved
}

func isInMemoryAmong(mounts []*mountinfo.Info, dir string) bool {
	mount := mountOf(mounts, dir)
	if mount.FSType == "overlay" {
		// Live systems lay a writable folder over the stick. Its place decides, where it can be seen.
		_, upper, _ := strings.Cut(mount.VFSOptions, "upperdir=")
		upper, _, _ = strings.Cut(upper, ",")
		mount = mountOf(mounts, upper)
	}
	inMemory := []string{"tmpfs", "ramfs", "rootfs"}
	// Ubuntu and older Fedora hide that place, and give their live system these names.
	liveRoots := []string{"/cow", "/dev/mapper/live-rw"}
	return slices.Contains(inMemory, mount.FSType) || slices.Contains(liveRoots, mount.Source)
}

// mountOf returns the mount that holds a path. It is empty if there is none.
func mountOf(mounts []*mountinfo.Info, path string) mountinfo.Info {
	var deepest mountinfo.Info
	for _, mount := range mounts {
		holdsPath := strings.HasPrefix(path+"/", strings.TrimSuffix(mount.Mountpoint, "/")+"/")
		if holdsPath && len(mount.Mountpoint) >= len(deepest.Mountpoint) {
			deepest = *mount
		}
	}
	return deepest
}
