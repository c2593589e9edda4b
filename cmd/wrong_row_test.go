//go:build unix

package cmd_test

import (
	"strings"
	"testing"

	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
)

// withMovedKey returns a vendor's image in which the bit of a traced key is not where our map has it.
func withMovedKey() (spec testimage.Spec, key string) {
	key = "dpdp_en"
	spec = mirror.Spec("MCX354A-FCCT")
	testimage.SetField(spec.Tables, testimage.PlaceOf(key), 0)
	return spec, key
}

func TestAWrongRowNeverTurnsUsAgainstTheVendor(t *testing.T) {
	vendors, key := withMovedKey()
	r := rigOf(t, chip.Debian12, vendors)
	r.mirror.Put("MCX354A-FCCT", mirror.Zip(vendors.Build()))
	r.write("ethernet.bin", mirror.Spec("MCX314A-BCCT").Build())
	fwkit := func(code int, line string) string {
		t.Helper()
		output, got := r.typed("fwkit " + line)
		if got != code {
			t.Fatalf("%s: exit %d, want %d:\n%s", line, got, code, output)
		}
		return strings.Join(strings.Fields(output), " ")
	}

	// The card has this drift already, so it stops nothing even before the library can explain it.
	r.says(r.run(0, "plan", "--want", "56gbe"), "!edited")
	r.run(0, "flash", "--dry-run", "--profile", "56gbe")

	fwkit(0, "fetch MCX354A-FCCT")
	r.says(fwkit(0, "verify --strict stock:MCX354A-FCCT"), "fwkit report")
	r.says(r.run(0, "flash", "--profile", "56gbe", "--confirm", stockPSID), "!doctored")
	r.says(r.run(0, "flash", "--dry-run", "stock:MCX354A-FCCT"), "!doctored")
	r.says(fwkit(2, "patch --set "+key+"=true ethernet.bin"), "text-only")
	r.says(fwkit(2, "patch --set "+key+"=true -r stock:MCX354A-FCCT ethernet.bin"), "!is not used")
}

func TestPatchRepeatsTheWayToTheCard(t *testing.T) {
	r := stockRig(t, chip.Debian12)
	r.says(r.run(0, "patch", "-p", "56gbe", "-o", "new.bin", "--mstflint", "bin/mstflint"),
		"fwkit flash -d "+device+" new.bin --mstflint bin/mstflint")
}
