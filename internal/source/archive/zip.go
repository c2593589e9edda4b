package archive

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"fwkit/fwimage"
)

// A zip ends with a record that starts with this magic. The record's last field is the length of a comment.
const (
	zipEndMagic = "PK\x05\x06"
	zipEndSize  = 22
)

func walkZip(archive file, spent *budget, visit func(file) error) error {
	content := archive.seekable
	if content == nil {
		// A zip lists its files at its end, so it cannot be read as a stream.
		copied := &spool{}
		defer copied.close()
		if err := copyInnerZip(copied, archive); err != nil {
			return err
		}
		content = copied.content()
	}
	entries, err := zipEntries(content)
	if err != nil {
		return damaged(err)
	}
	return visitZipEntries(content, entries, spent, visit)
}

func copyInnerZip(to *spool, archive file) error {
	if archive.size <= maxInnerZip {
		size, err := io.Copy(to, io.LimitReader(archive.stream, maxInnerZip+1))
		if size <= maxInnerZip {
			return damaged(err)
		}
	}
	return fmt.Errorf("a zip inside an archive has a limit of %d GiB; unpack it with another program", maxInnerZip>>30)
}

// zipEntries reads a zip's list of files. Offsets may count from the start of content or of the zip.
func zipEntries(content *io.SectionReader) ([]*zip.File, error) {
	// The zip reader allocates every entry before we can count them, so it may read only so much.
	limited := &limitedReaderAt{content, maxZipDirectory}
	reader, err := zip.NewReader(limited, content.Size())
	if err != nil {
		return nil, err
	}
	limited.left = math.MaxInt64
	return reader.File, nil
}

type limitedReaderAt struct {
	content io.ReaderAt
	left    int64
}

func (l *limitedReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	l.left -= int64(len(p))
	if l.left < 0 {
		return 0, pastLimit("has a list of files past", maxZipDirectory>>20, "MiB")
	}
	return l.content.ReadAt(p, offset)
}

func visitZipEntries(content *io.SectionReader, entries []*zip.File, spent *budget, visit func(file) error) error {
	if len(entries) > maxFiles {
		return tooManyFiles()
	}
	for _, entry := range entries {
		if err := visitZipEntry(content, entry, spent, visit); err != nil {
			return err
		}
	}
	return nil
}

func visitZipEntry(content *io.SectionReader, entry *zip.File, spent *budget, visit func(file) error) error {
	size := int64(min(entry.UncompressedSize64, math.MaxInt64))
	reader, err := openZipEntry(entry)
	if err != nil {
		// The other files can still be read, so only a reader of this one gets the error.
		return visit(streamedFile(entry.Name, size, failingReader{err}))
	}
	defer reader.Close()
	inner := streamedFile(entry.Name, size, spent.meter(reader))
	if start, err := entry.DataOffset(); err == nil && entry.Method == zip.Store {
		inner.seekable = io.NewSectionReader(content, start, min(size, content.Size()))
	}
	return visit(inner)
}

func openZipEntry(entry *zip.File) (io.ReadCloser, error) {
	const encryptedFlag = 1
	if entry.Flags&encryptedFlag != 0 {
		return nil, unsupportedError("it is protected by a password")
	}
	reader, err := entry.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, unsupportedError("fwkit does not know the method that it is compressed with")
	}
	return reader, err
}

// unsupportedError reports a sound file that fwkit cannot open.
type unsupportedError string

func (e unsupportedError) Error() string { return string(e) + "; unpack it with another program" }

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// walkProgram visits the files of every zip in a self-extracting program, from the last zip to the first.
func walkProgram(program *io.SectionReader, spent *budget, visit func(file) error) error {
	// A program that unpacks zips has the magic in its code too, but only a few times.
	const maxCandidates = 100
	found := false
	searchEnd := program.Size()
	for range maxCandidates {
		recordAt := lastZipEnd(program, searchEnd)
		if recordAt < 0 {
			break
		}
		searchEnd = recordAt
		content := io.NewSectionReader(program, 0, endOfZip(program, recordAt))
		entries, err := zipEntries(content)
		if errors.As(err, new(refusal)) {
			return err
		}
		if len(entries) == 0 {
			continue
		}
		found = true
		if err := visitZipEntries(content, entries, spent, visit); err != nil {
			return err
		}
		if start, err := entries[0].DataOffset(); err == nil {
			searchEnd = min(searchEnd, start)
		}
	}
	if !found {
		return fmt.Errorf("%w: it is a program with no archive in it; if it should have one, download it again",
			fwimage.ErrForeign)
	}
	return nil
}

// lastZipEnd returns the offset of the last zip end magic before an offset, or -1.
func lastZipEnd(content *io.SectionReader, before int64) int64 {
	magic := []byte(zipEndMagic)
	buffer := make([]byte, streamBuffer)
	for before >= int64(len(magic)) {
		start := max(0, before-streamBuffer)
		n, _ := content.ReadAt(buffer[:before-start], start)
		// Contains is many times faster than LastIndex.
		if bytes.Contains(buffer[:n], magic) {
			return start + int64(bytes.LastIndex(buffer[:n], magic))
		}
		// The pieces overlap, as the magic may lie across two of them.
		before = start + int64(len(magic)) - 1
	}
	return -1
}

// endOfZip returns the offset behind an end record and its comment.
func endOfZip(content *io.SectionReader, recordAt int64) int64 {
	record := readAt(content, recordAt, zipEndSize)
	if len(record) < zipEndSize {
		return content.Size()
	}
	commentSize := binary.LittleEndian.Uint16(record[zipEndSize-2:])
	return min(content.Size(), recordAt+zipEndSize+int64(commentSize))
}

// endsAsZip reports content that ends with a zip without a comment, whatever stands in front of it.
func endsAsZip(content *io.SectionReader) bool {
	record := readAt(content, max(0, content.Size()-zipEndSize), zipEndSize)
	return startsWith(record, zipEndMagic)
}
