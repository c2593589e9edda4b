package gate

import (
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
)

func withStored(burn Burn, types ...stored.PortType) Burn {
	return withSettings(burn, stored.OfPortTypes(types...))
}

func withSettings(burn Burn, records stored.Records) Burn {
	burn.Card.Stored = stored.Settings{Status: stored.Present, Records: records}
	burn.Stored = burn.Card.Stored
	return burn
}

func TestDeadPortByTheRules(t *testing.T) {
	hawk := stock("ext_phy_board_port1=HAWK3")
	sfp := burnOf(hawk, newer(hawk))
	expect(t, withStored(sfp, stored.InfiniBand, stored.Auto), NoPort)
	expect(t, withStored(sfp, stored.Ethernet, stored.InfiniBand))
	sfp.Stored = stored.Unreadable(errNoAnswer)
	expectNote(t, sfp, "stored settings cannot be read")

	ethernet := newer(stock("hca_header_class_code=0x020000"))
	expect(t, withStored(burnOf(stock(), ethernet), stored.InfiniBand, stored.Ethernet), NoPort)
	expect(t, withStored(burnOf(stock(), ethernet), stored.InfiniBand, stored.InfiniBand), NoPort)
	expect(t, withStored(burnOf(stock(), ethernet), stored.Ethernet, stored.Auto))
	expect(t, withStored(burnOf(stock(), newer(stock("hca_header_class_code=0x020700"))), stored.Ethernet), NoPort)
}

func TestOnlyWhatIsStoredCanBeLost(t *testing.T) {
	moved := newer(stock())
	moved.ConfigPad++
	expect(t, withStored(burnOf(stock(), moved), stored.Ethernet), SettingsLoss)
	expect(t, withStored(burnOf(stock(), moved)))
}

func TestStoredSettingsThatOverrideTheImageAreNamed(t *testing.T) {
	update := burnOf(stock("sriov_en=true", "total_vfs=8"), newer(stock("sriov_en=true", "total_vfs=16")))
	expectNote(t, withStored(update, stored.Ethernet, stored.Ethernet),
		"stored Ethernet for both ports, so it will offer: Ethernet")

	fourVFs := stored.Records{}.With(stored.Values{stored.SRIOVOn: 1, stored.VFs: 4}, nil)
	expectNote(t, withSettings(update, fourVFs), "4 virtual functions, and not 16")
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
	expectNote(t, realBurn(silent, silent), "The model may be at fault")
}
