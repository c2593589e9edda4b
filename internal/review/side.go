package review

import (
	"errors"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
	"fwkit/internal/source/archive"
)

// side is a file, or one image of an archive, before or after the change. It is zero where there is none.
type side struct {
	entry
	member string
	// kind is also set for a broken file, if it is clear what the file was meant to be.
	kind Kind
	// err says why the file cannot be compared.
	err error
	// source is set for an image and an INI, and text for a map.
	source *firmware.Firmware
	text   []byte
	// digest is that of the whole file.
	digest string
}

var (
	errOtherINI   = errors.New("it is another program's INI")
	errSubmodule  = errors.New("it is a submodule")
	errCompressed = errors.New("it is compressed in a format that fwkit does not read; use .zip, .tgz or .gz")
)

// isOurs reports firmware, or a file that decides it, though perhaps a broken one.
func (s side) isOurs() bool { return s.kind != foreign && s.kind != Unknown && s.kind != Submodule }

// cause words the error without the file's name.
func (s side) cause() string { return strings.TrimPrefix(s.err.Error(), s.path+": ") }

// load returns a file as one side, or as one for each image of an archive.
// It decides by content. The name counts only where the content cannot tell.
func (r *reviewer) load(e entry) []side {
	switch {
	case !e.exists():
		return nil
	case e.brokenLink != nil:
		return []side{{entry: e, kind: Unknown, err: e.brokenLink}}
	case e.blob.Mode == gitrepo.Submodule:
		return []side{{entry: e, kind: Submodule, err: errSubmodule}}
	}
	data, err := e.tree.Read(e.blob, source.MaxSize)
	if err != nil {
		return []side{{entry: e, kind: kindOfUnread(e, err), err: err}}
	}
	switch kind := kindOfText(e, data); {
	case kind == Map:
		return []side{{entry: e, kind: Map, text: data}}
	case kind != foreign:
		return []side{{entry: e, kind: kind}}
	case r.catalog.isPatch[e.path] && source.IsText(data):
		return []side{{entry: e, kind: Patch}}
	}
	sides := r.decode(e, data)
	if len(sides) == 1 && sides[0].kind == foreign {
		// The last word is with the readers themselves, which take more than what looks like a map or a patch.
		switch {
		case readsAsMap(data):
			return []side{{entry: e, kind: Map, text: data}}
		case readsAsPatch(e, data):
			return []side{{entry: e, kind: Patch}}
		}
	}
	return sides
}

// kindOfUnread never takes a file for foreign without having seen its start.
func kindOfUnread(e entry, readErr error) Kind {
	if errors.Is(readErr, gitrepo.ErrTooLarge) {
		start := e.tree.Start(e.blob)
		_, err := fwimage.Parse(start)
		isImage := !errors.Is(err, fwimage.ErrForeign)
		switch {
		case len(start) > 0 && isImage:
			return Image
		case len(start) > 0 && !archive.Is(start) && !hasCompressedName(e.path):
			return foreign
		}
	}
	switch {
	case hasEnding(e.path, ".ini"):
		return INI
	case hasImageName(e.path):
		return Image
	}
	return Unknown
}

func (r *reviewer) decode(e entry, data []byte) []side {
	var sides []side
	digest := compare.Digest(data)
	isArchive := archive.Is(data)
	r.Loader.DecodeAll(e.path, data, func(name string, loaded *firmware.Firmware, err error) {
		s := side{entry: e, source: loaded, err: err, digest: digest}
		s.member = strings.TrimPrefix(strings.TrimPrefix(name, e.path), ":")
		if isArchive {
			s.kind = s.kindInArchive()
		} else {
			s.kind = s.kindOfFile(data)
		}
		s.err = s.explainError()
		sides = append(sides, s)
	})
	return sides
}

func (s side) isImage() bool {
	_, isDamagedImage := errors.AsType[*fwimage.FormatError](s.err)
	return isDamagedImage || (s.err == nil && s.source.Image != nil)
}

func (s side) kindInArchive() Kind {
	switch {
	case s.isImage():
		return Image
	case errors.Is(s.err, fwimage.ErrForeign):
		return foreign
	case hasImageName(s.path):
		return Image
	}
	return Unknown
}

func (s side) kindOfFile(data []byte) Kind {
	// A file of another name may quote a few keys, as a README does.
	const keysOfWholeINI = 20
	switch {
	case s.isImage():
		return Image
	case hasFirmwareName(s.path):
		mayBeINI := source.IsText(data) || hasEnding(s.path, ".ini")
		if mayBeINI && source.CountKnownKeys(data) > 0 {
			return INI
		}
	case s.err == nil && source.CountKnownKeys(data) >= keysOfWholeINI:
		return INI
	case hasCompressedName(s.path):
		return Unknown
	}
	return foreign
}

// explainError returns why a decoded side cannot be compared, now that its kind is known.
func (s side) explainError() error {
	switch {
	case s.kind == Unknown && hasCompressedName(s.path):
		return errCompressed
	case s.kind == foreign && (s.err == nil || hasEnding(s.path, ".ini")):
		return errOtherINI
	case s.err == nil:
		return s.source.NeedReadableConfig()
	}
	return s.err
}
