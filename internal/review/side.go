package review

import (
	"errors"
	"iter"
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
	data, err := repo.Read(blob, source.MaxSize)
	if err != nil {
		s.err = err
		s.ours = hasFirmwareName(blob.Path) && !errors.Is(err, gitrepo.ErrNoFile) && !errors.Is(err, gitrepo.ErrTooLarge)
		return s
	}
	s.source, s.err = loader.Decode(blob.Path, data)
	switch {
	case !source.IsText(data):
		s.ours = s.err == nil || errors.As(s.err, new(*fwimage.FormatError)) || errors.Is(s.err, source.ErrSeveral) ||
			(hasFirmwareName(blob.Path) && !errors.Is(s.err, fwimage.ErrForeign))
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

// pairs yields each file's two sides. git misses a rename where most bytes
// change, as between releases, so a deleted and an added file of one board pair up.
func pairs(changes []gitrepo.Change, load func(gitrepo.Blob) side) iter.Seq2[side, side] {
	return func(yield func(before, after side) bool) {
		var deleted []side
		for _, change := range changes {
			if change.New.Path == "" {
				deleted = append(deleted, load(change.Old))
			}
		}
		for _, change := range changes {
			if change.New.Path == "" {
				continue
			}
			before, after := load(change.Old), load(change.New)
			if i := slices.IndexFunc(deleted, after.isBoardOf); before.path == "" && i >= 0 {
				before = deleted[i]
				deleted = slices.Delete(deleted, i, i+1)
			}
			if !yield(before, after) {
				return
			}
		}
		for _, before := range deleted {
			if !yield(before, side{}) {
				return
			}
		}
	}
}

func (s side) isBoardOf(other side) bool {
	return s.err == nil && other.err == nil && s.source.Kind == other.source.Kind && s.source.PSID() != "" && s.source.PSID() == other.source.PSID()
}

// cause words the error without the file's name.
func (s side) cause() string { return strings.TrimPrefix(s.err.Error(), s.path+": ") }
