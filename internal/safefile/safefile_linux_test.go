package safefile

import (
	"errors"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"fwkit/internal/judge"
)

func leavesOnlyTheOldFile(t *testing.T, write func(path string) error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out.bin")
	if err := Write(path, []byte("old"), Options{}); err != nil {
		t.Fatal(err)
	}
	err := write(path)
	if files := judge.Must(os.ReadDir(filepath.Dir(path))); err == nil || len(files) != 1 || string(judge.Must(os.ReadFile(path))) != "old" {
		t.Errorf("error %v, files %v", err, files)
	}
}

func TestAFullDiskLeavesNothing(t *testing.T) {
	signal.Ignore(syscall.SIGXFSZ)
	leavesOnlyTheOldFile(t, func(path string) error {
		var usual syscall.Rlimit
		if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: usual.Max})); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) }()
		return Write(path, make([]byte, 2<<20), Options{Overwrite: true})
	})
}

// What a kill would leave is what the folder holds during the check.
func TestNothingIsThereUntilItIsChecked(t *testing.T) {
	leavesOnlyTheOldFile(t, func(path string) error {
		return Write(path, []byte("new"), Options{Overwrite: true, Check: func(written []byte) error {
			if string(written) != "new" || string(judge.Must(os.ReadFile(path))) != "old" {
				t.Errorf("the check sees %q", written)
			}
			return errors.New("refused")
		}})
	})
}
