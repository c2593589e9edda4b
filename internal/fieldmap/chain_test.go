package fieldmap_test

import (
	"fmt"
	"strings"
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func linkOf(offset uint32) fieldmap.Place {
	return fieldmap.Place{Table: 1, Address: 0x1fcd8 + offset, Mask: 0xffffffff, Bit: 20, Width: 12}
}

// viewWithChain has these capabilities behind the first, at 0x100.
func viewWithChain(isOn bool, order ...uint32) *fieldmap.View {
	spec := testimage.OfINI(fmt.Appendf(nil, "[HCA]\nsriov_en = %t\n", isOn))
	previous := uint32(0x100)
	for _, offset := range append(order, 0) {
		testimage.SetField(spec.Tables, linkOf(previous), offset)
		previous = offset
	}
	return fieldmap.Open(spec.Image()).View
}

func chainAfter(view *fieldmap.View, value inicfg.Value) string {
	wish := fieldmap.Wish{Edit: inicfg.Edit{Section: "HCA", Key: "sriov_en", Value: value}}
	next := judge.Must(view.Compile([]fieldmap.Wish{wish})).View
	if next == nil {
		return "refused"
	}
	var order []uint32
	for offset := uint32(0x100); offset != 0; offset, _ = next.At(linkOf(offset)) {
		order = append(order, offset)
	}
	return fmt.Sprintf("%x", order)
}

func TestSwitchingWalksTheImagesOwnChain(t *testing.T) {
	for name, test := range map[string]struct{ got, want string }{
		"off":             {chainAfter(viewWithChain(true, 0x148, 0x108, 0x154), "false"), "[100 148 154]"},
		"off, elsewhere":  {chainAfter(viewWithChain(true, 0x108, 0x148, 0x154), "false"), "[100 148 154]"},
		"on, at the end":  {chainAfter(viewWithChain(false, 0x154, 0x148), "true"), "[100 154 148 108]"},
		"on, bit is set":  {chainAfter(viewWithChain(true, 0x148, 0x154), "true"), "[100 148 108 154]"},
		"on, still there": {chainAfter(viewWithChain(false, 0x108, 0x148), "true"), "[100 108 148]"},
		"nothing before":  {chainAfter(viewWithChain(false, 0x154), "true"), "refused"},
		"leads nowhere":   {chainAfter(viewWithChain(false, 0x148, 0x110), "true"), "refused"},
	} {
		if test.got != test.want {
			t.Errorf("%s: got %s, want %s", name, test.got, test.want)
		}
	}
}

func TestOnlyTheKeysOwnRelinkingIsExplained(t *testing.T) {
	on := viewWithChain(true, 0x148, 0x108, 0x154)
	if on.Relinked(viewWithChain(false, 0x148, 0x154)) == nil {
		t.Error("switching off is not explained")
	}
	if on.Relinked(viewWithChain(true, 0x148, 0x154)) != nil || on.Relinked(viewWithChain(false, 0x148)) != nil {
		t.Error("a chain that hides more than the key says is explained")
	}
}

func TestAChainNeedsTheThirdFormat(t *testing.T) {
	text := string(fieldmap.Builtin()[0].Format())
	if chain := judge.Must(fieldmap.Parse([]byte(text))).Remarks("sriov_en").Chain; chain.Own != 0x108 {
		t.Errorf("the chain comes back as %+v", chain)
	}
	_, err := fieldmap.Parse([]byte(strings.Replace(text, "fwkit-map 3", "fwkit-map 2", 1)))
	if err == nil || !strings.Contains(err.Error(), "needs format 3") {
		t.Errorf("got %v", err)
	}
}
