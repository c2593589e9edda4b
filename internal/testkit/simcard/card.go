// Package simcard is a small stand-in for mstflint and a card. It lets the tests of package flash run on a
// machine with only Go, and it has the faults that package chip cannot show: an mstflint that lies, fails
// or crashes at a given step, and a full disk. It makes none of mstflint's checks.
//
// A card is a folder, whose path is its name for -d. Create makes one, and Mstflint is the program.
package simcard

import (
	"encoding/json"
	"os"
	"path/filepath"
)

// Step is a point at which a Fault can strike.
type Step string

// The steps, in the order of a flash.
const (
	AtQuery      Step = "query"
	AtHardware   Step = "hardware"
	AtFirstRead  Step = "read1"
	AtSecondRead Step = "read2"
	// AtEveryRead strikes at the raw reads too.
	AtEveryRead Step = "every-read"
	AtBurnStart Step = "burn-start"
	AtBurnEnd   Step = "burn-end" // the new image is written
	AtReadBack  Step = "read3"
)

// Fault is a way to fail.
type Fault string

// The faults.
const (
	Fail     Fault = "fail"      // reports an error and ends cleanly
	Crash    Fault = "crash"     // dies
	Flip     Fault = "flip"      // one bit is read or written wrong
	Lie      Fault = "lie"       // does not do the step, and reports success
	DiskFull Fault = "disk-full" // a read is saved in part, with no error
)

// State is all of a card. Its chip is a ConnectX-3 Pro.
type State struct {
	// Image is nil for an erased flash.
	Image  []byte
	Faults map[Step]Fault
	Reads  int
	Burns  int
}

// Card is a simulated card's folder.
type Card struct{ Dir string }

// Create makes a card that holds an image.
func Create(dir string, image []byte) Card {
	card := Card{dir}
	must(os.MkdirAll(dir, 0o777))
	card.save(State{Image: image})
	return card
}

// State returns the card's state.
func (c Card) State() State {
	text, err := os.ReadFile(filepath.Join(c.Dir, "state.json"))
	must(err)
	var state State
	must(json.Unmarshal(text, &state))
	return state
}

// Update changes the card's state.
func (c Card) Update(change func(*State)) {
	state := c.State()
	change(&state)
	c.save(state)
}

func (c Card) save(state State) {
	text, err := json.Marshal(state)
	must(err)
	must(os.WriteFile(filepath.Join(c.Dir, "state.json"), text, 0o666))
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
