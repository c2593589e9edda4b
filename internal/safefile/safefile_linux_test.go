package safefile

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"fwkit/internal/testkit/judge"
)

func leavesOnlyTheOldFile(t *testing.T, write func(path string) error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.bin")
	if err := Write(path, []byte("old"), Options{}); err != nil {
		t.Fatal(err)
	}
	err := write(path)
	files := judge.Must(os.ReadDir(filepath.Dir(path)))
	if err == nil || len(files) != 1 || string(judge.Must(os.ReadFile(path))) != "old" {
		t.Errorf("error %v, files %v", err, files)
	}
}

func TestAFullDiskLeavesNothing(t *testing.T) {
	signal.Ignore(syscall.SIGXFSZ)
	leavesOnlyTheOldFile(t, func(path string) error {
		var usual syscall.Rlimit
		if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual); err != nil {
			t.Fatal(err)
		}
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max}); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) }()
		return Write(path, make([]byte, 2<<20), Options{Overwrite: true})
	})
}

// What a kill would leave is what the folder holds before the file is named.
func TestNothingIsThereUntilItIsWhole(t *testing.T) {
	dir := t.TempDir()
	probe, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o600)
	if err != nil {
		t.Skip("this file system has no unnamed files")
	}
	probe.Close()
	file, giveName, err := create(filepath.Join(dir, "out.bin"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	before := judge.Must(os.ReadDir(dir))
	if err := giveName(); err != nil || len(before) != 0 || len(judge.Must(os.ReadDir(dir))) != 1 {
		t.Errorf("before: %v; error %v", before, err)
	}
	if readsBack(file, []byte("never written")) == nil {
		t.Error("a short file reads back")
	}
}

func TestRootLeavesNothingOfItsOwnInAUsersHome(t *testing.T) {
	const user = 12345
	home := t.TempDir()
	if err := os.Chown(home, user, user); err != nil {
		t.Skip("only root can act as under sudo -E")
	}
	t.Setenv("HOME", home)
	path := filepath.Join(home, ".local", "state", "backup.bin")
	if err := errors.Join(MakeFolder(filepath.Dir(path)), Write(path, []byte("x"), Options{})); err != nil {
		t.Fatal(err)
	}
	for ; path != home; path = filepath.Dir(path) {
		if owner := ownerOf(path); owner.Uid != user || owner.Gid != user {
			t.Errorf("%s belongs to %d", path, owner.Uid)
		}
	}
}
