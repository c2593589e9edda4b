package gate

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

var errNoAnswer = errors.New("no answer")

func TestPlainUpdatePasses(t *testing.T) { expect(t, burnOf(stock(), newer(stock()))) }

func TestFaultsOfTheImage(t *testing.T) {
	type checks = []finding.Check
	for name, c := range map[string]struct {
		change func(*spec)
		want   checks
	}{
		"no code":      {func(s *spec) { s.Code = nil }, checks{Damaged}},
		"a sample":     {func(s *spec) { s.Hardware[0].ID = testimage.SampleHardwareID }, checks{Sample}},
		"too large":    {func(s *spec) { s.Code[0] = make([]byte, 0xfe000) }, checks{TooLarge}},
		"a ConnectX-2": {func(s *spec) { s.DeviceID = 26428 }, checks{WrongChip}},
		"foreign ROM":  {func(s *spec) { s.ROM = testimage.ROM(4099, "PXE") }, checks{WrongChip}},
		"other PSID":   {func(s *spec) { s.PSID = "OTHER" }, checks{PSIDChange}},
		"no PSID":      {func(s *spec) { s.PSID = "" }, checks{PSIDChange}},
		"older":        {func(s *spec) { s.Version.Minor-- }, checks{Downgrade}},
		"no ROM":       {func(s *spec) { s.ROM = nil }, checks{ROMLoss}},
		"other ROM":    {func(s *spec) { s.ROM = testimage.ROM(4103, "UEFI") }, checks{ROMLoss}},
		"header words": {func(s *spec) { s.HeaderWords[2] = 1 }, checks{Clock}},
		"not failsafe": {func(s *spec) { s.NonFailsafe = true }, checks{NonFailsafe, SettingsLoss}},
		"other pad":    {func(s *spec) { s.ConfigPad = 1 }, checks{SettingsLoss}},
		"one sector":   {func(s *spec) { s.ConfigSectors = 1 }, checks{SettingsLoss}},
		"erase block":  {func(s *spec) { s.Code[0] = make([]byte, 0xf0000) }, checks{SettingsLoss}},
	} {
		t.Run(name, func(t *testing.T) {
			image := newer(stock())
			c.change(&image)
			expect(t, burnOf(stock(), image), c.want...)
		})
	}
}

func TestFaultsOfTheCard(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Burn)
		want   finding.Check
	}{
		"small flash":     {func(b *Burn) { b.Card.Hardware.FlashSize = 32 << 10 }, TooLarge},
		"other chip":      {func(b *Burn) { b.Card.Hardware.ID = 0x1f5 }, WrongChip},
		"other revision":  {func(b *Burn) { b.Card.Hardware.Revision = 1 }, WrongChip},
		"no hw query":     {func(b *Burn) { b.Card.HardwareErr = errNoAnswer }, Unreadable},
		"no identity":     {func(b *Burn) { b.Card.Firmware = withDamagedIdentity(b.Card.Firmware) }, Unreadable},
		"no query":        {func(b *Burn) { b.Card.QueryErr = errNoAnswer }, NonFailsafe},
		"write-protected": {func(b *Burn) { b.Card.Hardware.WriteProtection = "Top,8-SubSectors" }, WriteProtected},
		"no backup":       {func(b *Burn) { b.BackedUp = false }, NoBackup},
		"multicast MAC":   {func(b *Burn) { b.Identity.MACs[1] |= 1 << 40 }, BadMAC},
	} {
		t.Run(name, func(t *testing.T) {
			burn := burnOf(stock(), newer(stock()))
			c.change(&burn)
			expect(t, burn, c.want)
		})
	}
}

func TestSettingsAreLostWithAnotherSectorSize(t *testing.T) {
	image := newer(stock()).Image()
	for _, section := range image.Sections() {
		for at := 0; section.Type == fwimage.SectionImageInfo && at < len(section.Payload); at += 4 {
			if binary.BigEndian.Uint32(section.Payload[at:]) == 19<<24|12 { // the tag of the settings area
				section.Payload[at+15]--
			}
		}
	}
	burn := burnOf(stock(), stock())
	burn.Image = firmware.OfImage("image", judge.Must(fwimage.Parse(image.Bytes())).Repacked())
	expect(t, burn, SettingsLoss)
}

func TestCardWithoutASettingsAreaLosesNothing(t *testing.T) {
	old := stock()
	old.ConfigSectors = 0
	expect(t, burnOf(old, newer(stock())))
}

func TestAnotherChunkSizeIsNotFailsafe(t *testing.T) {
	data := newer(stock()).Build()
	data[0x2b]--
	burn := burnOf(stock(), stock())
	burn.Image = firmware.OfImage("image", judge.Must(fwimage.Parse(data)).Repacked())
	expect(t, burn, NonFailsafe, SettingsLoss)
}

func TestPCIDeviceMustBeOneThatMstflintOpens(t *testing.T) {
	for _, id := range []string{"0x1234", "0x1003", "0x1f8"} {
		expect(t, burnOf(stock(), newer(stock("hca_header_device_id="+id))), WrongChip)
	}

	// 0x1004 counts as a ConnectX-3 in an image, but mstflint does not open it.
	plain := func(id string) spec {
		image := stock("hca_header_device_id=" + id)
		image.DeviceID = 4099
		image.Hardware[0].ID = 0x1f5
		image.ROM = nil
		return image
	}
	expect(t, burnOf(plain("0x1003"), newer(plain("0x1004"))), WrongChip)
	expect(t, burnOf(plain("0x1004"), newer(plain("0x1004"))))
}

func TestOtherCodeUnderTheCardsVersion(t *testing.T) {
	altered := stock()
	altered.Code = append(altered.Code, []byte("more code..."))
	expect(t, burnOf(stock(), altered), Code)
	expect(t, burnOf(stock(), newer(altered)))

	back := burnOf(altered, stock())
	expect(t, back, Code)
	back.Card.Oldest = load(stock())
	expect(t, back)
}

func TestCardWithBrokenCodeTakesItsOwnVersion(t *testing.T) {
	broken := stock().Image()
	for _, section := range broken.Sections() {
		if section.Type == fwimage.SectionDDR {
			section.Payload[0]++
		}
	}
	burn := burnOf(stock(), stock())
	burn.Card.Firmware = loadBytes(broken.Bytes())
	expect(t, burn)
}

// The chain is ended early and every CRC is put right, so the rest looks like trailing bytes.
func TestImageWithDroppedSectionsIsDamaged(t *testing.T) {
	whole := newer(stock())
	whole.Code = append(whole.Code, []byte("more code..."))
	data := whole.Build()
	sections := whole.Image().Sections()
	last := sections[slices.IndexFunc(sections, func(s fwimage.Section) bool { return s.Type == fwimage.SectionDDR })]
	end := last.Offset + last.Length
	binary.BigEndian.PutUint32(data[last.Offset+12:], 0xff000000)
	binary.BigEndian.PutUint32(data[end-4:], testimage.CRC(data[last.Offset:end-4]))

	burn := burnOf(stock(), stock())
	burn.Image = loadBytes(withImageCRC(data, end))
	if blocking := Check(burn).Blocking(); !slices.Contains(blocking, Damaged) {
		t.Errorf("only %v stop the burn", blocking)
	}
}

func TestPreviewGivesTheNamesThatCheckAsksFor(t *testing.T) {
	image := newer(stock())
	image.ROM = nil
	want := Check(burnOf(dell(), image)).Blocking()
	if got := Preview(load(dell()), nil, load(image)); !slices.Equal(got, want) || !slices.Contains(got, ROMLoss) {
		t.Errorf("got %v, want %v", got, want)
	}

	text := func(name string) *firmware.Firmware {
		board, _ := profiles.LookupBoard(name)
		return source.OfBoard(board)
	}
	got := Preview(text("dell-mcx384a"), nil, text("mcx354a-fcc"))
	if !slices.Equal(got, []finding.Check{PSIDChange, Wiring, Clock, Flash}) {
		t.Errorf("from the texts alone: %v", got)
	}
}

func TestFindingsKeepTheirJSONFields(t *testing.T) {
	findings := Findings{{Check: Wiring, Message: "m", Consequence: "c", Allowed: true}}
	const want = `[{"check":"wiring","message":"m","consequence":"c","overridable":true,"allowed":true}]`
	if got := string(judge.Must(json.Marshal(findings))); got != want {
		t.Error(got)
	}
}

func TestCodeIsHeldAgainstTheLibrary(t *testing.T) {
	vendors := firmware.OfImage("library", newer(stock()).Image())
	cut := newer(stock())
	cut.Code = [][]byte{[]byte("less")}
	for _, image := range []spec{newer(stock()), cut} {
		burn := burnOf(stock(), image)
		burn.Image.Vendor.Images = func() []*firmware.Firmware { return []*firmware.Firmware{vendors} }
		if isRefused := slices.Contains(Check(burn).Blocking(), Code); isRefused == firmware.SameCode(vendors, burn.Image) {
			t.Errorf("refused: %t", isRefused)
		}
	}
}
