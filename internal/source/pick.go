package source

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"fwkit/internal/source/archive"
)

// Pick says which image to take from an archive. Its zero value takes the only one.
type Pick struct {
	PSID string
	// Optional is for a pick that applies to several files. A file with only one image need not have the PSID.
	Optional bool
	// CardPSID is the PSID of the card that the image is for. It decides between several images if PSID is
	// empty, and the source then has a note that says so.
	CardPSID string
	// Flag is the name under which the user can give PSID, for messages. It is empty if there is no such way.
	Flag string
}

// ErrSeveralImages reports an archive with images for several boards, and a Pick that does not decide.
var ErrSeveralImages = errors.New("it has several images")

// image returns the one image that the pick means, and what to tell the user about the choice.
func (p Pick) image(content *io.SectionReader) (image []byte, notes []string, err error) {
	bundle, err := archive.Open(content)
	if err != nil {
		return nil, nil, err
	}
	if p.Optional && len(bundle.Members) == 1 {
		p.PSID = ""
	}
	members, err := bundle.SelectOurs(p.PSID)
	if err != nil {
		return nil, nil, err
	}
	for _, skipped := range bundle.Skipped {
		notes = append(notes, skipped.Error())
	}
	if slices.ContainsFunc(members, func(m archive.Member) bool { return m.PSID != members[0].PSID }) {
		forCard := archive.WithPSID(members, p.CardPSID)
		if p.CardPSID == "" || len(forCard) == 0 {
			return nil, nil, p.undecided(members)
		}
		members = forCard
		notes = append(notes, "it has several images; using the one with the card's PSID, "+archive.List(members[:1]))
	}
	image, err = extractIdentical(bundle, members)
	return image, notes, err
}

func (p Pick) undecided(members []archive.Member) error {
	problem := ErrSeveralImages
	if p.CardPSID != "" {
		problem = fmt.Errorf("%w, and none has the card's PSID %s", ErrSeveralImages, p.CardPSID)
	}
	if p.Flag == "" {
		return fmt.Errorf("%w; extract one with `fwkit unpack`: %s", problem, archive.List(members))
	}
	return fmt.Errorf("%w; pick one with %s: %s", problem, p.Flag, archive.List(members))
}

// extractIdentical returns the content of members with one PSID, which must all be copies of one image.
func extractIdentical(bundle *archive.Archive, members []archive.Member) ([]byte, error) {
	// Comparing digests keeps only one image in memory at a time.
	var digests [][sha256.Size]byte
	var image []byte
	err := bundle.Extract(members, archive.KeepLimit, func(_ archive.Member, content []byte) error {
		if len(members) == 1 {
			image = content
			return nil
		}
		digest := sha256.Sum256(content)
		digests = append(digests, digest)
		if digest != digests[0] {
			return fmt.Errorf("it has several images for one PSID: %s; extract them with `fwkit unpack`, and choose one",
				archive.List(members))
		}
		if len(digests) == len(members) {
			image = content
		}
		return nil
	})
	return image, err
}
