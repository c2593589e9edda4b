package archive

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"errors"
	"io"
)

const (
	unknownSize = -1
	// streamBuffer is the size of one read from a file.
	streamBuffer = 64 << 10
)

// file is a bundle, or one of the files in it. Its stream can be read once.
type file struct {
	name   string
	size   int64
	stream *bufio.Reader
	// seekable has the same bytes as stream. It is nil for a file that is compressed.
	seekable *io.SectionReader
}

func streamedFile(name string, size int64, content io.Reader) file {
	return file{name: name, size: size, stream: bufio.NewReader(content)}
}

func seekableFile(content *io.SectionReader) file {
	fromStart := io.NewSectionReader(content, 0, content.Size())
	return file{size: content.Size(), stream: bufio.NewReaderSize(fromStart, streamBuffer), seekable: content}
}

// head returns the file's first bytes, and leaves them in the stream.
func (f file) head() ([]byte, error) {
	head, err := f.stream.Peek(headSize)
	if errors.Is(err, io.EOF) {
		return head, nil
	}
	return head, damaged(err)
}

// walk calls visit for each file of an archive, in order. An MFA has no files and is not walked.
func walk(archive file, kind format, spent *budget, visit func(file) error) error {
	switch kind {
	case zipFormat:
		return walkZip(archive, spent, visit)
	case programFormat:
		return walkProgram(archive.seekable, spent, visit)
	case dellFormat:
		return walkGzip(seekableFile(dellPayload(archive.seekable)), spent, visit)
	case gzipFormat:
		return walkGzip(archive, spent, visit)
	default:
		return walkTar(archive.stream, spent, visit)
	}
}

func walkTar(stream io.Reader, spent *budget, visit func(file) error) error {
	reader := tar.NewReader(stream)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		if header.Size > maxExpanded-spent.bytes {
			return tooMuchData()
		}
		if err := visit(streamedFile(header.Name, header.Size, spent.meter(reader))); err != nil {
			return err
		}
	}
}

// walkGzip visits the files of a .tgz, or the one nameless file of a plain .gz.
func walkGzip(archive file, spent *budget, visit func(file) error) error {
	compressed := bufio.NewReaderSize(archive.stream, streamBuffer)
	first, err := gzip.NewReader(compressed)
	if err != nil {
		return damaged(err)
	}
	expanded := streamedFile("", unknownSize, spent.meter(gzipStreams{first, compressed}))
	head, err := expanded.head()
	if err != nil {
		return err
	}
	if !isTar(head) {
		return visit(expanded)
	}
	if err := walkTar(expanded.stream, spent, visit); err != nil {
		return err
	}
	// gzip checks its CRC only at its end.
	_, err = io.Copy(io.Discard, expanded.stream)
	return damaged(err)
}

// gzipStreams reads gzip streams that follow each other. Unlike gzip.Reader alone, it accepts other bytes
// after the last one, such as the signature of a Dell .BIN.
type gzipStreams struct {
	current    *gzip.Reader
	compressed *bufio.Reader
}

func (g gzipStreams) Read(p []byte) (int, error) {
	g.current.Multistream(false)
	n, err := g.current.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	const deflateHeader = gzipMagic + "\x08"
	next, _ := g.compressed.Peek(len(deflateHeader))
	if string(next) != deflateHeader {
		return n, io.EOF
	}
	return n, g.current.Reset(g.compressed)
}
