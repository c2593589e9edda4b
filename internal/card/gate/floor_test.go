package gate

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// floorFile has, for each seeded burn, the checks that must stop it. The gate may refuse more.
const floorFile = "testdata/floor.txt"

var recordFloor = flag.Bool("record", false, "write today's verdicts into "+floorFile)

// The keys have places of every kind of evidence, and none.
var drawnKeys = []string{
	"gpio_mode1", "port_swap_en", "ref_clk_to_use", "eth_tx_lane_polarity_port1", "tx_lane_polarity_port1",
	"eth_rx_lane_polarity_port1", "rx_lane_polarity_port1", "core_f", "log_flashdev_size", "nv_cfg_en",
	"port1_802_3ap_56kr4_enable", "default_phy_type_port1",
}

// drawnImage is an image with the story of how it was made.
type drawnImage struct {
	spec
	story []string
}

func oneIn(random *rand.Rand, n int) bool { return random.IntN(n) == 0 }

func drawChanges(random *rand.Rand, keys []string) []string {
	var changes []string
	for _, key := range keys {
		if oneIn(random, 2) {
			changes = append(changes, key+[]string{"", "=0", "=1"}[random.IntN(3)])
		}
	}
	return changes
}

// drawImage makes an image of a board that has the common changes, and then some of its own.
func drawImage(random *rand.Rand, keys, common []string) drawnImage {
	changes := slices.Concat(common, drawChanges(random, keys[:1]))
	if oneIn(random, 6) {
		changes = append(changes, "PSID=OTHER")
	}
	image := drawnImage{spec: stock(changes...), story: changes}
	edit := func(chance int, name string, change func()) {
		if oneIn(random, chance) {
			change()
			image.story = append(image.story, name)
		}
	}
	edit(5, "other build", func() { image.spec = testimage.OfOtherBuild(image.INI) })
	edit(3, "newer", func() { image.spec = newer(image.spec) })
	edit(5, "bit of "+keys[0], func() { image.spec = flippedIfThere(image.spec, keys[0]) })
	edit(8, "text of "+keys[1], func() { image.INI = boardText("mcx354a-fcc", append(changes, keys[1]+"=1")...) })
	edit(15, "unknown bit", func() { wordOf(image.spec, "port1_802_3ap_kr4_enable").Value ^= 1 << 5 })
	edit(20, "marked", func() {
		section := cmp.Or(inicfg.Describe("", keys[0]).Section, "IB")
		mark := inicfg.Edit{Section: section, Key: keys[0], Value: "15", TextOnly: true}
		image.INI = judge.Must(judge.Must(inicfg.Parse(image.INI)).Apply([]inicfg.Edit{mark})).Bytes()
	})
	edit(25, "broken text", func() { image.INI = slices.Concat(image.INI, []byte("edited by me\n")) })
	edit(10, "no text", func() { image.INI = nil })
	return image
}

func flippedIfThere(image spec, key string) spec {
	if slices.Contains([]string{"rx_lane_polarity_port1", "core_f", "log_flashdev_size", "default_phy_type_port1"}, key) {
		return image
	}
	place := testimage.PlaceOf(key)
	isItsWord := func(w fwimage.Word) bool { return w.Address == place.Address }
	if !slices.ContainsFunc(image.Tables[place.Table-1], isItsWord) {
		return image
	}
	return flipped(image, key)
}

func drawBurn(seed int) (burn Burn, story string) {
	random := rand.New(rand.NewPCG(uint64(seed), 19))
	keys := []string{drawnKeys[random.IntN(len(drawnKeys))], drawnKeys[random.IntN(len(drawnKeys))]}
	common := drawChanges(random, keys)
	onCard, image := drawImage(random, keys, common), drawImage(random, keys, common)
	burn = burnOf(onCard.spec, image.spec)
	story = fmt.Sprintf("card %q, image %q", onCard.story, image.story)
	if oneIn(random, 3) {
		oldest := drawImage(random, keys, common)
		burn.Card.Oldest = load(oldest.spec)
		story += fmt.Sprintf(", oldest %q", oldest.story)
	}
	return burn, story
}

func TestTheGateNeverRefusesLess(t *testing.T) {
	const burns = 300
	if *recordFloor {
		var lines []byte
		for seed := range burns {
			burn, _ := drawBurn(seed)
			lines = fmt.Appendln(lines, strings.Join(prose.Words(Check(burn).Blocking()), " "))
		}
		if err := os.WriteFile(floorFile, lines, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	floor := strings.Split(string(judge.Must(os.ReadFile(floorFile))), "\n")
	for seed := range burns {
		burn, story := drawBurn(seed)
		verdict := Check(burn)
		blocking := prose.Words(verdict.Blocking())
		if verdict.Board != nil && slices.Contains(blocking, string(Wiring)) {
			report := compare.Sources(burn.Card.Firmware, burn.Image)
			if report.JudgeBoard(*verdict.Board); report.SameBoard == offer.Yes {
				t.Errorf("burn %d is for the same board, and is refused for its wiring: %s", seed, story)
			}
		}
		for check := range strings.FieldsSeq(floor[seed]) {
			if !slices.Contains(blocking, check) {
				t.Errorf("burn %d is stopped by %v, and not by %s: %s", seed, blocking, check, story)
			}
		}
	}
}
