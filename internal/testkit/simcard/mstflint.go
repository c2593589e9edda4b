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
	"fwkit/internal/testkit/testimage"
)

const flashSize = 2 << 20

// Mstflint is the main function of the stand-in.
func Mstflint() {
	args := os.Args[1:]
	after := func(word string, distance int) string { return args[slices.Index(args, word)+distance] }
	if args[0] == "-v" {
		fmt.Println("mstflint, mstflint 4.21.0, Git SHA Hash: N/A")
		return
	}
	card := Card{after("-d", 1)}
	switch {
	case slices.Contains(args, "q"):
		card.query()
	case slices.Contains(args, "hw"):
		card.reach(AtHardware)
		fmt.Printf("HwDevId 503\nHwRevId 0x0\nTotalSize %#x\n", flashSize)
	case slices.Contains(args, "ri"):
		card.readImage(after("ri", 1))
	case slices.Contains(args, "rb"):
		card.readRaw(number(after("rb", 1)), number(after("rb", 2)), after("rb", 3))
	case slices.Contains(args, "b"):
		card.burn(after("-i", 1))
	default:
		fail("Unknown command")
	}
}

func number(text string) int {
	value, err := strconv.ParseUint(text, 0, 31)
	must(err)
	return int(value)
}

// fail prints to standard output, as the real tool does.
func fail(message string) {
	fmt.Println("-E-", message)
	os.Exit(1)
}

// reach lets the fault of one of some steps strike. It returns a fault that the caller must act out.
func (c Card) reach(steps ...Step) Fault {
	var fault Fault
	for _, step := range steps {
		fault = cmp.Or(fault, c.State().Faults[step])
	}
	switch fault {
	case Fail:
		fail("Flash access failed: MFE_TIMEOUT")
	case Crash:
		os.Exit(139) // as a shell reports a segmentation fault
	}
	return fault
}

func (c Card) query() {
	c.reach(AtQuery)
	image, err := fwimage.Parse(c.State().Image)
	if err != nil {
		fail("Failed to query Device. No valid image found")
	}
	info := image.Info()
	id := image.Identity()
	fmt.Printf("Image type: FS2\nFW Version: %s\nDevice ID: %d\n", info.Version, info.DeviceID)
	fmt.Println("GUIDs:", strings.Trim(fmt.Sprint(id.GUIDs), "[]"))
	if id.HasMACs {
		fmt.Println("MACs:", id.MACs[0], id.MACs[1])
	}
	fmt.Println("PSID:", info.PSID)
}

func (c Card) readImage(path string) {
	c.Update(func(s *State) { s.Reads++ })
	fault := c.reach(Step(fmt.Sprint("read", c.State().Reads)), AtEveryRead)
	image := c.State().Image
	if image == nil {
		fail("Failed to read image. No valid image found")
	}
	save(path, image, fault)
}

func (c Card) readRaw(address, size int, path string) {
	fault := c.reach(AtEveryRead)
	image := c.State().Image
	flash := bytes.Repeat([]byte{0xff}, flashSize)
	if parsed, err := fwimage.Parse(image); err == nil && parsed.Failsafe() {
		flash = testimage.Dump(flashSize, 0, image, nil)
	} else {
		copy(flash, image)
	}
	save(path, flash[address:address+size], fault)
}

func save(path string, data []byte, fault Fault) {
	switch fault {
	case Flip:
		data[len(data)/2] ^= 4
	case DiskFull:
		data = data[:len(data)/2]
	case Lie:
		data = nil
	}
	must(os.WriteFile(path, data, 0o666))
}

func (c Card) burn(path string) {
	image, err := os.ReadFile(path)
	must(err)
	if c.reach(AtBurnStart) == Lie {
		return
	}
	if c.State().Faults[AtBurnEnd] == Flip {
		image[len(image)/2] ^= 4
	}
	c.Update(func(s *State) {
		s.Burns++
		s.Image = image
	})
	c.reach(AtBurnEnd)
}
