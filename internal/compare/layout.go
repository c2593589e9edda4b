package compare

import (
	"encoding/binary"
	"fmt"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/fs2"
)

// This file lists how an image is laid out, and the bytes that belong to no section.

func layoutItems(image *fwimage.Image) []Item {
	var problems []string
	for _, problem := range image.Check() {
		if problem.Kind != fwimage.BadMAC && problem.Kind != fwimage.TrailingBytes {
			problems = append(problems, problem.Message)
		}
	}
	_, afterText, _ := fs2.Inflate(INISection(image)) // A text that cannot be read is reported elsewhere.
	order, unused := walkSections(image)
	return []Item{
		{Layout, sectionsItem, countRuns(order)},
		{Layout, "order of compiled words", describeWordOrder(image)},
		{Layout, "bytes after the INI text", Digest(afterText)},
		{Layout, "unused bytes", Digest(unused)},
		{Layout, "trailing bytes", Digest(image.Bytes()[image.Size():])},
		{Layout, problemsItem, strings.Join(problems, "; ")},
	}
}

// walkSections names the sections in their order, and gathers the bytes that nothing reads.
func walkSections(image *fwimage.Image) (order []string, unused []byte) {
	const guidBytes, guidAndMACBytes = 4 * 8, 6 * 8
	end := fwimage.HeaderSize
	for _, s := range image.Sections() {
		name := s.Type.String()
		if s.Param != 0 && !s.Type.IsCode() {
			name += fmt.Sprintf(" (param %#x)", s.Param)
		}
		if s.Offset > end {
			name = fmt.Sprintf("gap of %d bytes, %s", s.Offset-end, name)
		}
		order = append(order, name)
		unused = append(unused, image.Bytes()[end:s.Offset]...)
		end = s.Offset + s.Length
		if s.Type == fwimage.SectionGUID && len(s.Payload) != guidAndMACBytes {
			unused = append(unused, s.Payload[min(len(s.Payload), guidBytes):]...)
		}
		if s.Type != fwimage.SectionBoot && binary.BigEndian.Uint32(image.Bytes()[s.Offset+fs2.NextAt:]) == 0 {
			order = append(order, "end mark 0")
		}
	}
	return order, unused
}

// describeWordOrder is empty for tables as vendors write them. Otherwise a
// comparison by address could miss a word, so it gives a digest.
func describeWordOrder(image *fwimage.Image) string {
	isTable := func(t fwimage.SectionType) bool { return t == fwimage.SectionConfiguration }
	for _, table := range image.Tables() {
		if !table.Ascending() {
			return "not ascending, " + digestOf(image, isTable)
		}
	}
	return ""
}

// countRuns writes "DDR, DDR, DDR" as "DDR x3".
func countRuns(names []string) string {
	var runs []string
	for len(names) > 0 {
		run := names[0]
		length := 1
		for length < len(names) && names[length] == run {
			length++
		}
		if length > 1 {
			run += fmt.Sprintf(" x%d", length)
		}
		runs = append(runs, run)
		names = names[length:]
	}
	return strings.Join(runs, ", ")
}
