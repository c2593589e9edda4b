package fieldmap_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simvendor"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

var families = flag.Int("families", 10, "simulated families for each number of references")

const requestsPerFamily = 40

func learnFrom(vendor *simvendor.Vendor, boards ...simvendor.Board) *fieldmap.Map {
	var references []*fieldmap.Reference
	for _, board := range boards {
		references = append(references, judge.Must(fieldmap.NewReference(vendor.Spec(board).Image())))
	}
	// Through the file, so that it is tested too.
	return judge.Must(fieldmap.Parse(judge.Must(fieldmap.Learn(references)).Format()))
}

// oracle says by brute force, a bit at a time, what the references decide.
type oracle struct {
	boards []simvendor.Board
	bits   []oracleBit
}

type oracleBit struct {
	set    []bool
	owners []string
}

func (o *oracle) like(board simvendor.Board, key string) int {
	return slices.IndexFunc(o.boards, func(other simvendor.Board) bool { return inicfg.Equal(key, other[key], board[key]) })
}

func newOracle(vendor *simvendor.Vendor, boards []simvendor.Board) *oracle {
	o := &oracle{boards: boards}
	likes, pinWords := map[string][]int{}, []int{}
	for _, key := range vendor.Keys() {
		if words := vendor.Words(key); simvendor.IsPinWord(key) && len(words) > 0 {
			pinWords = append(pinWords, words...) // their values give them away
			continue
		}
		for _, board := range boards {
			likes[key] = append(likes[key], o.like(board, key))
		}
	}
	var tables [][]uint32
	for _, board := range boards {
		var values []uint32
		for _, word := range vendor.Tables(board)[0] {
			values = append(values, word.Value)
		}
		tables = append(tables, values)
	}
	for n := range 32 * len(tables[0]) {
		var bit oracleBit
		for _, table := range tables {
			bit.set = append(bit.set, table[n/32]>>(n%32)&1 != 0)
		}
		if !slices.Contains(bit.set, !bit.set[0]) || slices.Contains(pinWords, n/32) {
			continue
		}
	keys:
		for key, like := range likes {
			for r := range boards {
				if bit.set[r] != bit.set[like[r]] {
					continue keys
				}
			}
			on, off := o.like(simvendor.Board{key: "true"}, key), o.like(simvendor.Board{key: "false"}, key)
			if inicfg.Describe("", key).Type == inicfg.Boolean && on >= 0 && off >= 0 && bit.set[on] == bit.set[off] {
				continue // the default is one of the two
			}
			bit.owners = append(bit.owners, key)
		}
		o.bits = append(o.bits, bit)
	}
	return o
}

// decides reports whether every key that could own a bit that key could own
// predicts the same for the wanted board.
func (o *oracle) decides(from, to simvendor.Board, key string) bool {
	if o.like(from, key) < 0 || o.like(to, key) < 0 {
		return false
	}
	moves := false
	for _, bit := range o.bits {
		if !slices.Contains(bit.owners, key) {
			continue
		}
		moves = true
		for _, owner := range bit.owners {
			if r := o.like(to, owner); r < 0 || bit.set[r] != bit.set[o.like(to, key)] {
				return false
			}
		}
	}
	return moves
}

type tally struct{ cases, exact, merged, wrong, decided, missed int }

// simulate asks, of a board that is no reference, for values that references
// have, or for any value if there is one reference.
func simulate(references, jointBits int) (sum tally) {
	for seed := range uint64(*families) {
		seed += uint64(references) << 32
		vendor, random := simvendor.New(seed, jointBits), rand.New(rand.NewPCG(seed, 1))
		boards := make([]simvendor.Board, references)
		for i := range boards {
			boards[i] = vendor.Board()
		}
		keys, target := vendor.Keys(), maps.Clone(boards[0])
		for range 5 {
			vendor.Change(target, keys[random.IntN(len(keys))])
		}
		view, oracle := bind(vendor.Spec(target).Image(), learnFrom(vendor, boards...)), newOracle(vendor, boards)
		for asked := 0; asked < requestsPerFamily; {
			key := keys[random.IntN(len(keys))]
			source := boards[random.IntN(references)]
			if references == 1 {
				source = maps.Clone(source)
				vendor.Change(source, key)
			}
			value, stated := source[key]
			if inicfg.Equal(key, value, target[key]) {
				continue
			}
			asked++
			wish := set(key, value)
			wish.Unset = !stated
			result := judge.Must(view.Merge([]fieldmap.Wish{wish}, nil))
			// A key without effect has no bit to solve, though it may vary with another's.
			decided := len(vendor.Words(key)) > 0 && oracle.decides(target, edited(target, wish.Edit), key)
			sum.add(vendor, target, result, decided)
		}
	}
	return sum
}

func edited(board simvendor.Board, edits ...inicfg.Edit) simvendor.Board {
	board = maps.Clone(board)
	for _, e := range edits {
		if board[e.Key] = e.Value; e.Unset {
			delete(board, e.Key)
		}
	}
	return board
}

func (sum *tally) add(vendor *simvendor.Vendor, target simvendor.Board, result fieldmap.Compilation, decided bool) {
	count := func(n *int, condition bool) {
		if condition {
			*n++
		}
	}
	solved := result.View != nil
	sum.cases++
	count(&sum.exact, solved && len(result.Along) == 0)
	count(&sum.merged, solved && len(result.Along) > 0)
	count(&sum.decided, decided)
	count(&sum.missed, decided && (!solved || len(result.Along) > 0))
	count(&sum.wrong, solved && !slices.Equal(result.View.Tables()[0], vendor.Tables(edited(target, slices.Concat(result.Edits, result.Along)...))[0]))
}

// docs/learning.md publishes this test's log, with -families 100.
func TestSimulatedVendors(t *testing.T) {
	for _, references := range []int{1, 2, 4, 8, 16, 32} {
		t.Run(fmt.Sprint(references), func(t *testing.T) {
			t.Parallel()
			single := simulate(references, 0)
			if single.wrong > 0 || single.missed > 0 || (references >= 8 && single.decided == 0) {
				t.Errorf("%+v", single)
			}
			if testing.Verbose() {
				t.Logf("%2d references: one key a bit %+v; ten two-key bits %+v", references, single, simulate(references, 10))
			}
		})
	}
}

func TestSimulatedTwinsGiveAnOEMBoardInfiniBand(t *testing.T) {
	vpiPatch, _ := profiles.LookupPatch("vpi")
	for seed := range uint64(5 * *families) {
		vendor := simvendor.New(seed, 0)
		ethernet, vpi, oem := vendor.Twins()
		request := profiles.Request{Patches: []profiles.Patch{vpiPatch}, Maps: []*fieldmap.Map{learnFrom(vendor, ethernet, vpi)}, Allow: []inicfg.Category{inicfg.Wiring}}
		result := judge.Must(profiles.Apply(vendor.Spec(oem).Image(), request))
		board := simvendor.BoardOf(result.Config)
		if result.Count(profiles.TextOnly) > 0 || !slices.Equal(result.Image.Tables()[0], vendor.Tables(board)[0]) {
			t.Fatalf("seed %d: %+v, %v", seed, result.Keys[0], result.Obstacles)
		}
		if board["mellanox_qdr_ib_support"] != "true" || board["gpio_mode0"] != oem["gpio_mode0"] {
			t.Fatalf("seed %d: the board is not the OEM's with InfiniBand", seed)
		}
	}
}
