// Command release builds all that a release ships into dist: go run ./internal/tools/release
// from the repository's top. The version is the git tag, or else names the commit.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"fwkit/internal/tools/manual"
)

const (
	nfpm = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0"
	dist = "dist"
	// stage holds one platform's files, where nfpm.yaml looks for them.
	stage = "dist/stage"
)

var platforms = []string{"linux/amd64", "linux/arm64", "freebsd/amd64", "darwin/amd64", "darwin/arm64", "windows/amd64"}

func main() {
	log.SetFlags(0)
	if err := release(); err != nil {
		log.Fatal(err)
	}
}

func release() error {
	if _, err := os.Stat("internal/tools/release"); err != nil {
		return fmt.Errorf("run this from the repository's top: %w", err)
	}
	if err := os.RemoveAll(dist); err != nil {
		return err
	}
	if err := stageDocuments(); err != nil {
		return err
	}
	for _, platform := range platforms {
		if err := buildFor(platform); err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
	}
	if err := os.RemoveAll(stage); err != nil {
		return err
	}
	if err := replaceTildes(); err != nil {
		return err
	}
	return writeChecksums()
}

// stageDocuments gathers the files that every platform gets.
func stageDocuments() error {
	if err := os.CopyFS(stage+"/docs", os.DirFS("docs")); err != nil {
		return err
	}
	if err := os.Remove(stage + "/docs/docs.go"); err != nil {
		return err
	}
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(stage, name), data, 0o644); err != nil {
			return err
		}
	}
	return manual.WriteFiles(stage)
}

func goCommand(env []string, args ...string) error {
	command := exec.Command("go", args...)
	command.Env = append(os.Environ(), env...)
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	return command.Run()
}

func buildFor(platform string) error {
	system, arch, _ := strings.Cut(platform, "/")
	binary := stage + "/fwkit"
	if system == "windows" {
		binary += ".exe"
	}
	defer os.Remove(binary)
	env := []string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}
	err := goCommand(env, "build", "-buildvcs=true", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/fwkit")
	if err != nil {
		return err
	}
	version, err := versionOf(binary)
	if err != nil {
		return err
	}
	if err := writeArchive(version, system, arch); err != nil {
		return err
	}
	if system == "linux" {
		return writePackages(version, arch)
	}
	return nil
}

func versionOf(binary string) (string, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", err
	}
	version, found := strings.CutPrefix(info.Main.Version, "v")
	if !found {
		return "", errors.New("the version comes from git, but this folder is not a git checkout")
	}
	return version, nil
}

func writeArchive(version, system, arch string) error {
	pack := tgz
	ending := ".tar.gz"
	if system == "windows" {
		pack = zipped
		ending = ".zip"
	}
	archive, err := pack()
	if err != nil {
		return err
	}
	name := fmt.Sprintf("fwkit_%s_%s_%s%s", version, system, arch, ending)
	return os.WriteFile(filepath.Join(dist, name), archive, 0o644)
}

func writePackages(version, arch string) error {
	env := []string{"VERSION=" + version, "ARCH=" + arch}
	for _, packager := range []string{"deb", "rpm"} {
		err := goCommand(env, "run", nfpm, "package", "-f", "internal/tools/release/nfpm.yaml", "-p", packager, "-t", dist)
		if err != nil {
			return err
		}
	}
	return nil
}

func tgz() ([]byte, error) {
	var out bytes.Buffer
	stream := gzip.NewWriter(&out)
	archive := tar.NewWriter(stream)
	err := errors.Join(archive.AddFS(os.DirFS(stage)), archive.Close(), stream.Close())
	return out.Bytes(), err
}

func zipped() ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	err := errors.Join(archive.AddFS(os.DirFS(stage)), archive.Close())
	return out.Bytes(), err
}

// replaceTildes renames packages such as fwkit_1.0.0~rc1_amd64.deb. GitHub would change such a name on upload,
// and it would no longer match SHA256SUMS.
func replaceTildes() error {
	paths, err := filepath.Glob(dist + "/*~*")
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := os.Rename(path, strings.ReplaceAll(path, "~", "-")); err != nil {
			return err
		}
	}
	return nil
}

func writeChecksums() error {
	files, err := os.ReadDir(dist)
	if err != nil {
		return err
	}
	var sums []byte
	for _, file := range files {
		data, err := os.ReadFile(filepath.Join(dist, file.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(data), file.Name())
	}
	return os.WriteFile(dist+"/SHA256SUMS", sums, 0o644)
}
