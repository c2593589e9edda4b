package review

import (
	"errors"
	"path"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/compare"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
	"fwkit/internal/source/archive"
)

// side is a file, or one image of an archive, before or after. It is zero where
// there is none.
type side struct {
	path, member string
	source       *source.Source
	err          error
	// ours says that it is firmware or a card's INI, though perhaps a broken one.
	ours bool
	// digest is that of the whole file.
	digest string
}

var errOtherINI = errors.New("it is another program's INI")

func hasEnding(name string, endings ...string) bool {
	return slices.Contains(endings, strings.ToLower(path.Ext(name)))
}

func hasFirmwareName(name string) bool {
	return hasEnding(name, ".bin", ".ini", ".mfa", ".zip", ".tgz") || strings.HasSuffix(strings.ToLower(name), ".tar.gz")
}

// load decides by content. The name counts only where the content cannot tell.
func load(loader source.Loader, repo *gitrepo.Repo, blob gitrepo.Blob) (sides []side) {
	if blob.Path == "" {
		return nil
	}
	data, err := repo.Read(blob, source.MaxSize)
	if err != nil {
		_, headErr := fwimage.Parse(data)
		foreign := errors.Is(err, gitrepo.ErrTooLarge) && errors.Is(headErr, fwimage.ErrForeign) && !archive.Is(data)
		return []side{{path: blob.Path, err: err, ours: hasFirmwareName(blob.Path) && !foreign && !errors.Is(err, gitrepo.ErrNoFile)}}
	}
	digest := compare.Digest(data)
	loader.DecodeAll(blob.Path, data, func(name string, loaded *source.Source, err error) {
		s := side{path: blob.Path, member: strings.TrimPrefix(strings.TrimPrefix(name, blob.Path), ":"), source: loaded, err: err, digest: digest}
		s.classify(data)
		sides = append(sides, s)
	})
	return sides
}

func (s *side) classify(data []byte) {
	// A file of another name may quote a few keys, as a README does.
	const wholeINI = 20
	switch {
	case s.err == nil && s.source.Image != nil, errors.As(s.err, new(*fwimage.FormatError)):
		s.ours = true
	case archive.Is(data):
		s.ours = hasFirmwareName(s.path) && !errors.Is(s.err, fwimage.ErrForeign)
	case hasFirmwareName(s.path):
		s.ours = (source.IsText(data) || hasEnding(s.path, ".ini")) && source.CountKnownKeys(data) > 0
	default:
		s.ours = s.err == nil && source.CountKnownKeys(data) >= wholeINI
	}
	switch {
	case !s.ours && (s.err == nil || hasEnding(s.path, ".ini")):
		s.err = errOtherINI
	case s.err == nil:
		s.err = s.source.NeedReadableConfig()
	}
}

// cause words the error without the file's name.
func (s side) cause() string { return strings.TrimPrefix(s.err.Error(), s.path+": ") }
