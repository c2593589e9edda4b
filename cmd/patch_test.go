package cmd_test

import "testing"

func TestPatchReadsACard(t *testing.T) {
	r := stockRig(t)
	r.says(r.run(0, "patch", "--profile", "56gbe"), "Wrote MT_1090111019.56gbe.bin", "sudo fwkit flash -d ")
	r.mustHold(onCard(boardSpec("mcx354a-fcc")))
	r.says(r.run(2, "patch", "--profile", "56gbe", "update.bin"), "one name too many")
}
