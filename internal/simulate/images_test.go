package simulate_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// Values of the board type and the PCI class code.
const (
	falcon, hawk3                            = 0x001, 0x102
	classEthernet, classInfiniBand, classVPI = 0x020000, 0x020700, 0x028000
)

// settings are compiled values, by key.
type settings map[string]uint32

func realImage(t testing.TB) *fwimage.Image {
	t.Helper()
	return judge.Must(fwimage.Parse(judge.RealImage(t)))
}

// vpiImage is the real image as a QSFP board that offers both protocols.
func vpiImage(t testing.TB) *fwimage.Image {
	t.Helper()
	return with(realImage(t), settings{
		"ext_phy_board_port1":   falcon,
		"ext_phy_board_port2":   falcon,
		"hca_header_class_code": classVPI,
	})
}

func with(image *fwimage.Image, values settings) *fwimage.Image {
	tables := image.Tables()
	for key, value := range values {
		testimage.SetField(tables, testimage.PlaceOf(key), value)
	}
	return judge.Must(image.WithSettings(tables, nil))
}

func ask(t testing.TB, image *fwimage.Image, types ...stored.PortType) *simulate.Answer {
	t.Helper()
	answer, err := simulate.Ask(image, stored.OfPortTypes(types...))
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// boards returns the real image, and the real image recompiled to each of the vendor's INI files.
func boards(t testing.TB) []*fwimage.Image {
	t.Helper()
	images := []*fwimage.Image{realImage(t)}
	for _, name := range []string{"dell-mcx384a", "mcx354a-fcc", "mcx353a-fcc"} {
		images = append(images, judge.Must(testimage.Recompiled(images[0], judge.Read(t, "ini/"+name+".ini"))))
	}
	return images
}

// randomSettings changes about half of the keys that the answers depend on.
func randomSettings(random *rand.Rand) settings {
	values := settings{
		"hca_header_class_code": oneOf[uint32](random, classEthernet, classInfiniBand, classVPI, 0x0c0600),
		"ext_phy_board_port1":   oneOf[uint32](random, falcon, falcon, hawk3),
		"ext_phy_board_port2":   oneOf[uint32](random, falcon, falcon, hawk3),
		"num_of_ports":          oneOf[uint32](random, 1, 2, 2),
		"nv_cfg_en":             oneOf[uint32](random, 0, 1, 1),
	}
	for _, key := range strings.Fields(`dpdp_en do_sense gen_guids_from_mac port_swap_en
		mellanox_ddr_ib_support mellanox_qdr_ib_support
		spec1_3_fdr14_ib_support_port0 spec1_3_fdr14_ib_support_port1
		spec1_3_fdr10_ib_support_port0 spec1_3_fdr10_ib_support_port1
		module_power_level_supported_port0 module_power_level_supported_port1
		tx_lane_polarity_port1 tx_lane_polarity_port2 eth_tx_lane_polarity_port1 eth_tx_lane_polarity_port2
		eth_rx_lane_polarity_port1 eth_rx_lane_polarity_port2`) {
		values[key] = random.Uint32N(1 << testimage.PlaceOf(key).Width)
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if random.IntN(2) == 0 {
			delete(values, key)
		}
	}
	side := oneOf(random, "tx", "rx")
	for lane, serdes := range random.Perm(8) {
		values[laneKey(side, lane)] = uint32(serdes)
	}
	return values
}

func randomPortTypes(random *rand.Rand) []stored.PortType {
	var types []stored.PortType
	for range random.IntN(3) {
		types = append(types, oneOf(random, stored.InfiniBand, stored.Ethernet, stored.Auto))
	}
	return types
}

// withFlippedBits flips bits anywhere in the tables, whether or not a key is known for them.
func withFlippedBits(image *fwimage.Image, random *rand.Rand, count int) *fwimage.Image {
	tables := image.Tables()
	for range count {
		table := oneOf(random, tables...)
		word := &table[random.IntN(len(table))]
		word.Value ^= 1 << random.IntN(32) & word.Mask
	}
	return judge.Must(image.WithSettings(tables, nil))
}
