package profiles

import (
	"testing"

	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// judgeWith judges the promises of a patch on an Ethernet board, with a stand-in for the model.
func judgeWith(name string, ask func(rules offer.Offer, isInput bool) offer.Offer) (*job, *Offer, []Unmet) {
	board, _ := LookupBoard("dell-mcx384a")
	patch, _ := LookupPatch(name)
	image := testimage.OfINI(board.Config.Bytes()).Image()
	result := judge.Must(Apply(image, Request{Patches: []Patch{patch}}))
	j := newJob(firmware.OfImage("", image), Request{})
	offers, unmet := j.judgePromises([]unit{{patch: patch}}, firmware.OfImage("", result.Image),
		func(f *firmware.Firmware, _ stored.Records) offer.Offer { return ask(offer.ByRules(f), f == j.input) })
	return j, offers, unmet
}

func TestNoAnswerIsNeverAPass(t *testing.T) {
	limit := &simulate.NoAnswerError{Cause: simulate.ModelLimit, Reason: "it ran too long", Listed: true}
	stop := &simulate.NoAnswerError{Cause: simulate.FirmwareStopped, Reason: "it gave up", Listed: true}
	inSibling := &simulate.NoAnswerError{Cause: simulate.ModelLimit, Reason: "it ran too long"}
	for name, c := range map[string]struct {
		input, output                  error
		disagreements, unmet, warnings int
	}{
		"only the input answers":   {output: limit, disagreements: 1},
		"so too in a sibling":      {output: inSibling, warnings: 1},
		"neither can be asked":     {input: limit, output: limit, warnings: 1},
		"only the new image stops": {input: limit, output: stop, disagreements: 1},
		"both stop":                {input: stop, output: stop, unmet: 2},
	} {
		j, offers, unmet := judgeWith("vpi", func(o offer.Offer, isInput bool) offer.Offer {
			o.Silence = c.output
			if isInput {
				o.Silence = c.input
			}
			if o.Silence == nil {
				o.Model = &simulate.Answer{}
			}
			return o
		})
		if len(offers.Disagreements) != c.disagreements || len(unmet) != c.unmet || len(j.warnings) != c.warnings {
			t.Errorf("%s: %q, %v, %q", name, offers.Disagreements, unmet, j.warnings)
		}
	}
}

func TestTheModelIsAskedOnlyAboutWhatItSees(t *testing.T) {
	judgeWith("56gbe", func(o offer.Offer, _ bool) offer.Offer {
		t.Error("the model was asked")
		return o
	})
}
