package inicfg_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gopkg.in/ini.v1"
	"pgregory.net/rapid"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
)

const clean = "[PS_INFO]\nDescription = two ports; QSFP;fast\n[HCA]\ndpdp_en = true\n[IB]\nref_clk_to_use = 16\nphy_type_port1 = XFI\n"

func parse(text string) *inicfg.Document { return judge.Must(inicfg.Parse([]byte(text))) }

func realTexts(t *testing.T) map[string][]byte {
	texts := map[string][]byte{"image": judge.Must(judge.Must(fwimage.Parse(judge.RealImage(t))).INI())}
	for _, name := range []string{"dell-mcx384a", "mcx354a-fcc", "mcx353a-fcc"} {
		texts[name] = judge.Read(t, "ini/"+name+".ini")
	}
	return texts
}

func TestTextsAsPeopleSaveThem(t *testing.T) {
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	for name, text := range map[string]string{
		"CRLF": replace("\n", "\r\n"), "CR": replace("\n", "\r"), "BOM": "\ufeff" + clean,
		"UTF-16":           judge.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(replace("\n", "\r\n"))),
		"no final newline": strings.TrimSpace(clean), "NULs": strings.TrimSpace(clean) + "\x00\x00",
		"tabs": replace(" = ", "\t=\t", "\n", " \n\n\t"), "no-break spaces": replace(" ", "\u00a0"),
		"case":     replace("[HCA]", "[ hca ]", "dpdp_en = true", "DPDP_EN=TRUE", "Description", "DESCRIPTION", "XFI", "xfi"),
		"spelling": replace("true", "1", "16", "0X10"), "leading zero": replace("16", "016"), "quotes": replace("XFI", `"XFI"`),
		"comments":         replace("true", "true ; why", "16", "16# why", "[IB]", "# ports\n[IB] ; here"),
		"prompt":           "[root@host ~]# mstflint -d 01:00.0 dc\nMy card = broken?\n" + clean,
		"repeated section": clean + "[HCA]\ndpdp_en = 1\n",
	} {
		document, err := inicfg.Parse([]byte(text))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		if changes := inicfg.Diff(parse(clean), document); len(changes) > 0 || string(document.Bytes()) != text {
			t.Errorf("%s: %v", name, changes)
		}
		edited := judge.Must(document.Apply([]inicfg.Edit{{Section: "IB", Key: "do_sense", Value: "true"}}))
		if changes := inicfg.Diff(parse(clean), edited); len(changes) != 1 || bytes.IndexByte(edited.Bytes(), 0) >= 0 {
			t.Errorf("%s, edited: %v in %q", name, changes, edited.Bytes())
		}
	}
}

func TestAmbiguousTextsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		clean + "[hca]\ndpdp_en = false\n":       `"true" on line 4 and "false" on line 9`,
		"dpdp_en = true\n" + clean:               "line 1: dpdp_en stands above the first [section]",
		clean + "what is this\n":                 `line 8: "what is this"`,
		clean + ";; fwkit text-only v2: [IB] x":  "newer fwkit",
		clean + ";; fwkit text-only v1: [IB] x,": "damaged",
	} {
		if _, err := inicfg.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := inicfg.Parse([]byte("a = b\n")); !errors.Is(err, inicfg.ErrNotINI) {
		t.Error(err)
	}
}

func TestRealTextsReadAsIniV1ReadsThem(t *testing.T) {
	for name, text := range realTexts(t) {
		document, count := parse(string(text)), 0
		for _, section := range judge.Must(ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true}, text)).Sections() {
			for _, key := range section.Keys() {
				count++
				if got, _ := document.LookupIn(section.Name(), key.Name()); string(got.Value) != key.Value() || got.Key != key.Name() {
					t.Errorf("%s: %s = %q, want %q", name, key.Name(), got.Value, key.Value())
				}
			}
		}
		if count != len(document.Settings()) {
			t.Errorf("%s: %d settings, want %d", name, len(document.Settings()), count)
		}
	}
}

func TestEveryRealKeyIsKnown(t *testing.T) {
	for name, text := range realTexts(t) {
		for _, s := range parse(string(text)).Settings() {
			if info := inicfg.Describe("", s.Key); !info.Known || info.Section != s.Section || info.Meaning == "" {
				t.Errorf("%s: [%s] %s: %+v", name, s.Section, s.Key, info)
			}
		}
	}
}

func TestCategories(t *testing.T) {
	for want, keys := range map[inicfg.Category]string{
		inicfg.Clock: "PLL.new_key .vdd_change_to_1_offset IB.core_f", inicfg.Flash: "FW.new_key .nv_cfg_en",
		inicfg.Wiring:   ".gpio_new .config_pca9536 .rx_logic_3_serdes .tx_lane_polarity_port2 .num_of_ports .pcie_tx_polarity",
		inicfg.Protocol: ".new_ib_support .dpdp_en .port2_802_3ap_100m_enable", inicfg.PCIe: ".pcie_gen4_x .total_vfs",
		inicfg.Identity: ".psid .hca_header_subsystem_id", inicfg.SerDes: ".force_tx3_pre_polarity .aba_new_lane_polarity_x", inicfg.Other: ".whatever",
	} {
		for name := range strings.FieldsSeq(keys) {
			section, key, _ := strings.Cut(name, ".")
			if got := inicfg.Describe(section, key).Category; got != want {
				t.Errorf("%s is %s, want %s", name, got, want)
			}
		}
	}
	for _, key := range inicfg.KnownKeys() {
		info := inicfg.Describe("", key)
		if !slices.Contains(inicfg.Categories(), info.Category) || (info.Sibling != "" && inicfg.Describe("", info.Sibling).Port != 3-info.Port) {
			t.Errorf("%s: %+v", key, info)
		}
	}
	if a, b := inicfg.Describe("", "mlpn_en_port1"), inicfg.Describe("", "phy_type_port1"); a.Port != 2 || b.Port != 1 {
		t.Errorf("the two ways to count ports: %d and %d", a.Port, b.Port)
	}
}

func TestSuggest(t *testing.T) {
	for typo, want := range map[string]string{"gpio_mdoe1": "gpio_mode1", "dpdp_enn": "dpdp_en", "DO_SENSS": "do_sense", "banana": ""} {
		if got, _ := inicfg.Suggest(typo); got != want {
			t.Errorf("%s: %q, want %q", typo, got, want)
		}
	}
}

func TestEditChangesOnlyWhatItMust(t *testing.T) {
	edited := judge.Must(parse("; top\r\n[A]\r\nx  =\t1 ; why\r\ny=2\r\nz=0x10\r\n\r\n; next\r\n[B]").Apply([]inicfg.Edit{
		{Section: "a", Key: "X", Value: "5"}, {Section: "A", Key: "y", Unset: true}, {Section: "A", Key: "z", Value: "16"},
		{Section: "A", Key: "n", Value: "1"}, {Section: "C", Key: "c", Value: "2"},
	}))
	if want := "; top\r\n[A]\r\nx  =\t5 ; why\r\nz=0x10\r\nn = 1\r\n\r\n; next\r\n[B]\r\n\r\n[C]\r\nc = 2\r\n"; string(edited.Bytes()) != want {
		t.Errorf("got %q", edited.Bytes())
	}
	for _, value := range []inicfg.Value{"1\n[PLL]", "1 ; x", "`a`"} {
		if _, err := edited.Apply([]inicfg.Edit{{Section: "A", Key: "x", Value: value}}); err == nil {
			t.Errorf("%q was written", value)
		}
	}
}

func TestMarksRememberWhatWasCompiled(t *testing.T) {
	judge.Property(t, 300, func(t *rapid.T) {
		original := parse("[A]\nk0 = 0\nk1 = 1\n[B]\nk2 = 2")
		document := original
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			n := rapid.IntRange(0, 4).Draw(t, "key")
			document = judge.Must(document.Apply([]inicfg.Edit{{
				Section: string("AABBC"[n]), Key: fmt.Sprint("k", n), TextOnly: true,
				Value: inicfg.Value(fmt.Sprint(rapid.IntRange(0, 2).Draw(t, "value"))), Unset: rapid.Bool().Draw(t, "unset"),
			}}))
		}
		changes := inicfg.Diff(original, document)
		if len(inicfg.Diff(original, document.Compiled())) > 0 || len(changes) != len(document.Marks()) ||
			slices.ContainsFunc(changes, func(c inicfg.Change) bool { return !c.NewTextOnly }) {
			t.Fatalf("%s", document.Bytes())
		}
	})
}

func TestPatchAppliesOurLineDiffs(t *testing.T) {
	program, path := judge.Program(t, "patch"), filepath.Join(t.TempDir(), "a b.ini")
	judge.Property(t, 150, func(t *rapid.T) {
		text := func() []byte { return []byte(rapid.StringMatching(`((a|b|c|x\r|)\n){0,30}a?`).Draw(t, "text")) }
		from, to := text(), text()
		command := exec.Command(program, "--binary", "--fuzz=0", "-p0")
		command.Dir, command.Stdin = filepath.Dir(path), bytes.NewReader(judge.Must(inicfg.Unified("a b.ini", "new", from, to)))
		if err := os.WriteFile(path, from, 0o600); err != nil {
			t.Fatal(err)
		}
		out, err := command.CombinedOutput()
		if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, to) {
			t.Fatalf("got %q: %v %s", got, err, out)
		}
	})
}
