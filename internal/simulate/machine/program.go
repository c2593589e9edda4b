package machine

import (
	"errors"
	"fmt"

	lru "github.com/hashicorp/golang-lru/v2"

	"fwkit/fwimage"
	"fwkit/internal/simulate/irisc"
	"fwkit/internal/simulate/locate"
)

// ErrUnknownBuild reports an image whose code is neither that of a listed build, nor close enough to one.
var ErrUnknownBuild = errors.New("the model cannot run this firmware build")

// program is the code of one build, ready to run. It is never changed.
type program struct {
	// build is the listed build that has this code, or of which it is a sibling.
	build    *Build
	isListed bool
	code     *memory
	// addresses lacks the landmarks that were not found, and closed says which topics that costs.
	addresses   map[locate.Landmark]uint32
	closed      map[Topic]error
	nextSection uint32
}

type loadedProgram struct {
	program *program
	err     error
}

// programs has the last few by their digests, because loading is the slowest part of a run.
var programs, _ = lru.New[string, loadedProgram](4) // Only a size below 1 is an error.

// Check gives ErrUnknownBuild, with what is missing, unless the model finds its way in an image's code.
// For a topic that is closed there, it gives the reason.
func Check(image *fwimage.Image, topics ...Topic) error {
	if BuildOf(image) != nil {
		return nil
	}
	p, err := programOf(image)
	for _, topic := range topics {
		if err == nil {
			err = p.closed[topic]
		}
	}
	return err
}

func programOf(image *fwimage.Image) (*program, error) {
	loaded, isCached := programs.Get(image.CodeDigest())
	if !isCached {
		loaded.program, loaded.err = loadProgram(image)
		programs.Add(image.CodeDigest(), loaded)
	}
	return loaded.program, loaded.err
}

func loadProgram(image *fwimage.Image) (*program, error) {
	if build := BuildOf(image); build != nil {
		return build.loadOwn(image)
	}
	var problem error
	for _, build := range Builds() {
		sibling, err := build.loadSibling(image)
		if err == nil {
			return sibling, nil
		}
		problem = fmt.Errorf("%w: it is not %s, and %w", ErrUnknownBuild, build.Name, err)
	}
	return nil, problem
}

func (b *Build) loadOwn(image *fwimage.Image) (*program, error) {
	segments, err := b.segmentsOf(image)
	if err != nil {
		return nil, err
	}
	p := &program{build: b, isListed: true, addresses: b.landmarks}
	return p, p.load(segments)
}

func (p *program) load(segments []segment) error {
	p.code = new(memory)
	for _, segment := range segments {
		p.code.writeBytes(segment.address, segment.data)
	}
	getter := make([]byte, wordBytes)
	p.code.readBytes(p.addresses[nextSectionGetter], getter)
	if listing := irisc.NewListing(0, getter); listing.Len() > 0 {
		if address, reads := listing.ReadsAt(0); reads {
			p.nextSection = address
			return nil
		}
	}
	return fmt.Errorf("its %s reads no variable", nextSectionGetter)
}
