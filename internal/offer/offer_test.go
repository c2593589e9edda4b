package offer_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/inspect"
	"fwkit/internal/keys"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func text(assignments string) *inicfg.Document {
	return judge.Must(inicfg.Parse([]byte("[IB]\n" + strings.Join(strings.Fields(assignments), "\n"))))
}

func TestPortTypes(t *testing.T) {
	const (
		two      = "num_of_ports=Two_Ports nv_cfg_en=true "
		ethernet = two + "hca_header_class_code=0x020000 "
		both     = two + "hca_header_class_code=0x028000 "
		hawk     = "ext_phy_board_port1=hawk3 ext_phy_board_port2=HAWK3 "
	)
	ib, eth := stored.InfiniBand, stored.Ethernet
	for _, c := range []struct {
		text   string
		stored []stored.PortType
		want   string
	}{
		{ethernet + "mellanox_qdr_ib_support=true", nil, "Ethernet"},
		{both, nil, "InfiniBand (to SDR) or Ethernet"},
		{both + hawk, nil, "Ethernet"},
		{both + hawk, []stored.PortType{ib, eth}, "port 1: nothing; port 2: Ethernet"},
		{two + hawk + "hca_header_class_code=0x020700", nil, "nothing"},
		{ethernet, []stored.PortType{ib, ib}, "InfiniBand (to SDR)"},
		{ethernet, []stored.PortType{ib, stored.Auto}, "port 1: InfiniBand (refused at start); port 2: Ethernet"},
		{"num_of_ports=1 nv_cfg_en=false hca_header_class_code=0x020000", []stored.PortType{ib}, "Ethernet"},
		{two + "mellanox_ddr_ib_support=true", nil, "InfiniBand (to DDR) or Ethernet"},
		{"num_of_ports=1 hca_header_class_code=0x020000", []stored.PortType{ib, eth}, "InfiniBand (refused at start)"},
		{two, nil, "unknown"},
	} {
		if got := offer.Of(firmware.OfText("", text(c.text)), stored.OfPortTypes(c.stored...)).String(); got != c.want {
			t.Errorf("%s with %q: %s, want %s", c.text, c.stored, got, c.want)
		}
	}
}

func TestNoTextOffersNothingKnown(t *testing.T) {
	card := offer.ByRules(firmware.OfText("", nil))
	port := card.Ports[0]
	if card.String() != "unknown" || port.ModuleWatts != 0 || card.FDRTuning != offer.Unknown || port.Dead() {
		t.Errorf("%+v", card)
	}
}

func TestTextOfAStaleImageIsNoEvidence(t *testing.T) {
	spec := testimage.Default()
	spec.INI = text("num_of_ports=Two_Ports hca_header_class_code=0x028000").Bytes()
	stale := firmware.OfImage("", judge.Must(fwimage.Parse(testimage.WithStaleSize(spec.Build()))))
	card := offer.ByRules(stale)
	if card.String() != "unknown" || card.PortCount != 2 || source.Summarize(stale).InfiniBand {
		t.Errorf("%+v", card)
	}
}

// randomBoard changes the keys that decide what the real image offers.
func randomBoard(random *rand.Rand, vendor *fwimage.Image) *fwimage.Image {
	choices := map[string][]inicfg.Value{
		"hca_header_class_code":              {"0x020000", "0x020700", "0x028000", "0x0c0600"},
		"ext_phy_board_port1":                {"FALCON", "FALCON", "HAWK3"},
		"ext_phy_board_port2":                {"FALCON", "FALCON", "HAWK3"},
		"num_of_ports":                       {"One_Port", "Two_Ports", "Two_Ports"},
		"module_power_level_supported_port0": {"0", "3", "4", "5"},
		"module_power_level_supported_port1": {"2", "4", "5", "7"},
	}
	var edits []inicfg.Edit
	for _, key := range inicfg.KnownKeys() {
		values := choices[key]
		if keys.IsInfiniBand(key) || key == "port_swap_en" || key == "dpdp_en" {
			values = []inicfg.Value{"false", "false", "true"}
		}
		if values != nil {
			value := values[random.IntN(len(values))]
			edits = append(edits, inicfg.Edit{Section: inicfg.Describe("", key).Section, Key: key, Value: value})
		}
	}
	config := judge.Must(judge.Must(inicfg.Parse(judge.Must(vendor.INI()))).Apply(edits))
	return judge.Must(testimage.Recompiled(vendor, config.Bytes()))
}

// askfw takes seconds a board, so only FWKIT_ALL_BOARDS=1 runs all of them.
func TestInfoSaysWhatAskfwDoes(t *testing.T) {
	vendor := judge.Must(fwimage.Parse(judge.RealImage(t)))
	boards := uint64(6)
	if os.Getenv("FWKIT_ALL_BOARDS") != "" {
		boards = 40
	}
	for seed := range boards {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			image := randomBoard(rand.New(rand.NewPCG(seed, 0)), vendor)
			info := inspect.OfImage(firmware.OfImage("", image))
			answer := judge.Askfw(t, image.Bytes())
			if len(answer.Ports) != len(info.Offer.Ports) || answer.NumPorts != info.Ports {
				t.Fatalf("info has %d ports: %s%s", info.Ports, answer.Reason, answer.JSON)
			}
			for i, want := range answer.Ports {
				got := info.Offer.Ports[i]
				if got.InfiniBand != offer.AnswerOf(want.InfiniBand) || got.Ethernet != offer.AnswerOf(want.Ethernet) ||
					!slices.Equal(got.InfiniBandSpeeds, want.IBSpeeds) || got.ModuleWatts != *want.ModuleWatts {
					t.Errorf("info says %+v, and askfw %s", got, answer.JSON)
				}
			}
		})
	}
}
