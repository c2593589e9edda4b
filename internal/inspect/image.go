// Package inspect says what one source is, and whether it is sound. OfImage and OfKey
// describe, Check judges one image, and CheckAll judges many files at once.
package inspect

import (
	"fwkit/fwimage"
	"fwkit/internal/source"
	"fwkit/psid"
)

// Image is all that `info` shows.
type Image struct {
	// Info's PSID, version and sample flag stand for Side's.
	fwimage.Info
	side
	fwimage.Identity
	Format      string               `json:"image_type"`
	Size        int                  `json:"size"`
	Failsafe    bool                 `json:"failsafe"`
	Sample      bool                 `json:"sample"`
	Description string               `json:"description"`
	HasROM      bool                 `json:"has_rom"`
	ROMs        []fwimage.ROMVersion `json:"roms"`
	Catalog     *psid.Entry          `json:"catalog"`
	Keys        int                  `json:"keys"`
	Located     int                  `json:"located_keys"`
	Problems    []Finding            `json:"problems"`
}

// side sinks Side one level, so that its fields yield to those of the same name.
type side struct{ source.Summary }

// OfImage describes an image.
func OfImage(s *source.Source) Image {
	info := s.Image.Info()
	d := Image{
		Info: info, side: side{s.Summary()}, Identity: s.Image.Identity(),
		Format: "FS2", Size: s.Image.Size(), Failsafe: s.Image.Failsafe(), Sample: info.Sample(),
		Description: string(s.Config.Value("Description")),
		HasROM:      s.Image.ROM() != nil, ROMs: fwimage.ROMVersions(s.Image.ROM()),
		Keys: len(s.Config.Settings()), Located: s.View.Located(), Problems: Check(s),
	}
	if entry, ok := psid.Lookup(info.PSID); ok {
		d.Catalog = &entry
	}
	return d
}
