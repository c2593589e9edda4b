package testimage

import (
	"cmp"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
)

// linkDefaults is the 802.3ap word with KX, KX4 and KR on, which is what remains
// of the published words when the keys that their boards state are taken away.
const linkDefaults = 0x1c038900

// assumedDefaults stands in for defaults that nobody has seen, because the real image
// states these keys. The values are those of the VPI boards that do state them.
const assumedDefaults = `[ANY]
hca_header_class_code = 0x028000
do_sense = true
gen_guids_from_mac = false
dpdp_en = true
num_of_ports = Two_Ports
ref_clk_to_use = 0
ext_phy_board_port1 = FALCON
ext_phy_board_port2 = FALCON
tx_logic_4_serdes = 4
tx_logic_5_serdes = 5
tx_logic_6_serdes = 6
tx_logic_7_serdes = 7
rx_logic_4_serdes = 7
rx_logic_5_serdes = 6
rx_logic_6_serdes = 5
rx_logic_7_serdes = 4
`

// capabilities is a chain of PCI capabilities: ARI, the serial number, SR-IOV and error reporting.
var capabilities = map[uint32]uint32{
	0x1fdd8: 0x1481000e, beforeSRIOV.Address: 0x10810003, 0x1fde0: 0x15410010, 0x1fe2c: 0x00020001,
}

// beforeSRIOV is the link that leads to SR-IOV, or past it.
var beforeSRIOV = fieldmap.Place{Table: 1, Address: 0x1fe20, Bit: 20, Width: 12}

// SampleCode returns what stands in a sample in place of firmware code. The built-in
// map knows the build that has this code for 2.42.5000, and no other.
func SampleCode(version fwimage.Version) [][]byte {
	return [][]byte{[]byte("A sample of fwkit. There is no firmware code in it. " + version.String())}
}

// OfINI returns a Spec with the text, its PSID, and tables compiled from it with the
// built-in field map. They hold only words that the map knows. The map knows its
// build; for another build, change the Spec's Code.
func OfINI(text []byte) Spec {
	config := mustParse(text)
	spec := Default()
	spec.INI = text
	spec.PSID = string(config.Value("PSID"))
	spec.PRSName = string(config.Value("PRS_name"))
	spec.Code = SampleCode(spec.Version)
	spec.Tables = make([]fwimage.Table, 2)
	for _, field := range fieldmap.Builtin()[0].Fields() {
		addWord(&spec.Tables[field.Table-1], field)
	}
	for address, header := range capabilities {
		at, _ := find(spec.Tables[0], address)
		spec.Tables[0] = slices.Insert(spec.Tables[0], at, fwimage.Word{Address: address, Value: header, Mask: 0xffffffff})
	}
	compile(spec.Tables, config)
	return spec
}

// OfOtherBuild is OfINI for a build that the map does not know, and that lacks the words
// which were read from the code of 2.42.5000. It keeps the class code.
func OfOtherBuild(text []byte) Spec {
	spec := OfINI(text)
	spec.Code = Default().Code
	for _, field := range fieldmap.Builtin()[0].Fields() {
		readFromCode := field.Evidence == fieldmap.Traced || field.Evidence == fieldmap.Probable
		table := &spec.Tables[field.Table-1]
		at, found := find(*table, field.Address)
		if found && readFromCode && field.Key != "hca_header_class_code" {
			*table = slices.Delete(*table, at, at+1)
		}
	}
	spec.Tables[0] = slices.DeleteFunc(spec.Tables[0], func(w fwimage.Word) bool { return capabilities[w.Address] != 0 })
	return spec
}

// Recompiled returns a vendor's image with another board's text and PSID, and with
// tables compiled from that text as far as the built-in map reaches.
func Recompiled(image *fwimage.Image, text []byte) (*fwimage.Image, error) {
	config := mustParse(text)
	tables := image.Tables()
	compile(tables, config)
	image, err := image.WithSettings(tables, text)
	if err != nil {
		return nil, err
	}
	return image.WithPSID(string(config.Value("PSID")))
}

func mustParse(text []byte) *inicfg.Document {
	config, err := inicfg.Parse(text)
	if err != nil {
		panic(err)
	}
	return config
}

func find(table fwimage.Table, address uint32) (int, bool) {
	return slices.BinarySearchFunc(table, address, func(w fwimage.Word, address uint32) int {
		return cmp.Compare(w.Address, address)
	})
}

func addWord(table *fwimage.Table, field fieldmap.Field) {
	at, found := find(*table, field.Address)
	if found {
		return
	}
	word := fwimage.Word{Address: field.Address, Mask: field.Mask}
	if field.Evidence == fieldmap.Vendor {
		word.Value = linkDefaults
	}
	*table = slices.Insert(*table, at, word)
}

// compile writes each field from the text, or else from the default. It shares no
// writing code with fieldmap, and ignores the map's rules, as the vendor's compiler does.
func compile(tables []fwimage.Table, config *inicfg.Document) {
	builtin := fieldmap.Builtin()[0]
	assumed := mustParse([]byte(assumedDefaults))
	for _, field := range builtin.Fields() {
		remarks := builtin.Remarks(field.Key)
		value, known := remarks.Number(cmp.Or(config.Value(field.Key), assumed.Value(field.Key)))
		if byDefault, hasDefault := builtin.Default(field.Key); !known && hasDefault {
			value, known = uint64(byDefault), true
		}
		if known {
			SetField(tables, field.Place, uint32(value))
		}
		if field.Key == "sriov_en" {
			SetField(tables, beforeSRIOV, map[uint64]uint32{0: 0x154, 1: 0x108}[value])
		}
	}
}

// SetField writes a value into a place, as an edit by hand would.
func SetField(tables []fwimage.Table, place fieldmap.Place, value uint32) {
	table := tables[place.Table-1]
	at, _ := find(table, place.Address)
	table[at].Value = (table[at].Value &^ place.Bits()) | (value<<place.Bit)&place.Bits()
}

// PlaceOf returns the first place that the built-in map gives a key.
func PlaceOf(key string) fieldmap.Place {
	for _, field := range fieldmap.Builtin()[0].Fields() {
		if field.Key == key {
			return field.Place
		}
	}
	panic("the built-in map does not place " + key)
}
