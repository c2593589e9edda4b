package build

import (
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func TestTheRealFirmwareAgreesWithTheRules(t *testing.T) {
	hawk3 := judge.Must(fwimage.Parse(judge.RealImage(t)))
	dell := judge.Must(testimage.Recompiled(hawk3, judge.Read(t, "ini/dell-mcx384a.ini")))

	result := judge.Must(Apply(baseOf(dell), curated("vpi", "high-power-optics")))
	after := result.Offer.After
	if !result.Offer.FromFirmware || result.Shortfall() != nil || result.Offer.Before.String() != "Ethernet" ||
		after.String() != "InfiniBand (to FDR) or Ethernet" || after.Ports[1].ModuleWatts != 3.5 {
		t.Errorf("the Dell: %+v, %v", result.Offer, result.Shortfall())
	}

	result = judge.Must(Apply(baseOf(hawk3), curated("vpi")))
	if !result.Offer.FromFirmware || len(result.Offer.Disagreements) > 0 || len(result.Unmet) != 1 ||
		!strings.Contains(result.Unmet[0].Reason, "HAWK3") {
		t.Errorf("a HAWK3 board: %+v, %v", result.Offer, result.Shortfall())
	}
}
