package archive

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
)

// The limits that a caller of Extract chooses from, for the wanted images together.
const (
	// KeepLimit is for a caller that keeps all the images in memory.
	KeepLimit = 128 << 20
	// StreamLimit is for a caller that is done with each image before it gets the next.
	StreamLimit = 2 << 30
)

// Visitor takes one member's content, and may keep it.
type Visitor func(Member, []byte) error

var (
	errImageTooLarge = errors.New("the image is larger than the limit")
	errAllExtracted  = errors.New("all wanted images were extracted")
)

// Extract gives visit the content of each wanted member, in one pass over the bundle. The members must
// be in the order of Members. The limits on sizes apply to them alone.
func (a *Archive) Extract(wanted []Member, limit int64, visit Visitor) error {
	if err := checkSizes(wanted, limit); err != nil {
		return err
	}
	if len(wanted) == 0 {
		return nil
	}
	if len(wanted) == 1 && a.firstImage != nil && slices.Equal(wanted[0].position, a.Members[0].position) {
		return visit(wanted[0], a.firstImage)
	}
	e := extractor{visit: visit}
	return e.fromArchive(seekableFile(a.content), a.format, 0, wanted)
}

func checkSizes(wanted []Member, limit int64) error {
	var total int64
	for _, member := range wanted {
		if member.Size > maxImageSize {
			return fmt.Errorf("%.200s is larger than the limit of %d MiB for an image; check that it is the right download",
				cmp.Or(member.Label(), "its content"), maxImageSize>>20)
		}
		total += member.Size
	}
	if total > limit {
		return fmt.Errorf("its %d images are together larger than the limit of %d MiB; unpack only the one you need",
			len(wanted), limit>>20)
	}
	return nil
}

type extractor struct {
	visit Visitor
	spent budget
}

// fromArchive extracts members that are all inside one archive. The outer archive has the depth 0.
func (e *extractor) fromArchive(archive file, kind format, depth int, wanted []Member) error {
	if kind == mfaFormat {
		return extractMFA(archive, wanted, e.visit)
	}
	number := -1
	err := walk(archive, kind, &e.spent, func(inner file) error {
		number++
		count := 0
		for count < len(wanted) && wanted[count].position[depth] == number {
			count++
		}
		if count == 0 {
			return nil
		}
		if err := e.fromFile(inner, depth+1, wanted[:count]); err != nil {
			return err
		}
		wanted = wanted[count:]
		if len(wanted) == 0 {
			return errAllExtracted
		}
		return nil
	})
	switch {
	case errors.Is(err, errAllExtracted):
		return nil
	case err == nil:
		return errChanged
	}
	return err
}

var errChanged = errors.New("the file changed while it was read; try again when it is complete")

func (e *extractor) fromFile(f file, depth int, wanted []Member) error {
	if wanted[0].inMFA && len(wanted[0].position) == depth {
		return extractMFA(f, wanted, e.visit)
	}
	if len(wanted[0].position) == depth {
		content, err := readImage(f)
		if err != nil {
			return err
		}
		return e.visit(wanted[0], content)
	}
	head, err := f.head()
	if err != nil {
		return err
	}
	return e.fromArchive(f, formatOfHead(head), depth, wanted)
}

// readImage reads a file to its end, where its archive checks the CRC.
func readImage(f file) ([]byte, error) {
	if f.size > maxImageSize {
		return nil, errImageTooLarge
	}
	if f.size == unknownSize {
		content, err := io.ReadAll(io.LimitReader(f.stream, maxImageSize+1))
		if len(content) > maxImageSize {
			return nil, errImageTooLarge
		}
		return content, damaged(err)
	}
	content := make([]byte, f.size)
	if _, err := io.ReadFull(f.stream, content); err != nil {
		return nil, damaged(err)
	}
	_, err := io.Copy(io.Discard, f.stream)
	return content, damaged(err)
}
