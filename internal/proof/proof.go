// Package proof lets the code of a sibling build confirm or refute the places of the built-in map.
//
// It changes one key at a time, in a copy of the image, and asks the model. A word is confirmed if the answers
// change just as on the build that the map was made for, and refuted if they do not.
package proof

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/keys"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
)

// proofs has the last few by their builds, because one needs a few dozen runs of the model.
var proofs, _ = lru.New[string, *fieldmap.Map](16) // Only a size below 1 is an error.

// Applied returns the firmware, read through what its own code shows. That is the firmware itself if a built-in
// map knows its build, or if the model cannot run it.
func Applied(f *firmware.Firmware) *firmware.Firmware {
	if f.Image == nil || f.View.OfMappedBuild() || !simulate.Knows(f.Image) {
		return f
	}
	builtin := fieldmap.Builtin()[0]
	// All else that a probe depends on is set by the starting values.
	build := fmt.Sprint(f.Chip(), fieldmap.BuildOf(f.Image), hasKnownChain(f.Image, builtin))
	proof, isCached := proofs.Get(build)
	if !isCached {
		confirmed, err := runProbes(f.Image, builtin)
		if err != nil {
			return f
		}
		proof = builtin.Proof(f.View, confirmed)
		proofs.Add(build, proof)
	}
	return f.WithMaps(slices.Concat([]*fieldmap.Map{proof}, f.Maps))
}

// Verdicts lists the probed keys whose words a firmware's own code confirms, and those that it refutes.
func Verdicts(f *firmware.Firmware) (confirmed, refuted []string) {
	view := Applied(f).View
	for _, p := range probes {
		if view.ConfirmedByCode(p.key) {
			confirmed = append(confirmed, p.key)
		}
		if view.RefutedByCode(p.key) {
			refuted = append(refuted, p.key)
		}
	}
	return confirmed, refuted
}

func hasKnownChain(image *fwimage.Image, m *fieldmap.Map) bool {
	return m.Force(image.Tables(), "sriov_en", 1)
}

// runProbes says of each key that the model can see here whether it acts as it should.
func runProbes(image *fwimage.Image, m *fieldmap.Map) (confirmed map[string]bool, err error) {
	start, err := startingImage(image, m)
	if err != nil {
		return nil, err
	}
	before, err := factsOf(start)
	if errors.Is(err, simulate.ErrPortCount) {
		return map[string]bool{keys.PortCountKey: false}, nil
	}
	if err != nil {
		return nil, err
	}
	if !hasKnownChain(image, m) {
		delete(before, "SR-IOV") // That would say nothing about the code.
	}
	outcomes := make([]outcome, len(probes))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range probes {
		workers.Go(func() error {
			outcomes[i] = p.run(start, m, before)
			return nil
		})
	}
	confirmed = map[string]bool{}
	err = workers.Wait()
	for i, p := range probes {
		if outcomes[i] != unseen {
			confirmed[p.key] = outcomes[i] == asExpected
		}
	}
	return confirmed, err
}

// startingImage gives the image's code the same board to run on, whichever board it was made for.
func startingImage(image *fwimage.Image, m *fieldmap.Map) (*fwimage.Image, error) {
	tables := image.Tables()
	for key, value := range startingValues {
		m.Force(tables, key, value) // A key that has no place here is not probed either.
	}
	const textOfNoBoard = "[HCA]\n"
	start, err := image.WithSettings(tables, []byte(textOfNoBoard))
	if err != nil {
		return nil, err
	}
	return start.WithIdentity(startingIdentity)
}

// facts has the values of an answer by their names. It lacks those that are unknown.
type facts map[string]string

func factsOf(image *fwimage.Image) (facts, error) {
	answer, err := simulate.Ask(image, stored.Records{})
	if err != nil {
		return nil, err
	}
	known := facts{}
	add := func(prefix string, some []simulate.Fact) {
		for _, fact := range some {
			if fact.Known() {
				known[prefix+fact.Name] = fact.Value
			}
		}
	}
	add("", answer.Facts())
	for _, port := range answer.Ports {
		add(fmt.Sprint(port.Number, ": "), port.Facts())
	}
	return known, nil
}

type outcome int

const (
	unseen outcome = iota
	asExpected
	otherwise
)

func (p probe) run(start *fwimage.Image, m *fieldmap.Map, before facts) outcome {
	isSeen := false
	for name := range p.changes {
		isSeen = isSeen || before[name] != ""
	}
	after, err := p.factsAfter(start, m)
	switch {
	case !isSeen, errors.Is(err, errNoPlace):
		return unseen
	case err != nil:
		return otherwise
	}
	for name, old := range before {
		wanted, shouldChange := p.changes[name]
		now, isKnown := after[name]
		if shouldChange && (now != wanted || old == wanted) || !shouldChange && isKnown && now != old {
			return otherwise
		}
	}
	return asExpected
}

var errNoPlace = errors.New("the image lacks the key's place")

func (p probe) factsAfter(start *fwimage.Image, m *fieldmap.Map) (facts, error) {
	tables := start.Tables()
	if !m.Force(tables, p.key, p.value) {
		return nil, errNoPlace
	}
	changed, err := start.WithSettings(tables, nil)
	if err != nil {
		return nil, err
	}
	return factsOf(changed)
}
