package config

import (
	"fwkit/internal/offer"
	"fwkit/internal/simulate"
)

// PortTypesForModel turns stored port types into those that the model takes. It
// always gives two, because the firmware looks at the second even on a card with
// one port. A port that is not given is auto, which counts as nothing stored.
func PortTypesForModel(stored []offer.PortType) []simulate.PortType {
	types := []simulate.PortType{simulate.Auto, simulate.Auto}
	for i := range min(len(stored), len(types)) {
		types[i] = simulate.PortType(TypeWord(stored[i]))
	}
	return types
}
