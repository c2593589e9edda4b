// Package archive reads the bundles that firmware comes in: .zip, .tgz, .tar, .gz, .mfa, self-extracting
// programs and Dell's .BIN. It never runs them. It reads from the file, and holds one image at a time.
//
// Is and Detect tell an archive by its content, Open lists it, and Archive.Extract reads its images.
package archive

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/prose"
)

// Member is an image in an archive. A field is empty if the archive does not give it.
type Member struct {
	PSID        string `json:"psid"`
	Part        string `json:"part_number"`
	Firmware    string `json:"firmware_version"`
	Description string `json:"description"`
	// Name is the image's path in the archive. The images of an MFA or a .gz file have none.
	Name string `json:"name,omitempty"`
	// Inside is the path of the inner archive that holds the image, if there is one.
	Inside string `json:"inside,omitempty"`
	Size   int64  `json:"size"`
	// Foreign is true for firmware of another family than ConnectX-2 and ConnectX-3.
	Foreign bool `json:"foreign"`

	// position has the number of the file in the outer archive, and then in the inner one.
	position []int
	// inMFA is true if the file at that position is an MFA. The image is then made of these extents.
	inMFA   bool
	extents []extent
}

// Label tells the member from the others of its archive. It is empty for the image of a .gz file.
func (m Member) Label() string {
	if m.inMFA {
		return joinNames(m.Inside, m.PSID)
	}
	return joinNames(m.Inside, m.Name)
}

func joinNames(outer, inner string) string {
	if outer == "" || inner == "" {
		return outer + inner
	}
	return outer + ":" + inner
}

// Skipped is a file of an archive that could not be searched for images.
type Skipped struct {
	Name  string
	Cause error
}

func (s Skipped) Error() string {
	return fmt.Sprintf("its file %.200s was not read: %v", s.Name, s.Cause)
}

// Archive is an opened bundle.
type Archive struct {
	Members []Member
	Skipped []Skipped

	content *io.SectionReader
	format  format
	// firstImage is the content of Members[0], if it is small. Most archives then need no second pass.
	firstImage []byte
	// hint says what the archive has in place of ConnectX-3 firmware.
	hint string
}

// WithPSID returns the members that have a PSID, in any letter case.
func WithPSID(members []Member, psid string) []Member {
	return slices.DeleteFunc(slices.Clone(members), func(m Member) bool {
		return !strings.EqualFold(m.PSID, strings.TrimSpace(psid))
	})
}

// Select returns the members with a PSID, or all of them if psid is empty. It fails if there is none.
// In place of the PSID it takes any other name of a board in the catalog.
func (a *Archive) Select(psid string) ([]Member, error) {
	found, err := membersNamed(a.Members, psid)
	if err != nil {
		return nil, err
	}
	switch {
	case len(found) > 0:
		return found, nil
	case len(a.Members) > 0 && len(a.Skipped) > 0:
		return nil, fmt.Errorf("no image with the PSID %s was found, but %w", psid, a.Skipped[0])
	case len(a.Members) > 0:
		return nil, fmt.Errorf("it has no image with the PSID %s; it has %s", psid, List(a.Members))
	case len(a.Skipped) > 0:
		return nil, a.Skipped[0]
	}
	hint := cmp.Or(a.hint, "check that it is the right download")
	return nil, fmt.Errorf("%w: it is an archive with no such image in it; %s", fwimage.ErrForeign, hint)
}

// SelectOurs is Select without the foreign members.
func (a *Archive) SelectOurs(psid string) ([]Member, error) {
	members, err := a.Select(psid)
	if err != nil {
		return nil, err
	}
	ours := slices.DeleteFunc(slices.Clone(members), func(m Member) bool { return m.Foreign })
	if len(ours) > 0 {
		return ours, nil
	}
	kind := "another chip's firmware"
	if slices.ContainsFunc(members, isForSwitch) {
		kind = "switch firmware"
	}
	return nil, fmt.Errorf("%w: it is an archive of %s, version %s; `fwkit unpack` lists it",
		fwimage.ErrForeign, kind, members[0].Firmware)
}

func isForSwitch(m Member) bool { return strings.Contains(strings.ToLower(m.Description), "switch") }

// List names members in one line.
func List(members []Member) string {
	names := make([]string, len(members))
	for i, m := range members {
		names[i] = strings.TrimSpace(m.PSID + " (" + cmp.Or(m.Name, m.Part, m.Inside, "no name") + ")")
	}
	return prose.Some(names, 20)
}
