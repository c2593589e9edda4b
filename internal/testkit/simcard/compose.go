package simcard

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/prose"
)

// compose returns the bytes that a burn writes: the file, with what mstflint takes from the
// card. current is nil for a card that cannot be queried.
func (c *call) compose(file, current *fwimage.Image) []byte {
	image := slices.Clone(file.Bytes()[:file.Size()])
	if file.ROM() == nil && current != nil && current.ROM() != nil && !c.has("use_image_rom") {
		image = withROM(file, current.ROM())
	}
	if !c.has("use_image_guids") {
		image = c.setIdentity(image, c.identityToBurn(file, current))
	}
	if !c.has("use_image_ps") {
		vsd := c.flags["vsd"]
		if current != nil {
			vsd = cmp.Or(vsd, current.Info().VSD)
		}
		image = c.setVSD(image, vsd)
	}
	// The real tool burns bytes after the last section too, and counts them in the CRC.
	if trailing := file.Bytes()[file.Size():]; len(trailing) > 0 || file.Has(fwimage.BadImageCRC) {
		image = append(image, trailing...)
		putImageCRC(image)
	}
	if file.Identity().Blank {
		blankImageCRC(image)
	}
	return image
}

// identityToBurn starts from the card's identity. On a card that cannot be queried, what
// no flag gives is zero.
func (c *call) identityToBurn(file, current *fwimage.Image) fwimage.Identity {
	var id fwimage.Identity
	if current != nil {
		id = current.Identity()
		const unset = ^fwimage.MAC(0)
		if !id.HasMACs || id.MACs == [2]fwimage.MAC{unset, unset} {
			id.MACs = [2]fwimage.MAC{macOf(id.GUIDs[1]), macOf(id.GUIDs[2])}
		}
	}
	for i, value := range c.addresses("guid", len(id.GUIDs)) {
		id.GUIDs[i] = fwimage.GUID(value)
	}
	for i, value := range c.addresses("mac", len(id.MACs)) {
		id.MACs[i] = fwimage.MAC(value)
	}
	id.HasMACs = file.Identity().HasMACs
	for _, mac := range id.MACs {
		if id.HasMACs && !mac.Valid() {
			c.failBurn("Bad mac (%s): Multicast bit (bit 40) is set.", mac)
		}
	}
	return id
}

// macOf joins the first three and the last three bytes of a GUID.
func macOf(guid fwimage.GUID) fwimage.MAC { return fwimage.MAC(guid>>40<<24 | guid&0xffffff) }

// addresses reads a flag such as --guid, which counts up from its value, or the list in --guids.
func (c *call) addresses(flag string, count int) []uint64 {
	text := cmp.Or(c.flags[flag], c.flags[flag+"s"])
	if text == "" {
		return nil
	}
	var values []uint64
	for word := range strings.SplitSeq(text, ",") {
		value, err := strconv.ParseUint(strings.TrimPrefix(word, "0x"), 16, 64)
		if err != nil {
			c.fail("Invalid %s syntax (%s)", flag, word)
		}
		values = append(values, value)
	}
	for c.has(flag) && len(values) < count {
		values = append(values, values[len(values)-1]+1)
	}
	if len(values) != count {
		c.fail("Expected %d %ss, got %d", count, flag, len(values))
	}
	return values
}

// setIdentity uses the real `sg` where it can. That refuses a file with blank GUIDs.
func (c *call) setIdentity(image []byte, id fwimage.Identity) []byte {
	if c.State().Composer == "" || parse(image).Identity().Blank {
		return withIdentity(image, id)
	}
	args := []string{"-y", "--guids", prose.Join(id.GUIDs[:], ",")}
	if id.HasMACs {
		args = append(args, "--macs", prose.Join(id.MACs[:], ","))
	}
	return c.editWithRealTool(image, append(args, "sg"))
}

// setVSD uses the real `sv` where it can. That refuses an empty text.
func (c *call) setVSD(image []byte, vsd string) []byte {
	if c.State().Composer == "" || vsd == "" {
		return withVSD(image, vsd)
	}
	return c.editWithRealTool(image, []string{"--vsd", vsd, "sv"})
}

func (c *call) editWithRealTool(image []byte, args []string) []byte {
	path := c.path("composed.bin")
	must(os.WriteFile(path, image, 0o666))
	defer os.Remove(path)
	output, err := exec.Command(c.State().Composer, append([]string{"-i", path}, args...)...).CombinedOutput()
	if err != nil {
		fmt.Print(string(output))
		c.failBurn("the real mstflint refused %v: %v", args, err)
	}
	edited, err := os.ReadFile(path)
	must(err)
	return edited
}
