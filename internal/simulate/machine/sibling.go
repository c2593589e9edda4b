package machine

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/prose"
	"fwkit/internal/simulate/irisc"
	"fwkit/internal/simulate/locate"
)

// This file finds the landmarks in a sibling: a build from the same source as a listed one.

func (b *Build) loadSibling(image *fwimage.Image) (*program, error) {
	segments, err := b.segmentsOf(image)
	if err != nil {
		return nil, err
	}
	anchors, err := b.anchors()
	if err != nil {
		return nil, err
	}
	code := listingsOf(segments)
	found := locate.Find(code, anchors, b.votesOfStructure(image, code))
	p := &program{build: b, addresses: map[locate.Landmark]uint32{}, closed: map[Topic]error{}}
	for landmark, place := range found {
		if _, _, isInCode := code.At(place.Address); isInCode {
			p.addresses[landmark] = place.Address
		}
	}
	if err := p.lacks(essential); err != nil {
		return nil, err
	}
	for topic, need := range needsOf {
		p.closed[topic] = p.lacks(slices.Concat(need.found, need.unchanged))
		changed := slices.DeleteFunc(slices.Clone(need.unchanged), func(l locate.Landmark) bool { return found[l].Unchanged })
		if p.closed[topic] == nil && len(changed) > 0 {
			p.closed[topic] = fmt.Errorf("its code differs in %s", names(changed))
		}
	}
	return p, p.load(segments)
}

func (p *program) lacks(landmarks []locate.Landmark) error {
	missing := slices.DeleteFunc(slices.Clone(landmarks), func(l locate.Landmark) bool { return p.addresses[l] != 0 })
	switch len(missing) {
	case 0:
		return nil
	case len(essential):
		return errors.New("none of that build's routines is found in its code")
	}
	return fmt.Errorf("these are not found in its code: %s", names(missing))
}

func names(landmarks []locate.Landmark) string { return strings.Join(prose.Words(landmarks), ", ") }

func listingsOf(segments []segment) locate.Code {
	code := make(locate.Code, len(segments))
	for i, segment := range segments {
		code[i] = irisc.NewListing(segment.address, segment.data)
	}
	return code
}

// votesOfStructure reads the entry table, and follows the first call of the start-up code.
func (b *Build) votesOfStructure(image *fwimage.Image, code locate.Code) map[locate.Landmark]uint32 {
	votes := map[locate.Landmark]uint32{}
	entries := entryTable(image)
	for landmark, slot := range b.entrySlots {
		if address, found := entries[slot]; found {
			votes[landmark] = address
		}
	}
	callers := map[locate.Landmark]uint32{portsClear: votes[portsStart], queuesClear: votes[queuesStart]}
	const secondStage = 1
	if len(code) > secondStage && code[secondStage].Len() > 1 {
		callers[bootStart] = code[secondStage].Address(1)
	}
	for landmark, from := range callers {
		if routine, found := code.FirstCallee(from); found {
			votes[landmark] = routine
		}
	}
	return votes
}

// entryTable returns the addresses at which the processors start, by the word that gets each.
func entryTable(image *fwimage.Image) map[uint32]uint32 {
	entries := map[uint32]uint32{}
	for _, section := range image.Sections() {
		if section.Type != fwimage.SectionJumpAddresses {
			continue
		}
		for pair := range slices.Chunk(section.Payload, 2*wordBytes) {
			if len(pair) == 2*wordBytes {
				entries[binary.BigEndian.Uint32(pair)] = binary.BigEndian.Uint32(pair[wordBytes:])
			}
		}
	}
	return entries
}

func (b *Build) anchors() ([]locate.Anchor, error) {
	text, err := buildFiles.ReadFile(b.anchorFile)
	if err != nil {
		return nil, err
	}
	var anchors []locate.Anchor
	for lines := json.NewDecoder(bytes.NewReader(text)); lines.More(); {
		var anchor locate.Anchor
		if err := lines.Decode(&anchor); err != nil {
			return nil, fmt.Errorf("%s: %w", b.anchorFile, err)
		}
		anchors = append(anchors, anchor)
	}
	return anchors, nil
}

// LearnAnchors returns the file with the anchors of a listed build, and its name below this package.
func LearnAnchors(image *fwimage.Image) (name string, text []byte, err error) {
	build := BuildOf(image)
	if build == nil {
		return "", nil, fmt.Errorf("no file in builds/ has the digest %s; write one first", image.CodeDigest())
	}
	segments, err := build.segmentsOf(image)
	if err != nil {
		return "", nil, err
	}
	anchors, err := locate.Learn(listingsOf(segments), build.landmarks)
	if err != nil {
		return "", nil, err
	}
	var lines bytes.Buffer
	for _, anchor := range anchors {
		if err := json.NewEncoder(&lines).Encode(anchor); err != nil {
			return "", nil, err
		}
	}
	return build.anchorFile, lines.Bytes(), nil
}
