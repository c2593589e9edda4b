// Package locate finds known routines in a build that it has never seen.
//
// Learn makes anchors from a known build. They are hashes of runs of instructions, and hold no code.
// Find lets them vote on each address in another build.
package locate

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

	"fwkit/internal/simulate/irisc"
)

// Landmark names an instruction that is to be found.
type Landmark string

// Code has the code sections of an image, in its order.
type Code []*irisc.Listing

// At returns the instruction at an address. A later section lies on top of an earlier one.
func (c Code) At(address uint32) (section, n int, found bool) {
	for section := len(c) - 1; section >= 0; section-- {
		if n, found := c[section].At(address); found {
			return section, n, true
		}
	}
	return 0, 0, false
}

// FirstCallee returns the first routine that the code calls from an address on.
func (c Code) FirstCallee(address uint32) (routine uint32, found bool) {
	section, n, found := c.At(address)
	for ; found && n < c[section].Len(); n++ {
		if routine, isCall := c[section].Callee(n); isCall {
			return routine, true
		}
	}
	return 0, false
}

// kind says what an anchor covers.
type kind string

const (
	routine kind = "routine" // the whole routine that holds the landmark
	near    kind = "near"    // a short run that holds the landmark
	caller  kind = "caller"  // a short run that holds a call of the landmark
)

// Anchor is a run of instructions that the known build has only once.
type Anchor struct {
	Landmark Landmark `json:"landmark"`
	Kind     kind     `json:"kind"`
	Section  int      `json:"section"`
	Length   int      `json:"length"`
	// Aim is the landmark, or its call, counted from the start of the run.
	Aim int `json:"aim"`
	// Head is a quick hash of the first few instructions, and Hash covers them all.
	Head uint32 `json:"head"`
	Hash string `json:"hash"`
}

func (a Anchor) hashAt(code *irisc.Listing, start int) string {
	shapes := code.Shapes()[start : start+a.Length]
	if a.Kind == routine {
		shapes = code.RoutineShapes(start, start+a.Length)
	}
	data, _ := binary.Append(nil, binary.BigEndian, shapes) // It takes every slice of numbers.
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// onlyMatch returns the start of the anchor's run, if the code has it exactly once.
func (a Anchor) onlyMatch(code *irisc.Listing, heads headIndex) (start int, found bool) {
	candidates := heads[a.Head]
	if len(candidates) > mostCandidates {
		return 0, false
	}
	matches := 0
	for _, candidate := range candidates {
		if candidate+a.Length <= code.Len() && a.hashAt(code, candidate) == a.Hash {
			start = candidate
			matches++
		}
	}
	return start, matches == 1
}

const (
	headLength = 8
	// mostCandidates bounds the work on code that repeats itself.
	mostCandidates = 64
)

func headOf(shapes []uint32) uint32 {
	const multiplier = 0x9e3779b1
	var head uint32
	for _, shape := range shapes[:headLength] {
		head = (head ^ head>>15 ^ shape) * multiplier
	}
	return head
}

// headIndex has the places at which a head stands.
type headIndex map[uint32][]int

// indexHeads looks for the heads of the anchors in one section.
func indexHeads(code *irisc.Listing, section int, anchors []Anchor) headIndex {
	heads := headIndex{}
	var mayBeWanted [1 << 16]bool // by the upper half, which spares most lookups in the map
	for _, anchor := range anchors {
		if anchor.Section == section {
			heads[anchor.Head] = nil
			mayBeWanted[anchor.Head>>16] = true
		}
	}
	shapes := code.Shapes()
	for n := 0; len(heads) > 0 && n+headLength <= len(shapes); n++ {
		head := headOf(shapes[n:])
		if !mayBeWanted[head>>16] {
			continue
		}
		if places, isWanted := heads[head]; isWanted && len(places) <= mostCandidates {
			heads[head] = append(places, n)
		}
	}
	return heads
}

// matches calls visit for each anchor that the code has exactly once.
func matches(code Code, anchors []Anchor, visit func(anchor Anchor, start int)) {
	for section, listing := range code {
		heads := indexHeads(listing, section, anchors)
		for _, anchor := range anchors {
			if anchor.Section != section {
				continue
			}
			if start, found := anchor.onlyMatch(listing, heads); found {
				visit(anchor, start)
			}
		}
	}
}
