package review_test

import (
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/compare"
	"fwkit/internal/fieldmap"
	"fwkit/internal/render"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func withBits(image []byte, place fieldmap.Place, value uint32) []byte {
	parsed := judge.Must(fwimage.Parse(image))
	tables := parsed.Tables()
	testimage.SetField(tables, place, value)
	return judge.Must(parsed.WithSettings(tables, nil)).Bytes()
}

func TestAnotherOfferFailsEvenIfUnexplainedBitsAreAllowed(t *testing.T) {
	vendorImage := judge.RealImage(t)
	r := newRepo(t)
	r.allow(compare.UnexplainedBits, compare.Drift)
	r.write("card.bin", vendorImage)
	r.commit()

	// The bit after that of the DDR key gives DDR too, and no key is known for it.
	unnamed := testimage.PlaceOf("mellanox_ddr_ib_support")
	unnamed.Bit++
	r.write("card.bin", withBits(vendorImage, unnamed, 1))
	report := r.expect([]string{"HEAD"}, "card.bin modified dangerous offer")
	for format, show := range map[string]func(*render.Printer){
		"text":     func(p *render.Printer) { p.Review(report, r.request.Policy, false) },
		"Markdown": func(p *render.Printer) { p.ReviewMarkdown(report, r.request.Policy, false) },
		"GitHub":   func(p *render.Printer) { p.ReviewGitHub(report, r.request.Policy) },
		"JSON":     func(p *render.Printer) { r.check(render.JSON(p, report)) },
	} {
		var output strings.Builder
		show(render.New(&output))
		if !strings.Contains(output.String(), "SDR, DDR") {
			t.Errorf("the new speeds are missing from the %s:\n%s", format, &output)
		}
	}

	r.write("card.bin", withBits(vendorImage, testimage.PlaceOf("num_of_ports"), 0))
	r.expect([]string{"HEAD"}, "card.bin modified dangerous offer wiring")
}

func TestAPortThatStopsWorkingFailsWhateverTheCategory(t *testing.T) {
	r := newRepo(t)
	const ethernetBoard = "ext_phy_board_port1=HAWK3"
	r.write("card.bin", stockImage(ethernetBoard))
	r.commit()
	r.write("card.bin", stockImage(ethernetBoard, "hca_header_class_code=0x020700"))
	r.expect([]string{"HEAD"}, "card.bin modified dangerous offer")
}
