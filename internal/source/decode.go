package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/source/archive"
)

// Decode loads a file's content.
func (l Loader) Decode(name string, data []byte, pick Pick) (s *Source, err error) {
	if archive.Is(data) {
		s, err = l.decodeArchive(name, data, pick)
	} else {
		s, err = l.decodeFile(name, data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if pick.PSID != "" && !pick.Optional && s.Image != nil && !strings.EqualFold(s.PSID(), strings.TrimSpace(pick.PSID)) {
		s.Notes = append(s.Notes, fmt.Sprintf("its PSID is %s; --psid only picks an image from an archive", s.PSID()))
	}
	return s, nil
}

// DecodeAll is Decode that gives visit every image of an archive, as NAME:MEMBER.
func (l Loader) DecodeAll(name string, data []byte, visit func(name string, s *Source, err error)) {
	if !archive.Is(data) {
		s, err := l.Decode(name, data, Pick{})
		visit(name, s, err)
		return
	}
	err := eachMember(data, Pick{}, func([]archive.Member) error { return nil }, func(member archive.Member, content []byte) error {
		inner := name + ":" + cmp.Or(member.Name, member.PSID)
		s, err := l.decodeFile(inner, content)
		visit(inner, s, err)
		return nil
	})
	if err != nil {
		visit(name, nil, err)
	}
}

func eachMember(data []byte, pick Pick, check func([]archive.Member) error, visit archive.Visitor) error {
	bundle, err := archive.Open(data)
	if err != nil {
		return err
	}
	if pick.Optional && len(bundle.Members) == 1 {
		pick.PSID = ""
	}
	members, err := bundle.Ours(pick.PSID)
	if err == nil {
		err = check(members)
	}
	if err != nil {
		return err
	}
	return bundle.Extract(members, visit)
}

func (l Loader) decodeArchive(name string, data []byte, pick Pick) (s *Source, err error) {
	var all []archive.Member
	var taken []byte
	onePSID := func(members []archive.Member) error {
		if all = members; slices.ContainsFunc(all, func(m archive.Member) bool { return m.PSID != all[0].PSID }) {
			return fmt.Errorf("it has several images; pick one with --psid: %s", archive.List(all))
		}
		return nil
	}
	err = eachMember(data, pick, onePSID, func(_ archive.Member, content []byte) error {
		if taken != nil && !bytes.Equal(taken, content) {
			return fmt.Errorf("it has several images for one PSID: %s; extract them with `fwkit unpack --psid %s`", archive.List(all), all[0].PSID)
		}
		taken = content
		return nil
	})
	if err != nil {
		return nil, err
	}
	return l.decodeFile(name, taken)
}

func (l Loader) decodeFile(name string, data []byte) (*Source, error) {
	image, dump, err := fwimage.ParseFile(data)
	if err == nil {
		s := OfImage(name, image, l.Maps...)
		if s.Dump = dump; dump != nil {
			s.Notes = append(s.Notes, describeDump(dump))
		}
		return s, nil
	}
	if !errors.Is(err, fwimage.ErrForeign) || !IsText(data) {
		return nil, err
	}
	config, configErr := inicfg.Parse(data)
	if what := otherText(data, config != nil || errors.As(configErr, new(*inicfg.SyntaxError))); what != "" {
		return nil, foreignError(what)
	}
	switch {
	case config != nil:
		return &Source{Name: name, Kind: INI, Text: data, Config: config, ConfigErr: configErr}, nil
	case errors.Is(configErr, inicfg.ErrNotINI):
		return nil, err
	}
	return nil, configErr
}

// foreignError says what a text is in place of an image or INI.
type foreignError string

func (e foreignError) Error() string { return "no firmware image and no INI: it is " + string(e) }
func (e foreignError) Unwrap() error { return fwimage.ErrForeign }

func describeDump(dump *fwimage.Dump) string {
	note := fmt.Sprintf("a raw flash dump; reading the image in slot %d, at %#x", dump.Slot, dump.Offset)
	switch {
	case dump.Flat:
		return "a raw flash dump; reading the unstriped image at its start"
	case dump.Second:
		return note + ". Slot 1 starts an image too, as after a burn that was cut short; mstflint takes slot 0 as well"
	}
	return note
}
