package firmware

import (
	"bytes"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/finding"
	"fwkit/internal/prose"
	"fwkit/psid"
)

// This file answers "is this the vendor's image?". It never downloads.

// Vendor is what is at hand of the vendor's work. A nil function knows nothing.
type Vendor struct {
	// Images lists the library.
	Images func() []*Firmware
	// ShippedCode returns the CodeDigest that fwkit ships for an image's chip and version, or "".
	ShippedCode func(*fwimage.Image) string
	// Download returns the board that `fwkit fetch` takes for a PSID and a version, or "".
	Download func(psid string, version fwimage.Version) string
}

// Library returns the vendor's images that are at hand.
func (v Vendor) Library() []*Firmware {
	if v.Images == nil {
		return nil
	}
	return v.Images()
}

// ImageOf returns the library's image of a board, or nil.
func (v Vendor) ImageOf(psid string) *Firmware {
	library := v.Library()
	if at := slices.IndexFunc(library, func(f *Firmware) bool { return f.PSID() == psid }); at >= 0 {
		return library[at]
	}
	return nil
}

// Maker says whose work an image is.
type Maker string

// The makers.
const (
	// ByVendor equals the library's image of its board and release, but for GUIDs, MACs and VSD.
	ByVendor Maker = "vendor"
	// Patched says so itself, and has the vendor's code.
	Patched Maker = "patched"
	Edited  Maker = "edited"
	// ByUnknown is never to be taken for the vendor.
	ByUnknown Maker = "unknown"
)

// Origin is a Maker with its reason. It is zero for a text.
type Origin struct {
	Maker Maker `json:"origin,omitempty"`
	// Reason is a clause.
	Reason string `json:"origin_reason,omitempty"`
	// Fetch is set if a download would settle the question.
	Fetch finding.Command `json:"origin_fetch,omitzero"`
	// Code is what the origin rests on.
	Code CodeVerdict `json:"-"`
}

// CodeVerdict says how an image's code stands to the vendor's.
type CodeVerdict int

// The verdicts.
const (
	CodeNotCompared CodeVerdict = iota
	VendorsCode
	OtherCode
)

// OriginPhrase words the origin. It is not called String, because the types that embed Origin would inherit that.
func (o Origin) OriginPhrase() string {
	text := fmt.Sprintf("%s: %s", o.Maker, o.Reason)
	if o.Fetch.IsZero() {
		return text
	}
	return fmt.Sprintf("%s. `%s` would settle it", text, o.Fetch)
}

// Origin says whose image it is.
func (f *Firmware) Origin() Origin {
	switch {
	case f.Image == nil:
		return Origin{}
	case f.Image.Info().Sample():
		return Origin{Maker: ByUnknown, Reason: "it is a sample"}
	}
	stock := f.Vendor.ImageOf(f.PSID())
	if stock != nil && !SameVersion(stock, f) {
		stock = nil
	}
	origin := Origin{Code: f.judgeCode(stock)}
	origin.Maker, origin.Reason = f.maker(stock, origin.Code)
	if origin.Maker == ByUnknown && stock == nil && f.Vendor.Download != nil {
		if board := f.Vendor.Download(f.PSID(), f.Version()); board != "" {
			origin.Fetch = finding.Fwkit("fetch", board)
		}
	}
	return origin
}

// judgeCode relies on the vendor building the boards of one release from one code. An OEM may have a build of its own.
func (f *Firmware) judgeCode(stock *Firmware) CodeVerdict {
	shipped := ""
	if f.Vendor.ShippedCode != nil {
		shipped = f.Vendor.ShippedCode(f.Image)
	}
	hasSameCode := func(vendors *Firmware) bool { return SameVersion(vendors, f) && SameCode(vendors, f) }
	board, _ := psid.Lookup(f.PSID())
	switch {
	case stock != nil && !SameCode(stock, f):
		return OtherCode
	case slices.ContainsFunc(f.Vendor.Library(), hasSameCode), shipped != "" && shipped == f.Image.CodeDigest():
		return VendorsCode
	case shipped != "" && board.Vendor == "Mellanox":
		return OtherCode
	}
	return CodeNotCompared
}

func (f *Firmware) maker(stock *Firmware, code CodeVerdict) (Maker, string) {
	signs := slices.DeleteFunc(f.Doctored(), func(s fieldmap.Sign) bool { return s.Kind == fieldmap.TextOnlyKeys })
	isMarked := f.Edited() || len(f.TextOnlyKeys()) > 0
	switch {
	case !f.CanBoot():
		return ByUnknown, "it is damaged"
	case stock != nil && f.equalsButForIdentity(stock):
		return ByVendor, "it equals the vendor's download, but for GUIDs, MACs and VSD"
	case code == OtherCode:
		return Edited, fmt.Sprintf("its code is not that of the vendor's %s", f.Version())
	case stock != nil && f.Image.ROM() != nil && !bytes.Equal(f.Image.ROM(), stock.Image.ROM()):
		return Edited, "its boot ROM is not that of the vendor's download"
	case len(signs) > 0:
		return Edited, signs[0].Message
	case isMarked && code == VendorsCode:
		return Patched, "fwkit has changed its settings, and its code is the vendor's"
	case isMarked:
		return ByUnknown, "fwkit has changed its settings, and there is nothing to compare its code with"
	case stock != nil:
		return Edited, "it differs from the vendor's download in " + prose.Some(f.partsBeyond(stock), 3)
	case code == VendorsCode:
		return ByUnknown, "its code is the vendor's, and there is nothing to compare the rest with"
	}
	return ByUnknown, "the library has no image of this board and release"
}

// equalsButForIdentity does not mind the full-image CRC, which depends on how the card was burnt.
func (f *Firmware) equalsButForIdentity(stock *Firmware) bool {
	if f.Image.Has(fwimage.StaleSize) {
		return false
	}
	neutral := func(image *fwimage.Image) []byte {
		image, err := image.Repacked().WithIdentity(stock.Image.Identity())
		if err != nil {
			return nil
		}
		if withoutVSD, err := image.WithVSD(""); err == nil {
			return withoutVSD.Bytes()
		}
		return image.Bytes()
	}
	own := neutral(f.Image)
	return own != nil && f.Image.Size() == len(f.Image.Bytes()) && bytes.Equal(own, neutral(stock.Image))
}

// partsBeyond names the parts in which an image differs from the vendor's.
func (f *Firmware) partsBeyond(stock *Firmware) []string {
	var parts []string
	add := func(differs bool, part string) {
		if differs {
			parts = append(parts, part)
		}
	}
	add(!SameTables(f, stock), "its compiled settings")
	add(!bytes.Equal(f.Text, stock.Text), "its INI text")
	add(!bytes.Equal(f.Image.ROM(), stock.Image.ROM()), "having no boot ROM")
	add(!SameHeader(f, stock), "its header words")
	add(parts == nil, "other bytes")
	return parts
}
