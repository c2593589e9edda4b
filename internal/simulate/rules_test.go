package simulate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/simulate"
	"fwkit/profiles/fieldmap"
)

func storedForRules(stored []simulate.PortType) []offer.PortType {
	if len(stored) == 1 {
		stored = slices.Repeat(stored, 2)
	}
	same := map[simulate.PortType]offer.PortType{
		simulate.IB: offer.InfiniBand, simulate.Eth: offer.Ethernet, simulate.Auto: offer.Auto,
	}
	var types []offer.PortType
	for _, portType := range stored {
		types = append(types, same[portType])
	}
	return types
}

// disagreements lists what the rules say otherwise than the firmware.
func disagreements(rules offer.Card, answer *simulate.Answer) []string {
	if len(rules.Ports) != answer.NumPorts {
		return []string{fmt.Sprintf("%d ports, not %d", len(rules.Ports), answer.NumPorts)}
	}
	var found []string
	for i, port := range answer.Ports {
		ruled := rules.Ports[i]
		for what, agrees := range map[string]bool{
			"InfiniBand": ruled.InfiniBand == offer.AnswerOf(port.InfiniBand),
			"Ethernet":   ruled.Ethernet == offer.AnswerOf(port.Ethernet),
			"dead":       ruled.Dead() == !port.Usable(),
			"refused":    ruled.Refused == (len(port.Refused()) > 0),
			"speeds":     !port.InfiniBand || slices.Equal(ruled.InfiniBandSpeeds, prose.Words(port.IBSpeeds)),
			"power":      port.ModuleWatts == simulate.UnknownWatts || ruled.ModuleWatts == float64(port.ModuleWatts),
		} {
			if !agrees {
				found = append(found, fmt.Sprintf("%s: the rules say %+v, and the firmware %v", what, ruled, port.Facts()[:6]))
			}
		}
	}
	return found
}

func TestOurRulesAgreeWithTheFirmware(t *testing.T) {
	bases := boards(t)
	for seed := range variations(50) {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		values := randomSettings(random)
		stored := randomPortTypes(random)
		image := with(bases[seed%len(bases)], values)

		// The image keeps its old text, which must not count.
		rules := offer.Of(nil, fieldmap.Bind(image, nil)).WithStored(storedForRules(stored)...)
		for _, disagreement := range disagreements(rules, ask(t, image, stored...)) {
			t.Errorf("seed %d, with %q stored: %s\n%v", seed, stored, disagreement, values)
		}
	}
}
