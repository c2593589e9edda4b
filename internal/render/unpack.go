package render

import (
	"cmp"

	"fwkit/internal/prose"
	"fwkit/internal/source/archive"
)

// Unpacked lists an archive's images, and the files that were written.
func (p *Printer) Unpacked(images []archive.Member, written []string) {
	for _, image := range images {
		p.archiveMember(image)
	}
	for _, path := range written {
		p.Written(path, true, false)
	}
	if len(written) == 0 {
		p.Blank()
		p.Paragraph(prose.Plural(len(images), "image") + ". Add --psid PSID to extract one.")
	}
}

func (p *Printer) archiveMember(image archive.Member) {
	const psidWidth, versionWidth = 18, 14
	psid := pad(cmp.Or(image.PSID, "no PSID"), psidWidth)
	version := pad(cmp.Or(image.Firmware, unknown), versionWidth)
	p.hanging(span{strong, psid}, span{plain, version + image.Part})
	path := image.Inside
	if image.Name != "" {
		path = image.Label()
	}
	for _, detail := range []string{image.Description, path} {
		if detail != "" {
			p.hanging(span{plain, "    "}, span{faint, detail})
		}
	}
}
