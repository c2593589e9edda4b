package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

// This file reads archives of named files.

const (
	maxExpanded = 128 << 20
)

var (
	errTooMany = fmt.Errorf("the archive has more than the limit of %d files", maxMembers)
	errBomb    = fmt.Errorf("the archive expands past the limit of %d MiB; unpack the image yourself", maxExpanded>>20)
)

// walker calls visit for each regular file. Its content is open until visit returns.
type walker func(visit func(name string, size int64, content io.Reader) error) error

func openZip(data []byte) (*Archive, error) {
	// The zip reader would allocate every entry before we could count them.
	if bytes.Count(data, []byte("PK\x01\x02")) > maxMembers {
		return nil, errTooMany
	}
	reader, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged(err)
	}
	var expanded uint64
	for _, file := range reader.File {
		if expanded += min(file.UncompressedSize64, maxExpanded+1); expanded > maxExpanded {
			return nil, errBomb
		}
	}
	return openFiles(func(visit func(string, int64, io.Reader) error) error {
		for _, file := range reader.File {
			content, err := file.Open()
			if err != nil {
				return damaged(err)
			}
			if err := errors.Join(visit(file.Name, int64(file.UncompressedSize64), content), content.Close()); err != nil {
				return err
			}
		}
		return nil
	})
}

func openTgz(data []byte) (*Archive, error) {
	return openFiles(func(visit func(string, int64, io.Reader) error) error {
		stream, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return damaged(err)
		}
		limited := &io.LimitedReader{R: stream, N: maxExpanded}
		for reader, n := tar.NewReader(limited), 0; ; n++ {
			header, err := reader.Next()
			if errors.Is(err, io.EOF) {
				_, err = io.Copy(io.Discard, limited) // gzip's checksum stands at the end
			}
			switch {
			case limited.N == 0, header != nil && header.Size > limited.N:
				return errBomb
			case n == 0 && errors.Is(err, tar.ErrHeader):
				return fmt.Errorf("%w: it is a gzip file, and no .tgz; unpack it with gunzip", fwimage.ErrForeign)
			case err != nil:
				return damaged(err)
			case header == nil:
				return nil
			case n == maxMembers:
				return errTooMany
			}
			if err := visit(header.Name, header.Size, reader); err != nil {
				return err
			}
		}
	})
}

func damaged(cause error) error {
	return fmt.Errorf("the archive is damaged or truncated (%w); download it again", cause)
}

func openFiles(walk walker) (*Archive, error) {
	a := &Archive{Members: []Member{}}
	var first []byte // most archives have one image, which then needs no second pass
	err := eachFile(walk, func(int) bool { return true }, func(index int, name string, content []byte) error {
		image, _, err := fwimage.ParseFile(content)
		if errors.Is(err, fwimage.ErrForeign) {
			if strings.EqualFold(path.Ext(name), ".bin") {
				a.instead = fmt.Sprintf(" (%s is %s)", name, strings.TrimPrefix(err.Error(), fwimage.ErrForeign.Error()+": it is "))
			}
			return nil
		}
		if a.Members = append(a.Members, memberOf(index, name, len(content), image)); first == nil {
			first = content
		}
		return nil
	})
	a.Extract = func(wanted []Member, visit Visitor) error {
		if len(wanted) == 1 && wanted[0] == a.Members[0] {
			return visit(wanted[0], first)
		}
		find := func(index int) int { return slices.IndexFunc(wanted, func(m Member) bool { return m.index == index }) }
		return eachFile(walk, func(index int) bool { return find(index) >= 0 }, func(index int, _ string, content []byte) error {
			return visit(wanted[find(index)], content)
		})
	}
	return a, err
}

func eachFile(walk walker, wanted func(index int) bool, visit func(index int, name string, content []byte) error) error {
	index := -1
	return walk(func(name string, size int64, content io.Reader) error {
		if !filepath.IsLocal(strings.ReplaceAll(name, `\`, "/")) {
			return fmt.Errorf("the archive has the path %.80q, which climbs out of its folder; do not trust it", name)
		}
		if index++; size == 0 || !wanted(index) {
			return nil
		}
		if size > maxImageSize {
			return fmt.Errorf("its file %.80s is past the limit of %d MiB; unpack the image yourself", name, maxImageSize>>20)
		}
		// One byte more makes the reader reach its end, where it checks the CRC.
		data := make([]byte, size+1)
		n, err := io.ReadFull(content, data)
		if int64(n) != size || !errors.Is(err, io.ErrUnexpectedEOF) {
			return damaged(fmt.Errorf("%.80s: %w", name, cmp.Or(err, zip.ErrFormat)))
		}
		return visit(index, name, data[:n:n])
	})
}

// memberOf takes nil for an image that is too damaged to parse.
func memberOf(index int, name string, size int, image *fwimage.Image) Member {
	member := Member{Name: name, Size: size, index: index, Description: "a damaged image"}
	if image != nil {
		text, _ := image.INI()
		config, _ := inicfg.Parse(text)
		member.PSID, member.Firmware = image.Info().PSID, image.Info().Version.String()
		member.Part, member.Description = fmt.Sprintf("%.80s", config.Value("Name")), fmt.Sprintf("%.400s", config.Value("Description"))
	}
	return member
}
