package simulate_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
)

// disagreements lists what the rules say otherwise than the firmware.
func disagreements(t *testing.T, image *fwimage.Image, types []stored.PortType) []string {
	// The image keeps the text that it had before its bits were changed, so the rules must not see it.
	rules := offer.ByRules(firmware.OfLayers("", fieldmap.Layers{View: fieldmap.Bind(image, nil)}))
	rules = rules.WithStored(stored.OfPortTypes(types...))
	answer := ask(t, image, types...)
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
				found = append(found, fmt.Sprintf("%s: the rules say %+v, and the firmware %v", what, ruled, port.Facts()))
			}
		}
	}
	return found
}

// The firmware looks at the type types for port 2 even on a card that has no such port.
func TestOurRulesAgreeOnAnEthernetCardWithOnePort(t *testing.T) {
	image := with(vpiImage(t), settings{"num_of_ports": 1, "hca_header_class_code": classEthernet})
	for _, second := range []stored.PortType{stored.InfiniBand, stored.Ethernet, stored.Auto} {
		types := []stored.PortType{stored.InfiniBand, second}
		for _, disagreement := range disagreements(t, image, types) {
			t.Errorf("with %q stored: %s", types, disagreement)
		}
	}
}

func TestOurRulesAgreeWithTheFirmware(t *testing.T) {
	bases := boards(t)
	for seed := range judge.Seeds(50) {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		values := randomSettings(random)
		types := randomPortTypes(random)
		image := with(bases[seed%len(bases)], values)
		for _, disagreement := range disagreements(t, image, types) {
			t.Errorf("seed %d, with %q stored: %s\n%v", seed, types, disagreement, values)
		}
	}
}
