package testimage

import (
	"cmp"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

// linkDefaults is the 802.3ap word with KX, KX4 and KR on, which is what remains
// of the published words when the keys that their boards state are taken away.
const linkDefaults = 0x1c038900

// OfINI returns a Spec with the text, its PSID, and tables compiled from it
// with the built-in field map. They hold only words that the map knows.
func OfINI(text []byte) Spec {
	config, err := inicfg.Parse(text)
	if err != nil {
		panic(err)
	}
	spec := Default()
	spec.INI, spec.PSID, spec.PRSName = text, string(config.Value("PSID")), string(config.Value("PRS_name"))
	spec.Tables = make([]fwimage.Table, 2)
	for _, field := range fieldmap.Builtin()[0].Fields() {
		table := &spec.Tables[field.Table-1]
		at, found := slices.BinarySearchFunc(*table, field.Address, func(w fwimage.Word, address uint32) int { return cmp.Compare(w.Address, address) })
		if !found {
			*table = slices.Insert(*table, at, fwimage.Word{Address: field.Address, Mask: field.Mask})
			if field.Mask&linkDefaults == linkDefaults && field.Width == 1 {
				(*table)[at].Value = linkDefaults
			}
		}
		if n, stated := config.Value(field.Key).Number(); stated {
			(*table)[at].Value = (*table)[at].Value&^field.Bits() | uint32(n)<<field.Bit
		}
	}
	return spec
}
