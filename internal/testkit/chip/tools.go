package chip

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"fwkit/internal/testkit/judge"
)

// Release is a version of mstflint and mstconfig.
type Release string

const (
	// Debian12 is looked for in PATH.
	Debian12 Release = "4.21"
	// Debian13 is looked for in the folder $FWKIT_MSTFLINT_NEW, which .ci/get-mstflint fills. Its
	// mstconfig refuses these cards, and its mstflint opens a running one only as fwkit starts it.
	Debian13 Release = "4.31"
)

// Releases lists the releases that tests run on.
func Releases() []Release { return []Release{Debian12, Debian13} }

// errAbsent reports a machine that lacks Linux, gcc or a release.
var errAbsent = errors.New("the emulated chip cannot run here")

// Check returns nil if this machine can run a chip with the release.
func (r Release) Check() error {
	if _, err := library(); err != nil {
		return err
	}
	_, err := toolDirs[r]()
	return err
}

var toolDirs = map[Release]func() (string, error){
	Debian12: sync.OnceValues(func() (string, error) {
		return Debian12.find(filepath.SplitList(os.Getenv("PATH")), "PATH")
	}),
	Debian13: sync.OnceValues(func() (string, error) {
		var dirs []string
		if dir := os.Getenv("FWKIT_MSTFLINT_NEW"); dir != "" {
			dirs = append(dirs, filepath.Join(dir, "bin"))
		}
		return Debian13.find(dirs, "$FWKIT_MSTFLINT_NEW (see .ci/get-mstflint)")
	}),
}

// find returns the first of dirs that has the real mstflint of this release.
func (r Release) find(dirs []string, where string) (string, error) {
	for _, dir := range dirs {
		if belongsToAChip := (Chip{Dir: filepath.Dir(dir)}).has("variables/any"); belongsToAChip {
			continue
		}
		version, _ := exec.Command(filepath.Join(dir, "mstflint"), "-v").Output()
		if strings.Contains(string(version), " "+string(r)+".") {
			return filepath.Abs(dir)
		}
	}
	return "", fmt.Errorf("%w: mstflint %s is not in %s", errAbsent, r, where)
}

//go:embed tool.sh
var toolScript string

// UseMstconfig gives the chip the mstconfig of another release than its mstflint.
func (c Chip) UseMstconfig(t testing.TB, release Release) {
	t.Helper()
	demand(t, c.install("mstconfig", release))
}

func (c Chip) install(name string, release Release) error {
	if err := release.Check(); err != nil {
		return err
	}
	tool := filepath.Join(judge.Must(toolDirs[release]()), name)
	script := fmt.Sprintf("#!/bin/sh\ndir=%s\nlibrary=%s\nname=%s\ntool=%s\n%s",
		quoted(c.Dir), quoted(judge.Must(library())), name, quoted(tool), toolScript)
	if err := os.MkdirAll(c.Bin(), 0o777); err != nil {
		return err
	}
	// A child that another test starts now would inherit the open file, and the script could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(filepath.Join(c.Bin(), name), []byte(script), 0o777)
}

func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

//go:embed c
var sources embed.FS

// library returns the path of the built emulator. It is kept in the user's cache under a hash of its sources.
var library = sync.OnceValues(func() (string, error) {
	if runtime.GOOS != "linux" {
		return "", fmt.Errorf("%w: it needs Linux", errAbsent)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w: %w", errAbsent, err)
	}
	hash := sha256.New()
	for _, name := range judge.Must(fs.Glob(sources, "c/*")) {
		hash.Write(judge.Must(sources.ReadFile(name)))
	}
	path := filepath.Join(cache, "fwkit-chip", fmt.Sprintf("%s-%.8x.so", runtime.GOARCH, hash.Sum(nil)))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	return path, build(path)
})

func build(path string) error {
	if _, err := exec.LookPath("gcc"); err != nil {
		return fmt.Errorf("%w: gcc is not installed", errAbsent)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// The tests of several packages may build it at once, so each does so in a folder of its own.
	dir, err := os.MkdirTemp(filepath.Dir(path), "build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	// Some distributions fortify by default, which makes macros of functions that the emulator defines.
	flags := []string{"-O2", "-U_FORTIFY_SOURCE", "-shared", "-fPIC", "-o", "chip.so"}
	gcc := exec.Command("gcc", append(flags, judge.Must(fs.Glob(sources, "c/*.c"))...)...)
	gcc.Dir = dir
	if output, err := gcc.CombinedOutput(); err != nil {
		return fmt.Errorf("gcc cannot build the chip: %w\n%s", err, output)
	}
	return os.Rename(filepath.Join(dir, "chip.so"), path)
}
