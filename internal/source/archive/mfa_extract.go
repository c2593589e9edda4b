package archive

import (
	"cmp"
	"io"
	"slices"
	"sort"
)

// run is a range of an MFA's data that wanted images need, and its place in the spool.
type run struct {
	extent
	spoolOffset int64
}

// extractMFA decompresses the data once. Boards share most of their extents, in any order, so it first
// copies all the needed ones to a spool, and then puts each image together from there.
func extractMFA(archive file, wanted []Member, visit Visitor) error {
	runs := neededRuns(wanted)
	if len(runs) > 0 && runs[len(runs)-1].end() > maxMFAOffset {
		return pastLimit("has that image past", maxMFAOffset>>30, "GiB")
	}
	copied := &spool{}
	defer copied.close()
	if err := copyRuns(copied, archive, runs); err != nil {
		return err
	}
	for _, member := range wanted {
		image, err := assemble(member, runs, copied.content())
		if err != nil {
			return err
		}
		if err := visit(member, image); err != nil {
			return err
		}
	}
	return nil
}

// neededRuns sorts the members' extents, and joins those that overlap.
func neededRuns(members []Member) []run {
	var extents []extent
	for _, member := range members {
		extents = append(extents, member.extents...)
	}
	slices.SortFunc(extents, func(a, b extent) int { return cmp.Compare(a.offset, b.offset) })
	var runs []run
	for _, next := range extents {
		if len(runs) == 0 {
			runs = append(runs, run{extent: next})
			continue
		}
		last := &runs[len(runs)-1]
		if next.offset < last.end() {
			last.size = max(last.end(), next.end()) - last.offset
		} else {
			runs = append(runs, run{next, last.spoolOffset + last.size})
		}
	}
	return runs
}

func copyRuns(to *spool, archive file, runs []run) error {
	reader, err := newMFAReader(archive)
	if err != nil {
		return err
	}
	for _, section := range []byte{boardsSection, contentsSection, dataSection} {
		if err := reader.nextSection(section); err != nil {
			return err
		}
	}
	data, err := reader.expanded()
	if err != nil {
		return err
	}
	var position int64
	for _, next := range runs {
		if _, err := io.CopyN(io.Discard, data, next.offset-position); err != nil {
			return damaged(err)
		}
		if _, err := io.CopyN(to, data, next.size); err != nil {
			return damaged(err)
		}
		position = next.end()
	}
	return reader.checkCRC()
}

func assemble(member Member, runs []run, copied io.ReaderAt) ([]byte, error) {
	image := make([]byte, member.Size)
	rest := image
	for _, piece := range member.extents {
		holder := runs[sort.Search(len(runs), func(i int) bool { return runs[i].end() > piece.offset })]
		if _, err := copied.ReadAt(rest[:piece.size], holder.spoolOffset+piece.offset-holder.offset); err != nil {
			return nil, tempFileError{err}
		}
		rest = rest[piece.size:]
	}
	return image, nil
}
