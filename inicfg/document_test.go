package inicfg_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"gopkg.in/ini.v1"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
)

const clean = "[PS_INFO]\nDescription = two ports; QSFP;fast\n" +
	"[HCA]\ndpdp_en = true\n[IB]\nref_clk_to_use = 16\nphy_type_port1 = XFI\n"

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
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, text := range map[string]string{
		"CRLF":             replace("\n", "\r\n"),
		"CR":               replace("\n", "\r"),
		"BOM":              "\ufeff" + clean,
		"UTF-16":           judge.Must(utf16.String(replace("\n", "\r\n"))),
		"no final newline": strings.TrimSpace(clean),
		"NULs":             strings.TrimSpace(clean) + "\x00\x00",
		"tabs":             replace(" = ", "\t=\t", "\n", " \n\n\t"),
		"no-break spaces":  replace(" ", "\u00a0"),
		"case of names":    replace("[HCA]", "[ hca ]", "dpdp_en", "DPDP_EN", "Description", "DESCRIPTION"),
		"case of values":   replace(" = true", "=TRUE", "XFI", "xfi"),
		"spelling":         replace("true", "1", "16", "0X10"),
		"leading zero":     replace("16", "016"),
		"quotes":           replace("XFI", `"XFI"`),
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
		"dpdp_en = true\n" + clean:               "line 1: dpdp_en comes before the first [section]",
		"gpio_new = 1\n" + clean:                 "line 1: gpio_new comes before",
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
		document := parse(string(text))
		file := judge.Must(ini.LoadSources(ini.LoadOptions{IgnoreInlineComment: true}, text))
		count := 0
		for _, section := range file.Sections() {
			for _, key := range section.Keys() {
				count++
				got, _ := document.LookupIn(section.Name(), key.Name())
				if string(got.Value) != key.Value() || got.Key != key.Name() {
					t.Errorf("%s: %s = %q, want %q", name, key.Name(), got.Value, key.Value())
				}
			}
		}
		if count != len(document.Settings()) {
			t.Errorf("%s: %d settings, want %d", name, len(document.Settings()), count)
		}
	}
}
