package review

import (
	"bytes"
	"slices"
)

// board is what a deleted and an added file must share to count as one file that was renamed.
// git misses a rename in which most bytes change, as they do between two releases.
type board struct {
	kind Kind
	psid string
}

// board is zero for a side without a PSID.
func (s side) board() board {
	if s.err != nil || s.source == nil || s.source.PSID() == "" {
		return board{}
	}
	return board{s.kind, s.source.PSID()}
}

func (s side) isSameBoard(other side) bool { return s.board() != board{} && s.board() == other.board() }

// removal is a side that is gone. It has no content, so that a thousand of them take no memory.
type removal struct {
	side
	// position is its place among the sides of its file.
	position int
	renamed  bool
}

// pairer finds the old side for each new one. It keeps the content of at most three files.
type pairer struct {
	load  func(entry) []side
	visit func(before, after side)
	// untouched is called for an archive that changes while all its images stay the same.
	untouched func(entry)

	removals []*removal
	byBoard  map[board][]*removal
	// reloaded holds the sides of the deleted file that was last read again. It is often an archive.
	reloaded []side
}

// run visits the two sides of each file, and of each image in an archive.
func (p *pairer) run(changes []entryChange) {
	p.byBoard = map[board][]*removal{}
	for _, change := range changes {
		if !change.after.exists() {
			for position, before := range p.load(change.before) {
				p.remember(before, position)
			}
		}
	}
	for _, change := range changes {
		if change.after.exists() {
			p.pairFile(change)
		}
	}
	for _, gone := range p.removals {
		if !gone.renamed {
			p.visit(gone.side, side{})
		}
	}
}

func (p *pairer) remember(before side, position int) {
	gone := &removal{side: before, position: position}
	gone.source = nil
	gone.text = nil
	p.removals = append(p.removals, gone)
	if b := before.board(); b != (board{}) {
		p.byBoard[b] = append(p.byBoard[b], gone)
	}
}

func (p *pairer) pairFile(change entryChange) {
	olds := p.load(change.before)
	news := p.load(change.after)
	isWholeFileBroken := len(news) == 1 && news[0].err != nil && news[0].member == ""
	if len(olds) > 0 && (isWholeFileBroken || len(olds)+len(news) == 2) {
		p.visit(olds[0], news[0])
		return
	}
	taken := make([]bool, len(olds))
	take := func(matches func(side) bool) side {
		for i, before := range olds {
			if !taken[i] && matches(before) {
				taken[i] = true
				return before
			}
		}
		return side{}
	}
	visited := 0
	for _, after := range news {
		before := take(after.mayReplace)
		if !before.exists() {
			before = take(after.isSameBoard)
		}
		if !before.exists() {
			before = p.takeRemoval(after.board())
		}
		if !after.isUntouched(before) {
			p.visit(before, after)
			visited++
		}
	}
	for position, before := range olds {
		if !taken[position] {
			p.remember(before, position)
		}
	}
	if visited == 0 && !slices.Contains(taken, false) {
		p.untouched(change.after)
	}
}

// mayReplace reports a member of the same name, or an old archive that could not be read at all.
func (s side) mayReplace(before side) bool {
	return s.member == before.member || (before.err != nil && before.member == "")
}

// takeRemoval reads the first removed side of a board again, or returns a zero side.
func (p *pairer) takeRemoval(b board) side {
	candidates := p.byBoard[b]
	if len(candidates) == 0 {
		return side{}
	}
	gone := candidates[0]
	p.byBoard[b] = candidates[1:]
	if len(p.reloaded) == 0 || p.reloaded[0].path != gone.path {
		p.reloaded = p.load(gone.entry)
	}
	if gone.position >= len(p.reloaded) {
		return side{}
	}
	gone.renamed = true
	return p.reloaded[gone.position]
}

// isUntouched reports an image that stays as it is, in an archive that changes.
func (s side) isUntouched(before side) bool {
	if s.path != before.path || !s.isSameBoard(before) || s.source.Image == nil || s.source.Dump != nil {
		return false
	}
	return bytes.Equal(s.source.Image.Bytes(), before.source.Image.Bytes())
}
