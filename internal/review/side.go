package review

import (
	"errors"
	"path"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/gitrepo"
	"fwkit/internal/source"
)

// side is a file before or after. It is zero where the file is absent.
type side struct {
	path   string
	source *source.Source
	err    error
	// ours says that it is firmware or a card's INI, though perhaps a broken one.
	ours bool
}

var errOtherINI = errors.New("it is another program's INI")

func hasFirmwareName(name string) bool {
	return slices.Contains([]string{".bin", ".ini", ".mfa"}, strings.ToLower(path.Ext(name))) || strings.HasSuffix(strings.ToLower(name), ".bin.zip")
}

// load decides by content. The name counts only where the content cannot tell.
func load(loader source.Loader, repo *gitrepo.Repo, blob gitrepo.Blob) side {
	s := side{path: blob.Path}
	if blob.Path == "" {
		return s
	}
	data, err := repo.Read(blob, fwimage.MaxSize)
	if err != nil {
		s.err = err
		s.ours = hasFirmwareName(blob.Path) && !errors.Is(err, gitrepo.ErrNoFile) && !errors.Is(err, gitrepo.ErrTooLarge)
		return s
	}
	s.source, s.err = loader.Decode(blob.Path, data)
	switch {
	case !source.IsText(data):
		s.ours = s.err == nil || errors.As(s.err, new(*fwimage.FormatError)) || (hasFirmwareName(blob.Path) && !errors.Is(s.err, fwimage.ErrForeign))
	case source.HasFirmwareSection(data):
		s.ours = s.err == nil || hasFirmwareName(blob.Path)
	case strings.EqualFold(path.Ext(blob.Path), ".ini"):
		s.err = errOtherINI
	}
	if s.err == nil {
		s.err = s.source.NeedReadableConfig()
	}
	if s.err == nil && !s.ours {
		s.err = errOtherINI
	}
	return s
}

// cause words the error without the file's name.
func (s side) cause() string { return strings.TrimPrefix(s.err.Error(), s.path+": ") }
