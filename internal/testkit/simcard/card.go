// Package simcard is a simulated ConnectX-3 behind a stand-in for mstflint and
// mstconfig, for tests. A card is a folder: its flash, with two striped slots, and
// its state. The stand-in follows what mstflint's source is documented to do.
//
// Create makes a card, Card.Update injects faults, and Mstflint and Mstconfig are
// the programs' main functions. They find a card as $SIMCARD_DIR/DEVICE.
package simcard

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"fwkit/fwimage"
)

// Step is a point at which a Fault can strike.
type Step string

// The steps, in the order of a flash.
const (
	AtQuery      Step = "query"
	AtHardware   Step = "hardware"
	AtFirstRead  Step = "read1"
	AtSecondRead Step = "read2"
	AtBurnStart  Step = "burn-start"
	AtBurnMiddle Step = "burn-middle"
	AtMagic      Step = "magic"     // the new image is whole but for its magic
	AtOldMagic   Step = "old-magic" // both images have their magic
	AtBurnEnd    Step = "burn-end"
	AtReadBack   Step = "read3"
)

// Fault is a way to fail.
type Fault string

// The faults.
const (
	Crash    Fault = "crash"     // dies, and leaves the lock taken if it has it
	Hang     Fault = "hang"      // waits until a file named go appears in the card's folder
	PowerCut Fault = "power-cut" // the card answers no more
	Flip     Fault = "flip"      // one bit is read or written wrong
	Lie      Fault = "lie"       // stops there, and reports success
	DiskFull Fault = "disk-full" // a read is saved in part, with no error
)

// State is all of a card but its flash.
type State struct {
	Hardware  fwimage.Hardware
	Running   string
	Locked    bool
	PowerOff  bool
	Faults    map[Step]Fault
	Reads     int
	Calls     [][]string
	Burns     int
	WatchDir  string
	AtWriting []string // what WatchDir held at the first write
}

// Card is a simulated card's folder.
type Card struct{ Dir string }

const flashSize = 2 << 20

var magic = []byte("MTFW\x8c\xdf\xd0\x00\xde\xad\x92\x70\x41\x54\xbe\xef")

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Create makes a ConnectX-3 Pro that holds image, or with nil an erased one.
func Create(dir string, image []byte) Card {
	c := Card{dir}
	must(os.MkdirAll(dir, 0o777))
	flash, state := bytes.Repeat([]byte{0xff}, flashSize), State{Hardware: fwimage.Hardware{ID: 0x1f7}}
	if parsed, err := fwimage.Parse(image); err == nil {
		for at, b := range image {
			flash[physical(at, parsed.ChunkSize(), 0)] = b
		}
		state.Running = parsed.Info().Version.String()
	}
	must(os.WriteFile(c.path("flash"), flash, 0o666))
	c.save(state)
	return c
}

func (c Card) path(name string) string { return filepath.Join(c.Dir, name) }

// State returns the card's state.
func (c Card) State() (state State) {
	text, err := os.ReadFile(c.path("state.json"))
	must(errors.Join(err, json.Unmarshal(text, &state)))
	return state
}

func (c Card) save(state State) {
	text, _ := json.Marshal(state)
	must(os.WriteFile(c.path("state.new"), text, 0o666))
	must(os.Rename(c.path("state.new"), c.path("state.json")))
}

// Update changes the card's state.
func (c Card) Update(change func(*State)) {
	state := c.State()
	change(&state)
	c.save(state)
}

// Flash returns the raw flash, as a chip programmer reads it.
func (c Card) Flash() []byte {
	flash, err := os.ReadFile(c.path("flash"))
	must(err)
	return flash
}

func (c Card) write(at int, data []byte) {
	file, err := os.OpenFile(c.path("flash"), os.O_WRONLY, 0)
	must(err)
	_, err = file.WriteAt(data, int64(at))
	must(errors.Join(err, file.Close()))
}

func physical(logical, chunk, slot int) int {
	if chunk == 0 {
		return logical
	}
	return (2*(logical/chunk)+slot)*chunk + logical%chunk
}

// magics lists the places on the flash at which an image starts.
func magics(flash []byte) (starts []int) {
	for at := 0; at < len(flash); at = max(2*at, 0x10000) {
		if bytes.HasPrefix(flash[at:], magic) {
			starts = append(starts, at)
		}
	}
	return starts
}

// Boots returns the image that the card would boot, or nil. No CRC is checked.
func (c Card) Boots() *fwimage.Image {
	flash := c.Flash()
	starts := magics(flash)
	if starts == nil {
		return nil
	}
	logical := flash
	if word := binary.BigEndian.Uint32(flash[starts[0]+0x28:]); word&8 != 0 {
		chunk := 1 << (16 + word&7)
		logical = nil
		for at := starts[0]; at+chunk <= len(flash); at += 2 * chunk {
			logical = append(logical, flash[at:at+chunk]...)
		}
	}
	image, err := fwimage.Parse(logical)
	if err == nil {
		image, err = fwimage.Parse(logical[:image.Size()])
	}
	if err != nil {
		return nil
	}
	return image
}
