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
	err := errors.Join(os.RemoveAll(dist), os.CopyFS(stage+"/docs", os.DirFS("docs")), manual.WriteFiles(stage),
		copyFile("LICENSE", stage), copyFile("README.md", stage))
	for i := 0; err == nil && i < len(platforms); i++ {
		err = buildFor(platforms[i])
	}
	if err = errors.Join(err, os.RemoveAll(stage)); err != nil {
		return err
	}
	return writeChecksums()
}

func copyFile(name, dir string) error {
	data, err := os.ReadFile(name)
	return errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o644))
}

func goCommand(env []string, args ...string) error {
	command := exec.Command("go", args...)
	command.Env, command.Stdout, command.Stderr = append(os.Environ(), env...), os.Stdout, os.Stderr
	return command.Run()
}

func buildFor(platform string) error {
	system, arch, _ := strings.Cut(platform, "/")
	binary, pack, ending := stage+"/fwkit", tgz, ".tar.gz"
	if system == "windows" {
		binary, pack, ending = binary+".exe", zipped, ".zip"
	}
	defer os.Remove(binary)
	err := goCommand([]string{"CGO_ENABLED=0", "GOOS=" + system, "GOARCH=" + arch}, "build", "-buildvcs=true", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/fwkit")
	if err != nil {
		return err
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return err
	}
	version, found := strings.CutPrefix(info.Main.Version, "v")
	if !found {
		return errors.New("the version comes from git, and this is no checkout")
	}
	archive, err := pack()
	if err = errors.Join(err, os.WriteFile(fmt.Sprintf("%s/fwkit_%s_%s_%s%s", dist, version, system, arch, ending), archive, 0o644)); err != nil || system != "linux" {
		return err
	}
	for _, packager := range []string{"deb", "rpm"} {
		if err := goCommand([]string{"VERSION=" + version, "ARCH=" + arch}, "run", nfpm, "package", "-f", "internal/tools/release/nfpm.yaml", "-p", packager, "-t", dist); err != nil {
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
