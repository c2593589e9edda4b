package simulate_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
)

// agreeWithAskfw compares the JSON of the two models, so that a field that one of them lacks shows too.
func agreeWithAskfw(t *testing.T, image *fwimage.Image, types ...stored.PortType) {
	var linkTypes []string
	for _, portType := range types {
		if portType == stored.Auto {
			portType = "vpi"
		}
		linkTypes = append(linkTypes, string(portType))
	}
	options := []string{"--pci"}
	if linkTypes != nil {
		options = append(options, "--link-type", strings.Join(linkTypes, ","))
	}
	theirs := judge.AskfwWith(t, image.Bytes(), options...)
	answer, err := simulate.Ask(image, stored.OfPortTypes(types...))
	if err == nil && strings.Contains(theirs.Reason, "hung near") {
		t.Skip("askfw gives up after a tenth of our steps")
	}
	if theirs.Answered != (err == nil) {
		t.Fatalf("our error is %v, and that of askfw is %q", err, theirs.Reason)
	}
	if err != nil {
		t.Logf("neither answers: %v; %s", err, theirs.Reason)
		return
	}
	t.Logf("with %q stored: %s", types, answer)
	ours := judge.Must(json.Marshal(answer))
	if !reflect.DeepEqual(inAskfwsForm(t, answer), decode(t, theirs.JSON)) {
		t.Errorf("we answer\n%s\nand askfw answers\n%s", ours, theirs.JSON)
	}
}

// inAskfwsForm leaves out what only a sibling build needs.
func inAskfwsForm(t *testing.T, answer *simulate.Answer) map[string]any {
	fields := decode(t, judge.Must(json.Marshal(answer)))
	delete(fields, "listed_build")
	delete(fields, "unknown")
	return fields
}

func decode(t *testing.T, text []byte) map[string]any {
	var fields map[string]any
	if err := json.Unmarshal(text, &fields); err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestAgreesWithAskfwOnTheRealImage(t *testing.T) { agreeWithAskfw(t, realImage(t)) }

func TestAgreesWithAskfwOnVariations(t *testing.T) {
	count := judge.Seeds(3) // askfw needs seconds for each
	bases := boards(t)
	for seed := 1; seed <= count; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			image := with(bases[seed%len(bases)], randomSettings(random))
			image = withFlippedBits(image, random, oneOf(random, 0, 10, 200))
			agreeWithAskfw(t, image, randomPortTypes(random)...)
		})
	}
}
