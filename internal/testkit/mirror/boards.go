package mirror

import (
	"cmp"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/library"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
	"fwkit/psid"
)

// The ids of the plain ConnectX-3.
const (
	plainDeviceID   = 4099
	plainHardwareID = 0x1f5
)

// Spec makes up the image of any board in the catalog, at the last release. A built-in board has
// its own settings. Any other has those of a built-in VPI board, with its own names, chip and protocol.
func Spec(name string) testimage.Spec {
	board := judge.Must(psid.Resolve(name))
	spec := testimage.OfINI(configOf(board).Bytes())
	spec.Version = judge.Must(fwimage.ParseVersion(library.Release))
	if isPlain(board) {
		spec.DeviceID = plainDeviceID
		spec.Hardware = []fwimage.Hardware{{ID: plainHardwareID, Revision: 1}}
		spec.ROM = testimage.ROM(plainDeviceID, "PXE")
		spec.Code = append(spec.Code, []byte("plain ConnectX-3"))
	}
	spec.NonFailsafe = board.Part == "MCX311A-XCA_Ax" // As the vendor's image is reported to be.
	return spec
}

func isPlain(board psid.Entry) bool { return board.Chip == psid.Chip(fwimage.ConnectX3) }

func configOf(board psid.Entry) *inicfg.Document {
	if builtIn, ok := profiles.LookupBoard(board.PSID); ok && board.PSID != "" {
		return builtIn.Config
	}
	baseName := "mcx354a-fcc"
	if board.Ports == 1 {
		baseName = "mcx353a-fcc"
	}
	base, _ := profiles.LookupBoard(baseName)
	edits := []inicfg.Edit{
		set("PSID", cmp.Or(board.PSID, "TEST_UNKNOWN")),
		set("Name", cmp.Or(board.Part, board.PSID)),
		set("Description", "A made-up board with "+cmp.Or(board.Connector, "QSFP")+" ports"),
	}
	if isPlain(board) {
		edits = append(edits, set("adapter_dev_id", "0x1003"), set("hca_header_device_id", "0x1003"))
	}
	if board.Protocol == psid.Ethernet {
		edits = append(edits, withoutInfiniBand(base.Config)...)
	}
	if board.Part == "MCX311A-XCA_Ax" { // Its owners ask how to get SR-IOV.
		edits = append(edits, set("sriov_en", "false"))
	}
	if strings.Contains(board.Speed, "10GbE") {
		for _, part := range []string{"_cr4_", "kr4_", "spec1_3_fdr"} {
			edits = append(edits, unsetKeysWith(base.Config, part)...)
		}
	}
	if board.Vendor == "HP" { // HP's 544+ is known to lack 56GbE.
		edits = append(edits, unsetKeysWith(base.Config, "_56kr4_")...)
	}
	return judge.Must(base.Config.Apply(edits))
}

func withoutInfiniBand(config *inicfg.Document) []inicfg.Edit {
	return append(unsetKeysWith(config, "_ib_support"),
		set("hca_header_class_code", "0x020000"),
		set("dpdp_en", "false"),
		set("do_sense", "false"),
		set("gen_guids_from_mac", "true"),
	)
}

func set(key, value string) inicfg.Edit {
	return inicfg.Edit{Section: inicfg.Describe("", key).Section, Key: key, Value: inicfg.Value(value)}
}

func unsetKeysWith(config *inicfg.Document, part string) []inicfg.Edit {
	var edits []inicfg.Edit
	for _, setting := range config.Settings() {
		if strings.Contains(setting.Key, part) {
			edits = append(edits, inicfg.Edit{Section: setting.Section, Key: setting.Key, Unset: true})
		}
	}
	return edits
}

// Runnable is Spec with the code and the tables of the vendor's real image, so that the model runs it.
// For the plain chip, that code is relinked into a sibling build.
func Runnable(t testing.TB, name string) *fwimage.Image {
	t.Helper()
	if isPlain(judge.Must(psid.Resolve(name))) {
		return Sibling(t, name, judge.Relinking{Seed: 1, Share: 0.1})
	}
	return OnCode(judge.RealImage(t), name)
}

// Sibling is Runnable for a sibling build.
func Sibling(t testing.TB, name string, how judge.Relinking) *fwimage.Image {
	t.Helper()
	return OnCode(judge.Relink(t, judge.RealImage(t), how), name)
}

// OnCode gives a board the code of another image, and its tables as far as the board's text does not decide them.
func OnCode(other []byte, name string) *fwimage.Image {
	spec := Spec(name)
	image := judge.Must(testimage.Recompiled(judge.Must(fwimage.Parse(other)), spec.INI))
	data := testimage.WithChip(judge.Must(image.WithROM(spec.ROM)), spec.DeviceID, spec.Hardware[0])
	if spec.NonFailsafe {
		data = testimage.NotFailsafe(data)
	}
	return judge.Must(fwimage.Parse(data))
}
