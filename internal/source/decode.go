package source

import (
	"errors"
	"fmt"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/source/archive"
)

// Visitor takes a source, or the reason why it cannot be loaded. An archive's image is named ARCHIVE:MEMBER.
type Visitor func(name string, s *firmware.Firmware, err error)

// Decode loads a file's content.
func (l Loader) Decode(name string, data []byte, pick Pick) (*firmware.Firmware, error) {
	return l.DecodeFile(name, fileOf(data), pick)
}

// DecodeAll is Decode that gives visit every image of an archive. visit may keep them.
func (l Loader) DecodeAll(name string, data []byte, visit Visitor) {
	l.decodeAll(name, fileOf(data), archive.KeepLimit, visit)
}

// DecodeFile is Decode for a file from Open.
func (l Loader) DecodeFile(name string, file *File, pick Pick) (*firmware.Firmware, error) {
	data := file.Data
	var notes []string
	isArchive := archive.Detect(file.Content)
	if isArchive {
		var err error
		data, notes, err = pick.image(file.Content)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	s, err := l.decodePlain(name, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	s.Notes = append(notes, s.Notes...)
	psid := strings.TrimSpace(pick.PSID)
	if psid != "" && !pick.Optional && !isArchive && s.Image != nil && !strings.EqualFold(s.PSID(), psid) {
		s.Notes = append(s.Notes,
			fmt.Sprintf("its PSID is %s; the PSID that you gave only picks an image from an archive", s.PSID()))
	}
	return s, nil
}

func (l Loader) decodeAll(name string, file *File, limit int64, visit Visitor) {
	if !archive.Detect(file.Content) {
		s, err := l.DecodeFile(name, file, Pick{})
		visit(name, s, err)
		return
	}
	if err := l.decodeMembers(name, file, limit, visit); err != nil {
		visit(name, nil, err)
	}
}

func (l Loader) decodeMembers(name string, file *File, limit int64, visit Visitor) error {
	bundle, err := archive.Open(file.Content)
	if err != nil {
		return err
	}
	members, err := bundle.SelectOurs("")
	if err != nil {
		return err
	}
	for _, skipped := range bundle.Skipped {
		visit(name+":"+skipped.Name, nil, skipped.Cause)
	}
	return bundle.Extract(members, limit, func(member archive.Member, content []byte) error {
		memberName := name
		if label := member.Label(); label != "" {
			memberName += ":" + label
		}
		s, err := l.decodePlain(memberName, content)
		visit(memberName, s, err)
		return nil
	})
}

// decodePlain loads an image, a flash dump or an INI.
func (l Loader) decodePlain(name string, data []byte) (*firmware.Firmware, error) {
	image, dump, err := fwimage.ParseFile(data)
	if errors.Is(err, fwimage.ErrForeign) && IsText(data) {
		return decodeText(name, data, err)
	}
	if err != nil {
		return nil, err
	}
	s := l.OfImage(name, image)
	s.Dump = dump
	if dump != nil {
		s.Flash = data
		s.Notes = append(s.Notes, describeDump(dump))
	}
	return s, nil
}

// decodeText loads an INI. notAnImage is the error for a text that is nothing that fwkit knows.
func decodeText(name string, text []byte, notAnImage error) (*firmware.Firmware, error) {
	config, err := inicfg.Parse(text)
	hasSection := config != nil || errors.As(err, new(*inicfg.SyntaxError))
	if what := describeOtherText(name, text, hasSection); what != "" {
		return nil, foreignError(what)
	}
	switch {
	case config != nil:
		return firmware.OfLayers(name, fieldmap.Layers{Text: text, Config: config, ConfigErr: err}), nil
	case errors.Is(err, inicfg.ErrNotINI):
		return nil, notAnImage
	}
	return nil, err
}

// foreignError says what a text is, if it is not an image or an INI.
type foreignError string

func (e foreignError) Error() string {
	return "not a firmware image or an INI file: it is " + string(e)
}
func (e foreignError) Unwrap() error { return fwimage.ErrForeign }

func describeDump(dump *fwimage.Dump) string {
	if dump.Flat {
		return "this is a raw flash dump; reading the unstriped image at its start"
	}
	note := fmt.Sprintf("this is a raw flash dump; reading the image in slot %d, at %#x", dump.Slot, dump.Offset)
	if dump.Second {
		note += ". Slot 1 also has the start of an image, as after an interrupted burn. mstflint uses slot 0 too"
	}
	return note
}
