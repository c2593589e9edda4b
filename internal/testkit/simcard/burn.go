package simcard

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"fwkit/fwimage"
)

func (c *call) ask(question string) {
	fmt.Printf("%s\n\n Do you want to continue ? (y/n) [n] : ", question)
	if !c.has("y") {
		c.fail("Aborted by user")
	}
	fmt.Println("y")
}

func (c *call) burn() {
	data, err := os.ReadFile(c.flags["i"])
	if err != nil {
		c.fail("Cannot open Image: %s. %v", c.flags["i"], err)
	}
	file, err := fwimage.Parse(data)
	if err != nil || file.Has(fwimage.BadSectionCRC) {
		c.fail("Failed to query image: %s. Bad CRC.", c.flags["i"])
	}
	card := c.queryable()
	c.checkAgainstCard(file, card)
	image := c.compose(file, card)
	if hardware := file.Info().Hardware; len(hardware) > 0 && !slices.Contains(hardware, c.State().Hardware) && !c.has("no_devid_check") {
		c.fail("Burning FS2 image failed: Device/Image mismatch: FW image file cannot be programmed to device %s", c.State().Hardware)
	}
	if file.Failsafe() && len(image) > flashSize/2 {
		c.fail("Burning FS2 image failed: Size of failsafe image (%#x) is greater than max failsafe image size", len(image))
	}
	c.program(image, file.ChunkSize())
}

func (c *call) checkAgainstCard(file, card *fwimage.Image) {
	if card == nil {
		switch {
		case !c.has("guid") && !c.has("guids") && !c.has("mac") && !c.has("macs") && !c.has("use_image_guids"):
			c.fail("Can not extract GUIDs/MACs info from flash, No valid image found")
		case !c.has("nofs"):
			c.fail("Can not extract VSD/PSID info from flash.")
		}
		return
	}
	old, info := card.Info(), file.Info()
	switch {
	case card.Failsafe() != file.Failsafe() && !c.has("nofs"):
		c.fail("Failsafe burn failed: FW image in the flash or given file is non failsafe.")
	case card.ChunkSize() != file.ChunkSize() && !c.has("nofs"):
		c.fail("Burning FS2 image failed: Failsafe chunk sizes in flash and in image are not the same.")
	case old.PSID != info.PSID && !c.has("allow_psid_change"):
		c.fail("PSID mismatch. The PSID on flash (%s) differs from the PSID in the given image (%s).", old.PSID, info.PSID)
	case old.ConfigPad != info.ConfigPad && !c.has("allow_psid_change"):
		c.fail("Use the '-allow_psid_change' flag to force this change.")
	case info.Version.Compare(old.Version) <= 0 || old.PSID != info.PSID:
		c.ask("Note: The new FW version is not newer, or has another PSID.")
	}
}

// compose takes from the card what mstflint takes, its ROM included.
func (c *call) compose(file, card *fwimage.Image) []byte {
	edit := func(image *fwimage.Image, err error) *fwimage.Image { must(err); return image }
	image, id, vsd := file.Repacked(), fwimage.Identity{HasMACs: true}, ""
	if card != nil {
		id, vsd = card.Identity(), card.Info().VSD
		if image.ROM() == nil && !c.has("use_image_rom") {
			image = edit(image.WithROM(card.ROM()))
		}
	}
	if c.has("use_image_guids") {
		id = file.Identity()
	}
	if c.has("use_image_ps") {
		vsd = file.Info().VSD
	}
	for i, n := range c.addresses("guid", len(id.GUIDs)) {
		id.GUIDs[i] = fwimage.GUID(n)
	}
	for i, n := range c.addresses("mac", len(id.MACs)) {
		id.MACs[i] = fwimage.MAC(n)
	}
	if id.Blank = false; !id.MACs[0].Valid() {
		c.fail("Burning FS2 image failed: Bad mac (%s): Multicast bit (bit 40) is set.", id.MACs[0])
	}
	data := slices.Clone(edit(edit(image.WithIdentity(id)).WithVSD(vsd)).Bytes())
	if file.Identity().Blank {
		data[0x22], data[0x23] = 0xff, 0xff
	}
	return append(data, file.Bytes()[file.Size():]...)
}

// addresses reads --NAME, which counts up, or the list in --NAMEs.
func (c *call) addresses(name string, count int) (values []uint64) {
	for text := range strings.FieldsFuncSeq(cmp.Or(c.flags[name], c.flags[name+"s"]), func(r rune) bool { return r == ',' }) {
		n, err := strconv.ParseUint(strings.TrimPrefix(text, "0x"), 16, 64)
		must(err)
		values = append(values, n)
	}
	for c.has(name) && len(values) < count {
		values = append(values, values[len(values)-1]+1)
	}
	return values
}

// program writes the idle slot with its magic last, and then voids the old one.
func (c *call) program(image []byte, chunk int) {
	const block = 512
	old, slot := magics(c.Flash()), 0
	if chunk > 0 && slices.Contains(old, 0) {
		slot = 1
	}
	defer func() {
		c.Update(func(s *State) { s.Locked = false })
		fmt.Print("\rBurning FS2 FW image without signatures - OK  \n\rRestoring signature                     - OK\n")
	}()
	goesOn := func(step Step) bool {
		fault := c.reach(step)
		if fault == Flip {
			at := physical(len(image)/4, chunk, slot)
			c.write(at, []byte{c.Flash()[at] ^ 4})
		}
		return fault != Lie
	}
	if !goesOn(AtBurnStart) {
		return
	}
	c.Update(func(s *State) {
		s.Locked, s.AtWriting = true, nil
		s.Burns++
		files, _ := os.ReadDir(s.WatchDir)
		for _, file := range files {
			s.AtWriting = append(s.AtWriting, file.Name())
		}
	})
	unsigned := append(bytes.Repeat([]byte{0xff}, len(magic)), image[len(magic):]...)
	for at := 0; at < len(image); at += block {
		c.write(physical(at, chunk, slot), unsigned[at:min(at+block, len(image))])
		fmt.Printf("\rBurning FS2 FW image without signatures - %3d%%", 100*at/len(image))
		if at/block == len(image)/block/2 && !goesOn(AtBurnMiddle) {
			return
		}
	}
	if !goesOn(AtMagic) {
		return
	}
	c.write(physical(0, chunk, slot), magic)
	if !goesOn(AtOldMagic) {
		return
	}
	for _, start := range old {
		if start != physical(0, chunk, slot) {
			c.write(start, make([]byte, 4))
		}
	}
	goesOn(AtBurnEnd)
}
