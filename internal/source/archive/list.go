package archive

import (
	"errors"
	"fmt"
	"io"
	"math/bits"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
)

// maxDepth allows one archive inside another. An MFA does not count, as it can hold nothing but images.
const maxDepth = 2

// usualImageSize is several times that of a real image. One that is larger is not kept while the rest is listed.
const usualImageSize = 4 << 20

// Open lists the images of content, for which Detect must be true. Extract reads content again.
func Open(content *io.SectionReader) (*Archive, error) {
	archive := &Archive{Members: []Member{}, content: content, format: formatOf(content)}
	l := lister{Archive: archive}
	if err := l.addArchive(seekableFile(content), archive.format, place{}); err != nil {
		return nil, err
	}
	return archive, nil
}

// lister fills an Archive in one pass over the bundle.
type lister struct {
	*Archive
	spent budget
}

// place says where a file is in the bundle. The bundle itself has the zero place.
type place struct {
	position []int
	// inside is the path of the inner archive that holds the file.
	inside string
}

func (l *lister) addArchive(archive file, kind format, at place) error {
	inside := joinNames(at.inside, archive.name)
	if kind == mfaFormat {
		return l.addMFA(archive, place{at.position, inside})
	}
	number := -1
	return walk(archive, kind, &l.spent, func(inner file) error {
		number++
		return l.addFile(inner, place{slices.Concat(at.position, []int{number}), inside})
	})
}

func (l *lister) addMFA(archive file, at place) error {
	boards, err := listMFA(archive)
	if err != nil {
		return err
	}
	for _, board := range boards {
		if err := l.addMember(board, at); err != nil {
			return err
		}
	}
	return nil
}

func (l *lister) addMember(member Member, at place) error {
	if len(l.Members) == maxImages {
		return tooManyImages()
	}
	member.position = at.position
	member.Inside = at.inside
	l.Members = append(l.Members, member)
	return nil
}

// addFile decides from a file's first bytes whether to read the rest.
func (l *lister) addFile(f file, at place) error {
	if err := l.spent.addFile(); err != nil {
		return err
	}
	if f.name != "" && !filepath.IsLocal(strings.ReplaceAll(f.name, `\`, "/")) {
		const text = "the archive has the path %.80q, which leads out of its folder; do not trust it"
		return refusal(fmt.Sprintf(text, f.name))
	}
	head, err := f.head()
	if err != nil {
		return l.skip(f, at, err)
	}
	if kind := formatOfHead(head); kind != notAnArchive {
		return l.addInnerArchive(f, kind, at)
	}
	_, headErr := fwimage.Parse(head)
	if errors.Is(headErr, fwimage.ErrForeign) && !mayBeDump(head, f.size) {
		l.noteForeign(f.name, headErr)
		return nil
	}
	return l.addImage(f, at)
}

// mayBeDump reports a file whose image may start further on, in the second slot of a flash.
func mayBeDump(head []byte, size int64) bool {
	const smallestFlash = 1 << 20
	if size > maxImageSize || startsWith(head, "MTFW") {
		return false
	}
	isFlashSized := size >= smallestFlash && bits.OnesCount64(uint64(size)) == 1
	return isFlashSized || startsWith(head, "\xff\xff\xff\xff")
}

func (l *lister) addInnerArchive(f file, kind format, at place) error {
	if kind != mfaFormat && len(at.position) >= maxDepth {
		if isCompressedDocument(f.name) {
			return nil
		}
		return l.skip(f, at, unsupportedError("it is an archive two levels deep"))
	}
	known := len(l.Members)
	err := l.addArchive(f, kind, at)
	if err == nil {
		return nil
	}
	// An archive that is damaged further on may have given wrong bytes before.
	l.Members = l.Members[:known]
	if known == 0 {
		l.firstImage = nil
	}
	return l.skip(f, at, err)
}

// isCompressedDocument reports names such as README.gz, which driver packages are full of.
func isCompressedDocument(name string) bool {
	stem, isGzip := strings.CutSuffix(strings.ToLower(name), ".gz")
	return isGzip && !slices.Contains([]string{".bin", ".tar", ".mfa", ".zip"}, path.Ext(stem))
}

// skip records a file that cannot be read, so that it does not spoil the others.
func (l *lister) skip(f file, at place, cause error) error {
	name := joinNames(at.inside, f.name)
	if name == "" || errors.As(cause, new(refusal)) {
		return cause
	}
	l.Skipped = append(l.Skipped, Skipped{name, cause})
	return nil
}

func (l *lister) addImage(f file, at place) error {
	content, err := readImage(f)
	if errors.Is(err, errImageTooLarge) {
		size := max(f.size, maxImageSize+1)
		return l.addMember(Member{Name: f.name, Size: size, Description: "too large for an image"}, at)
	}
	if err != nil {
		return err
	}
	image, _, err := fwimage.ParseFile(content)
	if errors.Is(err, fwimage.ErrForeign) {
		l.noteForeign(f.name, err)
		return nil
	}
	if len(l.Members) == 0 && len(content) <= usualImageSize {
		l.firstImage = content
	}
	member := describe(image)
	member.Name = f.name
	member.Size = int64(len(content))
	return l.addMember(member, at)
}

// noteForeign remembers a file that the user may have taken for an image.
func (l *lister) noteForeign(name string, cause error) {
	switch strings.ToLower(path.Ext(name)) {
	case ".mlx":
		l.hint = fmt.Sprintf("its file %.80s is a source for mlxburn; get the .bin file for your board", name)
	case ".bin":
		what := strings.TrimPrefix(cause.Error(), fwimage.ErrForeign.Error()+": ")
		if l.hint == "" {
			l.hint = fmt.Sprintf("check that it is the right download (%.80s: %s)", name, what)
		}
	}
}

// describe takes nil for an image that is too damaged to parse.
func describe(image *fwimage.Image) Member {
	if image == nil {
		return Member{Description: "a damaged image"}
	}
	// An image without a readable text is listed all the same.
	text, _ := image.INI()
	config, _ := inicfg.Parse(text)
	return Member{
		PSID:        image.Info().PSID,
		Firmware:    image.Info().Version.String(),
		Part:        fmt.Sprintf("%.80s", config.Value("Name")),
		Description: fmt.Sprintf("%.400s", config.Value("Description")),
	}
}
