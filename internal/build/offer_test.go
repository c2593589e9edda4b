package build

import (
	"errors"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/simulate"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

// ethernetOnly stands in for a firmware that ignores the settings.
func ethernetOnly(*fwimage.Image, ...simulate.PortType) (*simulate.Answer, error) {
	port := simulate.Port{Number: 1, Ethernet: true, Accepts: []simulate.Protocol{simulate.Ethernet}}
	second := port
	second.Number = 2
	return &simulate.Answer{NumPorts: 2, Ports: []simulate.Port{port, second}}, nil
}

func TestTheFirmwareWins(t *testing.T) {
	result := judge.Must(Apply(baseOf(ethernetBoard().Image()), curated("vpi")))
	result.findOffer(ethernetOnly)
	shortfall, ok := errors.AsType[*ShortfallError](result.Shortfall())
	if !ok || len(shortfall.Disagreements) != 1 || len(shortfall.Unmet) != 1 {
		t.Fatalf("the shortfall is %v", result.Shortfall())
	}
	if result.Offer.After.String() != "Ethernet" || shortfall.Unmet[0].Promise != profiles.PromiseInfiniBand {
		t.Errorf("the card offers %s, and %v", result.Offer.After, shortfall)
	}
}

func TestNoAnswerIsNeverAPass(t *testing.T) {
	limit := &simulate.NoAnswerError{Cause: simulate.ModelLimit, Reason: "it ran too long"}
	for _, inputAnswers := range []bool{true, false} {
		result := judge.Must(Apply(baseOf(ethernetBoard().Image()), curated("vpi")))
		result.findOffer(func(image *fwimage.Image, _ ...simulate.PortType) (*simulate.Answer, error) {
			if inputAnswers && image == result.Base.Image {
				return ethernetOnly(image)
			}
			return nil, limit
		})
		warned := strings.Contains(strings.Join(result.Warnings, " "), "could not be asked")
		refused := result.Shortfall() != nil
		if result.Offer.FromFirmware || refused != inputAnswers || warned == inputAnswers {
			t.Errorf("the input answers: %t; shortfall: %v; warnings: %q", inputAnswers, result.Shortfall(), result.Warnings)
		}
	}
}

func TestInputThatDoesNotStartIsNotBlamedOnTheRules(t *testing.T) {
	result := judge.Must(Apply(baseOf(ethernetBoard().Image()), curated("vpi")))
	result.findOffer(func(*fwimage.Image, ...simulate.PortType) (*simulate.Answer, error) {
		return nil, &simulate.NoAnswerError{Cause: simulate.FirmwareStopped, Reason: "it gave up"}
	})
	err := result.Shortfall()
	if err == nil || !strings.Contains(err.Error(), "the input does not start") || len(result.Offer.Disagreements) > 0 {
		t.Errorf("the shortfall is %v", err)
	}
}

func TestTheFirmwareIsAskedOnlyAboutVisiblePromises(t *testing.T) {
	result := judge.Must(Apply(baseOf(ethernetBoard().Image()), curated("56gbe", "sriov")))
	result.findOffer(func(*fwimage.Image, ...simulate.PortType) (*simulate.Answer, error) {
		t.Error("the firmware was asked")
		return nil, simulate.ErrUnknownBuild
	})
}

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
