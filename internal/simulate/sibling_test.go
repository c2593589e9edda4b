package simulate_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/simulate"
	"fwkit/internal/simulate/machine"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func asPlainChip(image *fwimage.Image) *fwimage.Image {
	return judge.Must(fwimage.Parse(testimage.WithChip(image, 0x1003, fwimage.Hardware{ID: 0x1f5, Revision: 1})))
}

func relinked(t testing.TB, image *fwimage.Image, how judge.Relinking) *fwimage.Image {
	return judge.Must(fwimage.Parse(judge.Relink(t, image.Bytes(), how)))
}

// withoutTopics takes from an answer of askfw what a sibling has left unknown.
func withoutTopics(fields map[string]any, open []simulate.Unknown) map[string]any {
	for _, unknown := range open {
		if unknown.Topic == machine.PCI {
			fields["pci"] = nil
			continue
		}
		name := map[machine.Topic]string{machine.Wiring: "serdes", machine.ModulePower: "module_watts"}[unknown.Topic]
		for _, port := range fields["ports"].([]any) {
			port.(map[string]any)[name] = nil
		}
	}
	return fields
}

// askSiblings fails on any answer that is neither askfw's nor unknown.
func askSiblings(t *testing.T, count int, busy bool) (located, complete int) {
	bases := boards(t)
	for seed := 1; seed <= count; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		values := randomSettings(random)
		delete(values, "num_of_ports") // The text states it.
		image := with(bases[seed%len(bases)], values)
		theirs := judge.AskfwWith(t, image.Bytes(), "--pci")
		sibling := relinked(t, image, judge.Relinking{Seed: seed, Share: 0.03 + 0.12*random.Float64(), Busy: busy})
		if random.IntN(2) == 0 {
			sibling = asPlainChip(sibling)
		}
		answer, err := simulate.Ask(sibling, stored.Records{})
		if err != nil {
			t.Logf("seed %d: %v", seed, err)
			continue
		}
		located++
		if len(answer.Unknown) == 0 {
			complete++
		}
		want := withoutTopics(decode(t, theirs.JSON), answer.Unknown)
		if got := inAskfwsForm(t, answer); answer.Listed || !reflect.DeepEqual(got, want) {
			t.Errorf("seed %d: we answer\n%v\nand askfw answers\n%v", seed, got, want)
		}
	}
	t.Logf("of %d siblings, %d are located and %d are complete", count, located, complete)
	return located, complete
}

func TestSiblingsAnswerAsAskfwDoesBeforeRelinking(t *testing.T) {
	t.Parallel()
	count := judge.Seeds(3)
	if _, complete := askSiblings(t, count, false); 10*complete < 9*count {
		t.Error("fewer than 9 in 10 are complete")
	}
}

func TestChangedRoutinesCostTheirTopicAlone(t *testing.T) {
	t.Parallel()
	count := judge.Seeds(3)
	if located, complete := askSiblings(t, count, true); 10*located < 9*count || complete == located {
		t.Error("want 9 in 10 located, and some of them with a topic that is unknown")
	}
}

func TestABuildThatCannotBeLocatedNamesWhatIsMissing(t *testing.T) {
	data := bytes.Clone(judge.RealImage(t))
	for _, section := range realImage(t).Sections() {
		if section.Type == fwimage.SectionJumpAddresses {
			at := section.Offset + bytes.Index(data[section.Offset:], []byte{0, 0x30, 0, 0})
			data[at+3] = 4 // The entry table now votes against the hashes.
		}
	}
	_, err := simulate.Ask(judge.Must(fwimage.Parse(testimage.Reseal(data))), stored.Records{})
	if !errors.Is(err, simulate.ErrUnknownBuild) || !strings.HasSuffix(err.Error(), "its code: ports_start") {
		t.Errorf("got %v", err)
	}
}

func TestASiblingMustGiveBackWhatItsImageStates(t *testing.T) {
	dell := judge.Must(testimage.Recompiled(realImage(t), judge.Read(t, "ini/dell-mcx384a.ini")))
	sibling := relinked(t, with(dell, settings{"num_of_ports": 1}), judge.Relinking{Share: 0.05})
	_, err := simulate.Ask(sibling, stored.Records{})
	if !errors.Is(err, simulate.ErrUnknownBuild) || !strings.Contains(err.Error(), "number of ports") {
		t.Errorf("got %v", err)
	}
}

// FuzzCode changes instructions at random, so that what the model finds may do anything.
// The boot code is not packed, and every processor calls into it.
func FuzzCode(f *testing.F) {
	image := realImage(f)
	var plainCode []fwimage.Section
	for _, section := range image.Sections() {
		if section.Type.IsCode() && (section.Param>>31 == 0 || section.Type == fwimage.SectionBoot) {
			plainCode = append(plainCode, section)
		}
	}
	for seed := range 6 {
		f.Add([]byte(fmt.Sprint(seed)))
	}
	f.Fuzz(func(t *testing.T, seed []byte) {
		random := rand.New(rand.NewChaCha8(sha256.Sum256(seed)))
		data := bytes.Clone(image.Bytes())
		for range oneOf(random, 1, 5, 30, 200) {
			section := oneOf(random, plainCode...)
			if random.IntN(100) == 0 {
				section = oneOf(random, image.Sections()...)
			}
			word := data[section.Offset+8+4*random.IntN(section.Length/4-2):]
			old := binary.BigEndian.Uint32(word)
			binary.BigEndian.PutUint32(word, oneOf(random, random.Uint32(), old^1<<random.IntN(32), old&0xffff0000|0xfffb))
		}
		changed, err := fwimage.Parse(testimage.Reseal(data))
		if err != nil {
			return
		}
		answer, err := simulate.Ask(changed, stored.Records{})
		isExplained := errors.As(err, new(*simulate.NoAnswerError)) || errors.Is(err, simulate.ErrUnknownBuild)
		if (answer != nil) == isExplained {
			t.Errorf("got %v and %v, want either an answer or the reason for none", answer, err)
		}
	})
}
