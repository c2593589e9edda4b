package simulate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"fwkit/internal/prose"
)

const (
	notOffered = " (not offered)"
	unknown    = "unknown"
)

// Fact is one part of an answer, in words. No fact holds a GUID or a MAC, so
// facts can be published, and compared between cards.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Known reports a fact that the model could find out.
func (f Fact) Known() bool { return f.Value != unknown }

// Facts returns what holds for the whole card. Every answer has the same names, in the same order.
func (a *Answer) Facts() []Fact {
	facts := []Fact{
		{"Ports", fmt.Sprint(a.NumPorts)},
		{"Offers mixed protocols", yesOrNo(a.DPDP)},
		{"Accepts mixed protocols", yesOrNo(a.AcceptsIBWithEth)},
		{"GUIDs made from MAC", yesOrNo(a.GUIDsFromMAC)},
	}
	if a.PCI != nil {
		return append(facts, a.PCI.facts()...)
	}
	for _, fact := range new(PCI).facts() {
		facts = append(facts, Fact{fact.Name, unknown})
	}
	return facts
}

func (p *PCI) facts() []Fact {
	sriov := "off"
	if p.SRIOV != nil {
		sriov = fmt.Sprintf("%s of %s each", prose.Plural(p.SRIOV.TotalVFs, "VF"), p.SRIOV.BAR2)
		if p.SRIOV.Answering != p.SRIOV.TotalVFs {
			sriov += fmt.Sprintf(", of which %d answer", p.SRIOV.Answering)
		}
	}
	return []Fact{
		{"PCI device", p.Device},
		{"PCI class", p.Class},
		{"BAR sizes", fmt.Sprint(p.BAR0, " and ", p.BAR2)},
		{"Function-level reset", yesOrNo(p.FunctionLevelReset)},
		{"SR-IOV", sriov},
	}
}

// Facts returns what holds for one port. Every port has the same names, in the same order.
func (p Port) Facts() []Fact {
	facts := []Fact{
		{"Offers", p.String()},
		{"Accepts", cmp.Or(protocolNames(p.Accepts), "nothing")},
		{"Suggests", p.suggestionPhrase()},
		{"Senses the protocol", yesOrNo(p.DefaultSense)},
		{"InfiniBand speeds", p.speedsPhrase()},
		{"Module power", p.ModuleWatts.String()},
	}
	for _, protocol := range Protocols() {
		transmit, receive := "not started", "not started"
		if p.SerDes == nil {
			transmit, receive = unknown, unknown
		}
		if wiring := p.SerDes[protocol]; wiring != nil {
			transmit = lanesPhrase(wiring.TxSerDes, wiring.TxPolarity)
			receive = lanesPhrase(wiring.RxSerDes, wiring.RxPolarity)
		}
		facts = append(facts, Fact{protocol.Name() + " TX lanes", transmit}, Fact{protocol.Name() + " RX lanes", receive})
	}
	return facts
}

// suggestionPhrase must not let a reader hope for a protocol that the port lacks.
func (p Port) suggestionPhrase() string {
	if !slices.Contains(p.Offers(), p.SuggestedType) {
		return p.SuggestedType.Name() + notOffered
	}
	return p.SuggestedType.Name()
}

func (p Port) speedsPhrase() string {
	speeds := cmp.Or(strings.Join(prose.Words(p.IBSpeeds), ", "), unknown)
	if !p.InfiniBand {
		return speeds + notOffered
	}
	return speeds
}

func lanesPhrase(serdes, polarity Lanes) string {
	return fmt.Sprintf("SerDes %s, polarity %s", serdes, polarity)
}

func protocolNames(protocols []Protocol) string {
	var names []string
	for _, protocol := range protocols {
		names = append(names, protocol.Name())
	}
	return strings.Join(names, " or ")
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
