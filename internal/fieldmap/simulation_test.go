package fieldmap_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simvendor"
	"fwkit/profiles"
	public "fwkit/profiles/fieldmap"
)

// These tests learn a map from a simulated vendor's boards, and use it to change one key on
// another board. The vendor's own compiler then says what the tables should have become.

var families = flag.Int("families", 10, "how many vendors to simulate for each number of references")

const requestsPerFamily = 40

// learnFrom learns a map, and passes it through its file format so that this is tested too.
func learnFrom(vendor *simvendor.Vendor, boards ...simvendor.Board) *fieldmap.Map {
	var references []*fieldmap.Reference
	for _, board := range boards {
		image := vendor.Spec(board).Image()
		references = append(references, judge.Must(fieldmap.NewReference(image)))
	}
	learnt := judge.Must(fieldmap.Learn(references))
	return judge.Must(fieldmap.Parse(learnt.Format()))
}

// tally counts what became of the requests.
type tally struct {
	cases   int
	exact   int // solved, and no other key changed
	merged  int // solved, with other keys that came along
	wrong   int // solved, but the vendor's compiler gives other tables
	decided int // the oracle says that the references decide it
	missed  int // decided, but not solved exactly
}

// simulation is one vendor with its reference boards, and another board to change.
type simulation struct {
	vendor *simvendor.Vendor
	random *rand.Rand
	keys   []string
	boards []simvendor.Board
	target simvendor.Board
	view   *fieldmap.View // the target's image with the learnt map
	oracle *oracle
}

func newSimulation(seed uint64, references, twoKeyBits int) *simulation {
	vendor := simvendor.New(seed, twoKeyBits)
	s := &simulation{vendor: vendor, random: rand.New(rand.NewPCG(seed, 1)), keys: vendor.Keys()}
	for range references {
		s.boards = append(s.boards, vendor.Board())
	}
	s.target = maps.Clone(s.boards[0])
	for range 5 {
		vendor.Change(s.target, s.randomKey())
	}
	image := vendor.Spec(s.target).Image()
	s.view = bind(image, learnFrom(vendor, s.boards...))
	s.oracle = newOracle(vendor, s.boards)
	return s
}

func (s *simulation) randomKey() string { return s.keys[s.random.IntN(len(s.keys))] }

// randomWish asks for a value that some reference has and the target does not. If there
// is only one reference, it asks for any value.
func (s *simulation) randomWish() fieldmap.Wish {
	for {
		key := s.randomKey()
		source := s.boards[s.random.IntN(len(s.boards))]
		if len(s.boards) == 1 {
			source = maps.Clone(source)
			s.vendor.Change(source, key)
		}
		value, stated := source[key]
		if !inicfg.Equal(key, value, s.target[key]) {
			wish := set(key, value)
			wish.Unset = !stated
			return wish
		}
	}
}

// request compiles one wish and counts the outcome.
func (s *simulation) request(wish fieldmap.Wish, total *tally) {
	result := judge.Must(s.view.Merge([]fieldmap.Wish{wish}, nil))
	solved := result.View != nil
	exact := solved && len(result.Along) == 0

	total.cases++
	if exact {
		total.exact++
	} else if solved {
		total.merged++
	}
	if solved && !s.vendorAgrees(result) {
		total.wrong++
	}
	// A key without effect has no bit to solve, though it may vary with another key's bit.
	hasEffect := len(s.vendor.Words(wish.Key)) > 0
	if hasEffect && s.oracle.decides(s.target, edited(s.target, wish.Edit), wish.Key) {
		total.decided++
		if !exact {
			total.missed++
		}
	}
}

// vendorAgrees reports whether the vendor compiles the edited text to the same tables.
func (s *simulation) vendorAgrees(result fieldmap.Compilation) bool {
	board := edited(s.target, slices.Concat(result.Edits, result.Along)...)
	return slices.Equal(result.View.Tables()[0], s.vendor.Tables(board)[0])
}

func edited(board simvendor.Board, edits ...inicfg.Edit) simvendor.Board {
	board = maps.Clone(board)
	for _, e := range edits {
		if e.Unset {
			delete(board, e.Key)
		} else {
			board[e.Key] = e.Value
		}
	}
	return board
}

func simulate(references, twoKeyBits int) tally {
	var total tally
	firstSeed := uint64(references) << 32 // Each number of references gets vendors of its own.
	for family := range uint64(*families) {
		s := newSimulation(firstSeed+family, references, twoKeyBits)
		for range requestsPerFamily {
			s.request(s.randomWish(), &total)
		}
	}
	return total
}

// docs/learning.md publishes this test's log, with -families 100.
func TestSimulatedVendors(t *testing.T) {
	for _, references := range []int{1, 2, 4, 8, 16, 32} {
		t.Run(fmt.Sprint(references), func(t *testing.T) {
			t.Parallel()
			total := simulate(references, 0)
			if total.wrong > 0 {
				t.Errorf("wrong bits were written: %+v", total)
			}
			if total.missed > 0 {
				t.Errorf("requests that the references decide were not solved: %+v", total)
			}
			if references >= 8 && total.decided == 0 {
				t.Errorf("the oracle decided nothing, so it checks nothing: %+v", total)
			}
			if testing.Verbose() {
				withTwoKeyBits := simulate(references, 10)
				t.Logf("%2d references: one key a bit %+v; ten two-key bits %+v", references, total, withTwoKeyBits)
			}
		})
	}
}

func TestSimulatedTwinsGiveAnOEMBoardInfiniBand(t *testing.T) {
	vpiPatch, _ := profiles.LookupPatch("vpi")
	for seed := range uint64(5 * *families) {
		vendor := simvendor.New(seed, 0)
		ethernet, vpi, oem := vendor.Twins()
		request := profiles.Request{
			Patches: []profiles.Patch{vpiPatch},
			Maps:    []*public.Map{(*public.Map)(learnFrom(vendor, ethernet, vpi))},
			Allow:   []inicfg.Category{inicfg.Wiring},
		}
		result := judge.Must(profiles.Apply(vendor.Spec(oem).Image(), request))
		if result.Count(profiles.TextOnly) > 0 {
			t.Fatalf("seed %d: the patch was not compiled: %v", seed, result.Obstacles)
		}
		board := simvendor.BoardOf(result.Config)
		if !slices.Equal(result.Image.Tables()[0], vendor.Tables(board)[0]) {
			t.Fatalf("seed %d: the vendor compiles the patched text to other tables", seed)
		}
		if board["mellanox_qdr_ib_support"] != "true" || board["gpio_mode0"] != oem["gpio_mode0"] {
			t.Fatalf("seed %d: the board is not the OEM's with InfiniBand", seed)
		}
	}
}
