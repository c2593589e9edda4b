// Package archive reads the bundles that firmware comes in: .zip, .tgz and .mfa.
// It writes nothing, and holds only the images that are asked for.
//
// Is tells an archive by its content, Open lists it, and Archive.Extract reads.
package archive

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/prose"
)

// Limits, each several times what real bundles need.
const (
	maxMembers   = 4096
	maxImageSize = fwimage.MaxSize
)

// Member is an image in an archive. What the archive does not say is empty.
type Member struct {
	PSID        string `json:"psid"`
	Part        string `json:"part_number"`
	Firmware    string `json:"firmware_version"`
	Description string `json:"description"`
	// Name is the file's in the archive. An MFA has none.
	Name string `json:"name,omitempty"`
	Size int    `json:"size"`
	// Foreign says that it is for another family than ConnectX-2 and ConnectX-3.
	Foreign bool `json:"foreign"`

	index int
}

// Archive is an opened bundle.
type Archive struct {
	Members []Member
	// Extract gives visit the content of each wanted member, in one pass.
	Extract func(wanted []Member, visit Visitor) error
	// instead says what there is in place of ConnectX-3 firmware.
	instead string
}

// Visitor takes one member's content.
type Visitor func(Member, []byte) error

func opener(data []byte) func([]byte) (*Archive, error) {
	switch {
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return openZip
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		return openTgz
	case bytes.HasPrefix(data, []byte("MFAR")):
		return openMFA
	}
	return nil
}

// Is reports whether data starts as an archive does.
func Is(data []byte) bool { return opener(data) != nil }

// Open lists data, for which Is must hold.
func Open(data []byte) (*Archive, error) { return opener(data)(data) }

// With returns the members with a PSID, in any letter case.
func (a *Archive) With(psid string) ([]Member, error) {
	found := slices.DeleteFunc(slices.Clone(a.Members), func(m Member) bool { return !strings.EqualFold(m.PSID, strings.TrimSpace(psid)) })
	if len(found) == 0 {
		return nil, fmt.Errorf("it has no image with the PSID %s; it has %s", psid, List(a.Members))
	}
	return found, nil
}

// Ours returns the members that are not foreign: those with a PSID, or all if it
// is empty. It fails if there is none.
func (a *Archive) Ours(psid string) (members []Member, err error) {
	isForeign := func(m Member) bool { return m.Foreign }
	if members = slices.Clone(a.Members); psid != "" && len(members) > 0 {
		if members, err = a.With(psid); err != nil {
			return nil, err
		}
	}
	if ours := slices.DeleteFunc(slices.Clone(members), isForeign); len(ours) > 0 {
		return ours, nil
	}
	if len(members) == 0 {
		return nil, fmt.Errorf("%w: it is an archive without one%s", fwimage.ErrForeign, a.instead)
	}
	kind := "another chip's firmware"
	if slices.ContainsFunc(members, func(m Member) bool { return strings.Contains(strings.ToLower(m.Description), "switch") }) {
		kind = "switch firmware"
	}
	return nil, fmt.Errorf("%w: it is an archive of %s, version %s; `fwkit unpack` lists it", fwimage.ErrForeign, kind, members[0].Firmware)
}

// List names members in one line.
func List(members []Member) string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = strings.TrimSpace(m.PSID + " (" + cmp.Or(m.Name, m.Part, "no name") + ")")
	}
	return cmp.Or(prose.Some(names, 20), "no image")
}
