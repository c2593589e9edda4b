// Package judge gives tests the things that we did not write: the real mstflint, other
// installed programs, and vendor files that are kept outside the repository. They judge
// our code independently of it:
//
//	output, code := judge.Mstflint(t, patched, "verify")
//
// If the thing that a test asks for is absent, the test is skipped. In CI, it fails.
package judge

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
)

// Program returns the path of an installed program.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Absent(t, name+" is not installed")
	}
	return path
}

// Mstflint runs the real mstflint on a private copy of image and returns its
// output and exit code.
func Mstflint(t testing.TB, image []byte, args ...string) (output string, code int) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "image.bin")
	if err := os.WriteFile(path, image, 0o600); err != nil {
		t.Fatal(err)
	}
	allArgs := append([]string{"-i", path}, args...)
	command := exec.Command(Program(t, "mstflint"), allArgs...)
	out, err := command.CombinedOutput()
	var exitError *exec.ExitError
	if err != nil && !errors.As(err, &exitError) {
		t.Fatal(err)
	}
	return string(out), command.ProcessState.ExitCode()
}

// Data returns the path of the vendor file that matches pattern, in
// $FWKIT_DATA or else in ../shared/data beside the repository.
func Data(t testing.TB, pattern string) string {
	t.Helper()
	dir := dataDir()
	matches, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil || len(matches) == 0 {
		Absent(t, "the vendor file "+pattern+" is not in "+dir)
	}
	return matches[0]
}

func dataDir() string {
	if dir := os.Getenv("FWKIT_DATA"); dir != "" {
		return dir
	}
	return filepath.Join(Root(), "..", "shared", "data")
}

// Read returns the content of the file that Data finds.
func Read(t testing.TB, pattern string) []byte {
	t.Helper()
	data, err := os.ReadFile(Data(t, pattern))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// RealImage returns the vendor's MCX312B image, firmware 2.42.5000.
func RealImage(t testing.TB) []byte {
	t.Helper()
	return Read(t, "images/*MCX312B*.bin")
}

// Root returns the repository's top folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..")
}

// Absent skips a test that lacks something, or fails it in CI.
func Absent(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason + ", and CI needs it")
	}
	t.Skip(reason)
}

// Seeds returns the number of seeded cases for a slow judge: $FWKIT_SEEDS, or else the usual few.
func Seeds(usual int) int {
	given, _ := strconv.Atoi(os.Getenv("FWKIT_SEEDS"))
	return cmp.Or(given, usual)
}
