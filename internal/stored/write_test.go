package stored

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

const smallSector, largeSector = 4 << 10, 64 << 10

// randomSettings has the live copy in either place or nowhere, and perhaps an older one that has kept its magic.
func randomSettings(random *rand.Rand) Settings {
	spec := testimage.Default()
	spec.ConfigSectors, spec.ConfigPad = 1+random.IntN(4), random.IntN(3)
	s := Settings{Area: AreaIn(spec.Image(), 2<<20<<random.IntN(2))}.Erased()
	for i := range s.Copies {
		if random.IntN(3) > 0 {
			s.Copies[i] = testimage.StoredCopy(s.Area.Size, testimage.RandomRecords(random, s.Area.Size))
		}
		if random.IntN(3) == 0 {
			clear(s.Copies[i][s.Area.Size-len(magic):])
		}
	}
	s.Records = judge.Must(Parse(s.Copies))
	return s
}

// cutShort returns what a step may have done when the power fails: its start, its end, or any of its bytes.
func cutShort(step Step, random *rand.Rand) [][]Step {
	half := len(step.Data) / 2
	var scattered []Step
	for i := range step.Data {
		if random.IntN(2) == 0 {
			scattered = append(scattered, Step{step.Action, step.Address + i, step.Data[i : i+1]})
		}
	}
	return [][]Step{
		nil, scattered,
		{{step.Action, step.Address, step.Data[:half]}}, {{step.Action, step.Address + half, step.Data[half:]}},
	}
}

func TestACutAnywhereLeavesTheOldSettingsOrTheNew(t *testing.T) {
	for seed := range 200 {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		s := randomSettings(random)
		wanted := s.Records.With(LinkTypes(InfiniBand), nil)
		if seed%10 == 0 {
			wanted = Records{}
		}
		steps := judge.Must(s.StepsTo(wanted, smallSector))
		for i, step := range steps {
			inside := func(start int) bool { return start <= step.Address && step.Address+len(step.Data) <= start+s.Area.Size }
			if !slices.ContainsFunc(s.Area.Starts[:], inside) {
				t.Fatalf("seed %d: a step at %#x is outside the copies", seed, step.Address)
			}
			for _, part := range cutShort(step, random) {
				left, err := Parse(s.After(slices.Concat(steps[:i], part)))
				if err != nil || !left.Equal(s.Records) && !left.Equal(wanted) {
					t.Fatalf("seed %d: a cut in step %d leaves %v, %v", seed, i, left.Values(), err)
				}
			}
		}
		if !judge.Must(Parse(s.After(steps))).Equal(wanted) {
			t.Fatalf("seed %d: the steps do not arrive", seed)
		}
	}
}

func TestUnknownRecordsAndBitsAreKept(t *testing.T) {
	unknown := testimage.Record{Kind: 0x3001, Port: 7, Word: 5, More: []uint32{6}}
	before := testimage.StoredArea(unknown, testimage.Record{Kind: portTypeKind, Port: 1, Word: 0xabcdef01})
	after := testimage.StoredArea(unknown, testimage.Record{Kind: portTypeKind, Port: 1, Word: 0xabcdef02})
	changed := judge.Must(Parse(Copies{before})).With(Values{"LINK_TYPE_P1": 2}, nil)
	if !changed.Equal(judge.Must(Parse(Copies{after}))) {
		t.Errorf("%x", changed.list)
	}
}

func TestLargeSectorsAreNeverErased(t *testing.T) {
	s := Settings{Area: AreaIn(testimage.Default().Image(), 2<<20)}.Erased()
	for _, portType := range []PortType{Ethernet, InfiniBand} { // Each takes a copy that is still blank.
		steps := judge.Must(s.StepsTo(OfPortTypes(portType), largeSector))
		if slices.ContainsFunc(steps, func(step Step) bool { return step.Action == Erase }) {
			t.Fatal("it erases")
		}
		s.Copies = s.After(steps)
	}
	if _, err := s.StepsTo(OfPortTypes(Auto), largeSector); err == nil {
		t.Error("a used copy is written again")
	}
	if !judge.Must(Parse(s.After(judge.Must(s.StepsTo(Records{}, largeSector))))).Empty() {
		t.Error("the settings cannot be forgotten")
	}
}

func TestAResetCuresACorruptAreaAndRevivesNothing(t *testing.T) {
	s := Settings{Status: Corrupt, Err: ErrCorrupt, Area: AreaIn(testimage.Default().Image(), 2<<20)}
	s.Copies = Copies{fromFirmware(), fromFirmware()}
	s.Copies[0][s.Area.Size-10] ^= 1
	steps := judge.Must(s.StepsTo(Records{}, smallSector))
	for i := range steps {
		if left, _ := Parse(s.After(steps[:i])); !left.Empty() {
			t.Fatalf("after %d steps the idle copy is live", i)
		}
	}
	if after := s.After(steps); !bytes.Equal(slices.Concat(after[:]...), blank(2*s.Area.Size)) {
		t.Error("the copies are not erased")
	}
}
