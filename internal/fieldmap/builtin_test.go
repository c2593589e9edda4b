package fieldmap_test

import (
	"bytes"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/judge"
)

// publishedRow is one row of fields.tsv, from which the built-in map was made.
type publishedRow struct {
	key, evidence, write string
	place                fieldmap.Place
	realValue            uint32
}

func publishedRows(t *testing.T) []publishedRow {
	reader := csv.NewReader(bytes.NewReader(judge.Read(t, "../reference/fields.tsv")))
	reader.Comma = '\t'
	var rows []publishedRow
	for _, cells := range judge.Must(reader.ReadAll())[1:] {
		number := func(i int) uint32 { return uint32(judge.Must(strconv.ParseUint(cells[i], 0, 32))) }
		place := fieldmap.Place{
			Table: int(number(1)), Address: number(2), Mask: number(3), Bit: int(number(4)), Width: int(number(5)),
		}
		row := publishedRow{key: cells[0], place: place, realValue: number(6), evidence: cells[7], write: cells[9]}
		rows = append(rows, row)
	}
	return rows
}

// fields returns the row's fields in a map. A row such as aba_rx2_* stands for several.
func (row publishedRow) fields(m *fieldmap.Map) []fieldmap.Field {
	prefix, several := strings.CutSuffix(row.key, "*")
	return slices.DeleteFunc(m.Fields(), func(f fieldmap.Field) bool {
		named := f.Key == row.key || (several && strings.HasPrefix(f.Key, prefix))
		inside := f.Table == row.place.Table && f.Address == row.place.Address && f.Bits()&^row.place.Bits() == 0
		return !named || !inside || f.Mask != row.place.Mask
	})
}

func TestBuiltinMapHasEveryPublishedRow(t *testing.T) {
	builtin := fieldmap.Builtin()[0]
	text := textOf(judge.Must(fwimage.Parse(judge.RealImage(t))))
	for _, row := range publishedRows(t) {
		var covered uint32
		for _, field := range row.fields(builtin) {
			covered |= field.Bits()
			remarks := builtin.Remarks(field.Key)
			byDefault, hasDefault := builtin.Default(field.Key)
			_, stated := text.Lookup(field.Key)
			wantDefault := ((row.realValue << row.place.Bit) & field.Bits()) >> field.Bit
			switch {
			case string(field.Evidence) != row.evidence:
				t.Errorf("%s is %s, not %s", field.Key, field.Evidence, row.evidence)
			case field.Evidence == fieldmap.Probable && remarks.Note == "":
				t.Errorf("%s has no doubt", field.Key)
			case (remarks.ReadOnly || remarks.Chain.Own != 0) != (row.write == "no"), // The bit alone does not do it.
				(remarks.Twin != "") != (row.write == "with its twin"):
				t.Errorf("%s has the rule %+v, not %q", field.Key, remarks, row.write)
			case hasDefault == stated || (hasDefault && byDefault != wantDefault):
				t.Errorf("%s has the default %#x (%v), and the real image %#x", field.Key, byDefault, hasDefault, wantDefault)
			}
		}
		if covered != row.place.Bits() {
			t.Errorf("the map has the bits %#x of %s at %s", covered, row.key, row.place)
		}
	}
}

func TestDefaultsAreWhatTheRealImageHolds(t *testing.T) {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	view := bind(image)
	checked := 0
	for field := range view.Fields() {
		if byDefault, known := view.Default(field.Key); known {
			checked++
			if !view.Holds(field.Key, inicfg.Value(strconv.Itoa(int(byDefault)))) {
				t.Errorf("%s does not hold its default, %#x", field.Key, byDefault)
			}
		}
	}
	if checked < 150 {
		t.Errorf("only %d fields have a default", checked)
	}
}

func TestSamplesAreOfAKnownBuild(t *testing.T) {
	image := boardSpec("mcx354a-fcc").Image()
	if len(fieldmap.Bind(image, nil).Maps()) != 1 {
		t.Errorf("give the samples the line `fingerprint %s` in maps/cx3pro.map", fieldmap.FingerprintOf(image))
	}
}

func TestBuiltinMapReadsBackWithItsRemarks(t *testing.T) {
	builtin := fieldmap.Builtin()[0]
	again := judge.Must(fieldmap.Parse(builtin.Format()))
	if !bytes.Equal(again.Format(), builtin.Format()) || again.Remarks("num_of_ports").Names[1].Name != "Two_Ports" {
		t.Errorf("%+v", again.Remarks("num_of_ports"))
	}
}

func TestWriteRules(t *testing.T) {
	view := bind(boardSpec("dell-mcx384a").Image())
	gpio := "gpio_mode0=0xfe gpio_mode1=1 gpio_default_val=1 gpio_pull_up=1 gpio_pull_enable=1 "
	for assignments, obstacle := range map[string]string{
		"sriov_en=true":                     "",
		"sriov_en=false":                    "",
		"ext_phy_board_port1=falcon":        "",
		"ext_phy_board_port1=HAWK3":         "does not change it",
		"ext_phy_board_port1=EAGLE":         "does not change it",
		"cx3_spec1_2_ib_support_port0=true": "only together with cx3_spec1_3_ib_support_port0",
		"vdd_change_to_1_offset=3":          "only together with all of gpio_mode0",
		gpio + "vdd_change_to_1_offset=3":   "",
		"cx3_spec1_2_ib_support_port0=true cx3_spec1_3_ib_support_port0=true": "",
	} {
		if got := obstacleTo(view, assignments); (got == "") != (obstacle == "") || !strings.Contains(got, obstacle) {
			t.Errorf("%s: %q", assignments, got)
		}
	}
}

func wishesOf(assignments string) []fieldmap.Wish {
	var wishes []fieldmap.Wish
	for assignment := range strings.FieldsSeq(assignments) {
		key, value, _ := strings.Cut(assignment, "=")
		wishes = append(wishes, set(key, inicfg.Value(value)))
	}
	return wishes
}

func TestTotalVFsAlsoSetsInitialVFs(t *testing.T) {
	view := bind(boardSpec("dell-mcx384a").Image())
	tables := judge.Must(view.Compile(wishesOf("total_vfs=16"))).View.Tables()
	if word := wordOf(tables, "total_vfs").Value; word != 0x00100010 {
		t.Errorf("the word is %#x", word)
	}
	if _, err := view.Compile(wishesOf("total_vfs=127")); err == nil || !strings.Contains(err.Error(), "126") {
		t.Error(err)
	}
}

func TestEachDoubtIsGivenOnceAndOnlyForChangedBits(t *testing.T) {
	view := bind(boardSpec("dell-mcx384a").Image())
	twins := "cx3_spec1_2_ib_support_port0=1 cx3_spec1_3_ib_support_port0=1 "
	got := judge.Must(view.Compile(wishesOf(twins + "dpdp_en=1 ref_clk_to_use=1 mellanox_ddr_ib_support=0"))).Assumptions
	if len(got) != 1 || !strings.Contains(got[0], "which key is not known") {
		t.Errorf("%q", got)
	}
}
