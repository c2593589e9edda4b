package locate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A window is a run of instructions, by how many of them come before its aim.
type window struct{ before, length int }

// Each window holds its aim, so that nothing can come between the two. One change on either side of the aim
// leaves enough windows whole.
var (
	windowsFromAim = []window{{0, 8}, {0, 16}, {0, 40}}
	windowsUpToAim = []window{{7, 8}, {15, 16}, {39, 40}}
	windowsOfCall  = []window{{0, 12}, {11, 12}}
)

// callsPerLandmark is about how many calls get anchors.
const callsPerLandmark = 8

type site struct{ section, n int }

// Learn returns anchors for the landmarks of a known build.
func Learn(code Code, landmarks map[Landmark]uint32) ([]Anchor, error) {
	l := learner{code: code, calls: callsByRoutine(code)}
	for _, landmark := range slices.Sorted(maps.Keys(landmarks)) {
		if err := l.propose(landmark, landmarks[landmark]); err != nil {
			return nil, err
		}
	}
	var unique []Anchor
	matches(code, l.proposed, func(anchor Anchor, _ int) { unique = append(unique, anchor) })
	slices.SortStableFunc(unique, func(a, b Anchor) int { return cmp.Compare(a.Landmark, b.Landmark) })
	return unique, nil
}

func callsByRoutine(code Code) map[uint32][]site {
	calls := map[uint32][]site{}
	for section, listing := range code {
		for n := range listing.Len() {
			if callee, isCall := listing.Callee(n); isCall {
				calls[callee] = append(calls[callee], site{section, n})
			}
		}
	}
	return calls
}

type learner struct {
	code     Code
	calls    map[uint32][]site
	proposed []Anchor
}

func (l *learner) propose(landmark Landmark, address uint32) error {
	section, n, found := l.code.At(address)
	if !found {
		return fmt.Errorf("the image has no code at %#x, where %s should be", address, landmark)
	}
	aim := site{section, n}
	start, end := l.routineAround(aim)
	l.add(landmark, routine, aim, window{before: n - start, length: end - start})
	l.add(landmark, near, aim, windowsFromAim...)
	if n > start { // What comes before a routine may differ between builds.
		l.add(landmark, near, aim, windowsUpToAim...)
	}
	calls := l.calls[address]
	for i := 0; i < len(calls); i += max(len(calls)/callsPerLandmark, 1) {
		l.add(landmark, caller, calls[i], windowsOfCall...)
	}
	return nil
}

func (l *learner) routineAround(aim site) (start, end int) {
	listing := l.code[aim.section]
	isStart := func(n int) bool { return l.calls[listing.Address(n)] != nil || listing.OpensRoutine(n) }
	start, end = aim.n, aim.n+1
	for start > 0 && !isStart(start) {
		start--
	}
	for end < listing.Len() && !isStart(end) {
		end++
	}
	return start, end
}

func (l *learner) add(landmark Landmark, kind kind, aim site, windows ...window) {
	listing := l.code[aim.section]
	for _, w := range windows {
		start := aim.n - w.before
		if start < 0 || w.length < headLength || start+w.length > listing.Len() {
			continue
		}
		anchor := Anchor{Landmark: landmark, Kind: kind, Section: aim.section, Length: w.length, Aim: w.before}
		anchor.Head = headOf(listing.Shapes()[start:])
		anchor.Hash = anchor.hashAt(listing, start)
		if !slices.Contains(l.proposed, anchor) { // A copy is not a second vote.
			l.proposed = append(l.proposed, anchor)
		}
	}
}
