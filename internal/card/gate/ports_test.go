package gate

import (
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/firmware"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func withStored(burn Burn, types ...stored.PortType) Burn {
	burn.Card.Stored = stored.OfPortTypes(types...)
	return burn
}

func TestDeadPortByTheRules(t *testing.T) {
	hawk := stock("ext_phy_board_port1=HAWK3")
	sfp := burnOf(hawk, newer(hawk))
	expect(t, withStored(sfp, stored.InfiniBand, stored.Auto), NoPort)
	expect(t, withStored(sfp, stored.Ethernet, stored.InfiniBand))
	sfp.Card.StoredErr = errNoAnswer
	expectNote(t, sfp, "stored settings cannot be read")

	ethernet := newer(stock("hca_header_class_code=0x020000"))
	expect(t, withStored(burnOf(stock(), ethernet), stored.InfiniBand, stored.Ethernet), NoPort)
	expect(t, withStored(burnOf(stock(), ethernet), stored.InfiniBand, stored.InfiniBand))

	// Settings that the burn erases stop no port.
	ethernet.ConfigSectors++
	expect(t, withStored(burnOf(stock(), ethernet), stored.InfiniBand, stored.Ethernet), SettingsLoss)
}

func TestStoredSettingsThatOverrideTheImageAreNamed(t *testing.T) {
	update := burnOf(stock("sriov_en=true", "total_vfs=8"), newer(stock("sriov_en=true", "total_vfs=16")))
	expectNote(t, withStored(update, stored.Ethernet, stored.Ethernet),
		"stored Ethernet for both ports, so it will offer: Ethernet")

	area := testimage.StoredArea(testimage.Record{Kind: 0x11, Word: 1<<31 | 4})
	update.Card.Stored = judge.Must(stored.Parse([2][]byte{area}))
	expectNote(t, update, "4 virtual functions, and not 16")

	update.Card.Stored = stored.Records{}
	update.Card.Settings = mstflint.Settings{"LINK_TYPE_P1": "VPI(3)", "SRIOV_EN": "True(1)", "NUM_OF_VFS": "8"}
	if notes := Check(update).Notes; len(notes) > 0 {
		t.Errorf("the firmware's defaults are taken for stored settings: %v", notes)
	}
}

func realBurn(onCard, image *fwimage.Image) Burn {
	burn := burnOf(stock(), stock())
	burn.Card.Firmware = firmware.OfImage("card", onCard)
	burn.Image = firmware.OfImage("image", image)
	return burn
}

func TestTheFirmwareItselfIsAsked(t *testing.T) {
	vendors := judge.Must(fwimage.Parse(judge.RealImage(t)))
	expect(t, realBurn(vendors, vendors))
	dead := withStored(realBurn(vendors, vendors), stored.InfiniBand, stored.Ethernet)
	expect(t, dead, NoPort)
	found := Check(dead).Findings[0]
	if found.Consequence != "The port could not be used. The image's own code says so in a model." {
		t.Errorf("the model was not asked: %+v", found)
	}

	tables := vendors.Tables()
	tables[1] = append(tables[1], fwimage.Word{Address: 0x200000, Value: 1, Mask: 1})
	silent := judge.Must(vendors.WithSettings(tables, nil))
	expect(t, realBurn(vendors, silent), TextOnly, NoAnswer)
	expect(t, realBurn(silent, silent))
	expectNote(t, realBurn(silent, silent), "the model may be at fault")
}
