package render

import (
	"cmp"
	"fmt"

	"fwkit/internal/simulate"
	"fwkit/internal/stored"
)

// ModelCaveat goes with every answer of the model.
const ModelCaveat = "These are the answers of a model, which cannot show that a link comes up."

// Simulation prints what an image's code answers on a card with these stored settings.
func (p *Printer) Simulation(name string, answer *simulate.Answer, records stored.Records) {
	const width = 25
	p.line(span{strong, name})
	p.line(span{caution, ModelCaveat})
	for _, caveat := range answer.Caveats() {
		p.hanging(span{}, span{caution, caveat})
	}
	p.Blank()
	p.field(width, "Stored port types", cmp.Or(records.DescribePortTypes(), "none"))
	for _, fact := range answer.Facts() {
		p.field(width, fact.Name, fact.Value)
	}
	p.field(width, "Node GUID", answer.NodeGUID.String())

	for _, port := range answer.Ports {
		p.Blank()
		p.line(span{strong, fmt.Sprint("Port ", port.Number)})
		if len(port.Offers()) == 0 {
			p.line(span{danger, "  This port will not work, because it offers the driver no protocol."})
		} else if !port.Usable() {
			p.line(span{danger, "  This port will not work, because it refuses to start with what it offers."})
		}
		for _, fact := range port.Facts() {
			p.field(width, "  "+fact.Name, fact.Value)
		}
		p.field(width, "  GUID", port.GUID.String())
		p.field(width, "  MAC", port.MAC.String())
	}
}
