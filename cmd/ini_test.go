package cmd_test

import "testing"

func TestINIReadsACard(t *testing.T) {
	r := stockRig(t)
	r.says(r.run(0, "ini"), "[ADAPTER]", "PSID = MT_1090111019")
	r.says(r.run(0, "ini", "--canonical"), "PSID = MT_1090111019", "f452140300aa0070")
	r.says(r.run(2, "ini", "update.bin"), "one name too many")
}
