package offer

import (
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/simulate"
	"fwkit/internal/testkit/judge"
)

func TestTheFirmwareWins(t *testing.T) {
	config := judge.Must(inicfg.Parse([]byte("[HCA]\nnum_of_ports = 1\nhca_header_class_code = 0x028000\n")))
	port := simulate.Port{Number: 1, Ethernet: true, Accepts: []simulate.Protocol{simulate.Ethernet}}
	ethernetOnly := &simulate.Answer{NumPorts: 1, Ports: []simulate.Port{port}}
	o := ByRules(firmware.OfText("", config)).withModel(ethernetOnly, nil)
	if o.String() != "Ethernet" || o.Meets(InfiniBand) != No || len(o.Disagreements) != 1 {
		t.Errorf("the card offers %s, with the disagreements %q", o, o.Disagreements)
	}
}
