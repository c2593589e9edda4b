package simulate_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"fwkit/internal/fieldmap"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
)

// fields holds an answer's JSON fields by path, such as "1.serdes.ethernet.tx_polarity" for port 1.
type fields map[string]string

func fieldsOf(t *testing.T, answer *simulate.Answer) fields {
	all := fields{}
	all.add("", decode(t, judge.Must(json.Marshal(answer))))
	return all
}

func (f fields) add(prefix string, object map[string]any) {
	for name, value := range object {
		if inner, isObject := value.(map[string]any); isObject {
			f.add(prefix+name+".", inner)
		} else if ports, isList := value.([]any); isList && name == "ports" {
			for i, port := range ports {
				f.add(fmt.Sprint(i+1, "."), port.(map[string]any))
			}
		} else {
			f[prefix+name] = fmt.Sprint(value)
		}
	}
}

// An effect is an edit of vpiImage, and all that it changes in the answer.
type effect struct {
	edit  settings
	types []stored.PortType
	want  fields
}

func effectsOfTracedRows() map[string]effect {
	effects := map[string]effect{}
	add := func(key string, value uint32, want fields) {
		effects[key] = effect{edit: settings{key: value}, want: want}
	}
	add("num_of_ports", 1, fields{"num_ports": "1"})
	add("dpdp_en", 1, fields{"dpdp": "true", "init_port_accepts_ib_with_eth": "true"})
	add("do_sense", 1, fields{"1.default_sense": "true", "2.default_sense": "true"})
	add("gen_guids_from_mac", 0, fields{
		"guids_from_mac": "false", "node_guid": "0002c9000100d050",
		"1.guid": "0002c9000100d051", "2.guid": "0002c9000100d052",
	})
	add("sriov_en", 0, fields{"pci.function_level_reset": "false"}) // Its chain decides the rest.
	add("total_vfs", 5, fields{"pci.sriov.total_vfs": "5", "pci.sriov.vfs_answering": "5"})
	add("log2_uar_bar_megabytes", 4, fields{"pci.bar2_bytes": "1.6777216e+07", "pci.sriov.vf_bar2_bytes": "1.6777216e+07"})
	add("hca_header_class_code", classEthernet, fields{
		"pci.class":    "020000",
		"1.infiniband": "false", "1.init_port_accepts": "[ethernet]", "1.serdes.infiniband": "<nil>",
		"2.infiniband": "false", "2.init_port_accepts": "[ethernet]", "2.serdes.infiniband": "<nil>",
	})
	// The stored type takes Ethernet away, unless the firmware ignores it.
	effects["nv_cfg_en"] = effect{
		edit:  settings{"nv_cfg_en": 0},
		types: []stored.PortType{stored.InfiniBand},
		want:  fields{"1.ethernet": "true", "2.ethernet": "true", "pci.class": "028000"},
	}

	for port := 1; port <= 2; port++ {
		from0, from1 := fmt.Sprint("_port", port-1), fmt.Sprint("_port", port)
		field := func(name, value string) fields { return fields{fmt.Sprint(port, ".", name): value} }
		add("spec1_3_fdr14_ib_support"+from0, 1, field("ib_speeds", "[SDR DDR QDR FDR]"))
		add("spec1_3_fdr10_ib_support"+from0, 1, field("ib_speeds", "[SDR DDR QDR FDR10]"))
		add("module_power_level_supported"+from0, 4, field("module_watts", "2.5"))
		// The hardware gets each polarity bit inverted.
		add("tx_lane_polarity"+from1, 0b0011, field("serdes.infiniband.tx_polarity", "[0 0 1 1]"))
		add("eth_tx_lane_polarity"+from1, 0b0011, field("serdes.ethernet.tx_polarity", "[0 0 1 1]"))
		add("eth_rx_lane_polarity"+from1, 0b0011, field("serdes.ethernet.rx_polarity", "[0 0 1 1]"))
	}
	for _, side := range []string{"tx", "rx"} {
		for lane := range 8 {
			effects[laneKey(side, lane)] = laneSwap(side, lane)
		}
	}
	return effects
}

func laneKey(side string, lane int) string { return fmt.Sprintf("%s_logic_%d_serdes", side, lane) }

// laneSwap exchanges a lane with the next of its port, because a lane map must use each SerDes once.
func laneSwap(side string, lane int) effect {
	port, first := lane/4+1, lane/4*4
	next := first + (lane+1)%4
	serdes := []int{first + 3, first + 2, first + 1, first} // the hardware counts each group backwards
	serdes[lane-first], serdes[next-first] = serdes[next-first], serdes[lane-first]
	want := fields{}
	for _, protocol := range simulate.Protocols() {
		want[fmt.Sprintf("%d.serdes.%s.%s_serdes", port, protocol, side)] = fmt.Sprint(serdes)
	}
	return effect{edit: settings{laneKey(side, lane): uint32(next), laneKey(side, next): uint32(lane)}, want: want}
}

// No question of the model reaches these rows. docs/model.md lists them too.
const unseenRows = `config_pca9536 pca9536_init_val pca9536_polarity pca9536_dir
	pcie_gen2_speed_supported pcie_gen3_speed_supported
	log_flashdev_size log_flash_sector_size phy_type_port1 phy_type_port2
	auto_ddr_tx_options auto_ddr_rx_options auto_qdr_tx_options auto_qdr_rx_options`

func TestEveryTracedRowChangesWhatItShould(t *testing.T) {
	// With equal polarities on all lanes, moving a lane changes nothing else.
	base := with(vpiImage(t), settings{"eth_tx_lane_polarity_port1": 0, "eth_tx_lane_polarity_port2": 0})
	view := fieldmap.Open(base).View
	effects := effectsOfTracedRows()
	for row := range view.Fields() {
		if row.Evidence != fieldmap.Traced {
			continue
		}
		expected, isListed := effects[row.Key]
		delete(effects, row.Key)
		if slices.Contains(strings.Fields(unseenRows), row.Key) {
			reading, _ := view.Read(row.Key)
			expected = effect{edit: settings{row.Key: reading.Value ^ 1}}
		} else if !isListed {
			t.Errorf("%s is traced; add its effect, or list it as unseen", row.Key)
			continue
		}
		before := fieldsOf(t, ask(t, base, expected.types...))
		changed := fieldsOf(t, ask(t, with(base, expected.edit), expected.types...))
		maps.DeleteFunc(changed, func(name, value string) bool { return before[name] == value })
		if !maps.Equal(changed, expected.want) {
			t.Errorf("%s changes %v, want %v", row.Key, changed, expected.want)
		}
	}
	for key := range effects {
		t.Errorf("%s is not a traced row of the map", key)
	}
}
