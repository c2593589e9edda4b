package archive

import (
	"fmt"
	"io"

	"fwkit/fwimage"
)

// Each limit is several times what real bundles need.
const (
	maxImages    = 4096
	maxImageSize = fwimage.MaxSize
	maxFiles     = 50_000
	// maxExpanded bounds the time for one pass. In a .tgz, even the files that nobody wants are decompressed.
	maxExpanded = 8 << 30
	// maxZipDirectory bounds the memory for a zip's list of files.
	maxZipDirectory = 6 << 20
	// maxInnerZip bounds the temporary copy of a zip that is compressed inside another archive.
	maxInnerZip = 1 << 30

	maxMFAIndex = 8 << 20
	// maxMFAOffset bounds the time to reach an image, as an MFA must be decompressed from its start.
	maxMFAOffset = 64 << 30
)

// refusal is an error that ends the reading of the whole bundle, even if it comes from an inner archive.
type refusal string

func (r refusal) Error() string { return string(r) }

func pastLimit(what string, limit int, unit string) error {
	const text = "the archive %s the limit of %d %s; unpack the image with another program"
	return refusal(fmt.Sprintf(text, what, limit, unit))
}

func tooManyFiles() error  { return pastLimit("has more than", maxFiles, "files") }
func tooManyImages() error { return pastLimit("has more than", maxImages, "images") }
func tooMuchData() error   { return pastLimit("expands past", maxExpanded>>30, "GiB") }

// damageError reports an archive that cannot be read to its end.
type damageError struct{ cause error }

func (e damageError) Unwrap() error { return e.cause }

func (e damageError) Error() string {
	return fmt.Sprintf("the archive is damaged or truncated (%v); download it again", e.cause)
}

// damaged explains an error from reading, unless it is explained already.
func damaged(cause error) error {
	switch cause.(type) { //nolint:errorlint // A wrapped error needs the explanation too.
	case nil, refusal, damageError, unsupportedError, tempFileError:
		return cause
	}
	return damageError{cause}
}

// budget counts what one pass over a bundle has read, in its inner archives too.
type budget struct {
	files int
	bytes int64
}

func (b *budget) addFile() error {
	b.files++
	if b.files > maxFiles {
		return tooManyFiles()
	}
	return nil
}

// meter returns a reader that fails once the pass has read too much.
func (b *budget) meter(reader io.Reader) io.Reader { return meteredReader{reader, b} }

type meteredReader struct {
	reader io.Reader
	budget *budget
}

func (m meteredReader) Read(p []byte) (int, error) {
	if m.budget.bytes > maxExpanded {
		return 0, tooMuchData()
	}
	n, err := m.reader.Read(p)
	m.budget.bytes += int64(n)
	return n, err
}
