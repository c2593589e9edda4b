package stored

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"fwkit/internal/crc"
)

// Action is something that is done to a flash.
type Action int

// The actions.
const (
	// Erase sets all bits of the one sector at the address.
	Erase Action = iota
	// Program clears bits, and erases nothing.
	Program
	// Compare reads, and must find exactly the data.
	Compare
)

// Step is an action at a physical address. The Data of an Erase is the sector as it will be.
type Step struct {
	Action  Action
	Address int
	Data    []byte
}

// ErrFull reports records that the area cannot hold.
var ErrFull = errors.New("the area of the stored settings is full")

func blank(size int) []byte { return bytes.Repeat([]byte{erased}, size) }

// Lay returns the two copies of an area that holds these records, and has never held others.
func (a Area) Lay(records Records) (Copies, error) {
	content, err := Settings{Area: a}.nextCopy(records)
	return Copies{content, blank(a.Size)}, err
}

// nextCopy returns the copy that is to take over from the live one.
func (s Settings) nextCopy(records Records) ([]byte, error) {
	list := slices.Concat(records.list...)
	room := s.Area.Size - headerSize
	if len(list) > room {
		return nil, ErrFull
	}
	header := make([]byte, headerSize)
	header[headerWordsAt] = headerSize / wordSize
	header[sectorsAt] = byte(s.Area.sectors)
	header[versionAt] = formatVersion
	copy(header[headerSize-len(magic):], magic)
	if live, _ := s.Copies.live(); s.ShowsFormat() {
		copy(header, s.Copies[live][room:])
		be.PutUint32(header[compactionsAt:], be.Uint32(header[compactionsAt:])+1)
	}
	be.PutUint16(header[2:], crc.Of(header[wordSize:]))
	return slices.Concat(list, blank(room-len(list)), header), nil
}

// StepsTo returns the steps after which the flash holds the records. They are those of the firmware's own
// compaction, so a cut anywhere leaves the old settings or the new. sectorSize is what one Erase takes.
func (s Settings) StepsTo(records Records, sectorSize int) ([]Step, error) {
	steps, err := s.stepsToNextCopy(records, sectorSize)
	// An empty list is better than an erased area, because it goes on showing the format.
	canKeepList := err == nil && s.ShowsFormat()
	if records.Empty() && !canKeepList {
		return s.stepsToErased(sectorSize), nil
	}
	return steps, err
}

func (s Settings) stepsToNextCopy(records Records, sectorSize int) ([]Step, error) {
	content, err := s.nextCopy(records)
	if err != nil {
		return nil, err
	}
	live, hasLive := s.Copies.live()
	idle := 0
	if hasLive {
		idle = 1 - live
	}
	steps, err := s.erase(idle, sectorSize)
	if err != nil {
		return nil, err
	}
	start := s.Area.Starts[idle]
	headerAt := len(content) - headerSize
	magicAt := len(content) - len(magic)
	steps = append(steps, program(start, slices.Concat(records.list...))...)
	steps = append(steps,
		Step{Program, start + headerAt, content[headerAt:magicAt]},
		Step{Compare, start, slices.Concat(content[:magicAt], blank(len(magic)))},
		Step{Program, start + magicAt, []byte(magic)},
		Step{Compare, start, content},
	)
	if hasLive {
		steps = append(steps, s.retire(live))
	}
	return steps, nil
}

// stepsToErased also cures a corrupt area. The second copy goes first, or its old settings would come back.
func (s Settings) stepsToErased(sectorSize int) []Step {
	var steps []Step
	for _, number := range []int{1, 0} {
		if bytes.HasSuffix(s.Copies[number], []byte(magic)) {
			steps = append(steps, s.retire(number))
		}
		// Where the sectors are too large for that, a copy without its magic is as good as erased.
		erasing, _ := s.erase(number, sectorSize)
		steps = append(steps, erasing...)
	}
	return steps
}

// retire clears the magic of a copy.
func (s Settings) retire(copyNumber int) Step {
	return Step{Program, s.Area.end(copyNumber) - len(magic), make([]byte, len(magic))}
}

// erase returns the steps that leave the used part of a copy blank, and touch no byte outside that copy.
// The sector with the magic goes first, so that no copy with half of its records can become live.
func (s Settings) erase(copyNumber, sectorSize int) ([]Step, error) {
	start, end := s.Area.Starts[copyNumber], s.Area.end(copyNumber)
	copyStart := end - s.Area.sectors*s.Area.sectorSize
	fits := sectorSize > 0 && end%sectorSize == 0 && start-start%sectorSize >= copyStart
	switch {
	case !fits && bytes.Equal(s.Copies[copyNumber], blank(s.Area.Size)):
		return nil, nil
	case !fits:
		return nil, fmt.Errorf("this flash erases %d KiB at a time, which would reach beyond the stored settings",
			sectorSize>>10)
	}
	var steps []Step
	for ; end > start; end -= sectorSize {
		steps = append(steps, Step{Erase, end - sectorSize, blank(sectorSize)})
	}
	return steps, nil
}

// program cuts data into pieces that fit on a command line.
func program(address int, data []byte) []Step {
	const pieceSize = 1 << 10
	var steps []Step
	for piece := range slices.Chunk(data, pieceSize) {
		steps = append(steps, Step{Program, address, piece})
		address += len(piece)
	}
	return steps
}

// After returns the copies as the steps leave them.
func (s Settings) After(steps []Step) Copies {
	copies := Copies{slices.Clone(s.Copies[0]), slices.Clone(s.Copies[1])}
	for _, step := range steps {
		for number, start := range s.Area.Starts {
			step.apply(copies[number], start)
		}
	}
	return copies
}

// apply acts on the part of a flash that begins at an address.
func (step Step) apply(part []byte, start int) {
	for i, value := range step.Data {
		at := step.Address + i - start
		switch {
		case at < 0 || at >= len(part):
		case step.Action == Erase:
			part[at] = erased
		case step.Action == Program:
			part[at] &= value
		}
	}
}
