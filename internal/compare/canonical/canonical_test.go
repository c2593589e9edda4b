package canonical_test

import (
	"strings"
	"testing"

	"fwkit/internal/compare/canonical"
	"fwkit/internal/source"
	"fwkit/internal/testkit/samples"
)

func textOf(name string, content []byte) string {
	return string(canonical.OfFile(source.Loader{}, name, content, source.Pick{}))
}

func TestEverySpellingGivesOneText(t *testing.T) {
	const want = "[ADAPTER]\ngpio_mode0 = 0xff\nnv_config_sectors = 16\n\n[IB]\ndo_sense = true\n"
	for _, text := range []string{
		want,
		"my card\r\n[ib]\r\nDO_SENSE=1 ; on\r\n[adapter]\r\nnv_config_sectors = 0x10\r\ngpio_mode0 = 255\r\n",
	} {
		if got := textOf("card.ini", []byte(text)); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestOtherTextsStayAsTheyAre(t *testing.T) {
	for _, text := range []string{"[tox]\nName = B\na = 1\n", "just words\n", "[IB]\ndo_sense\n"} {
		if got := textOf("a.ini", []byte(text)); got != text {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestControlCharactersAreSpeltOut(t *testing.T) {
	if got := textOf("a.ini", []byte("[PS_INFO]\nName = a\x1b[2Jb\n")); !strings.Contains(got, `a\x1b[2Jb`) {
		t.Errorf("got %q", got)
	}
}

func TestADamagedImageShowsItsContentButNotItsName(t *testing.T) {
	image := samples.All()["mcx354a.bin"]
	cut := textOf("tmp1", image[:3000])
	if cut != textOf("tmp2", image[:3000]) || cut == textOf("tmp1", image[:3004]) {
		t.Errorf("got %q", cut)
	}
}

func TestCompiledWordsAreNamedByTheirKeys(t *testing.T) {
	text := textOf("card.bin", samples.All()["mcx354a.bin"])
	if !strings.Contains(text, "\n0x1fba0 = 0x08000001, mask 0xffffffff, gpio_mode1\n") || strings.Contains(text, ", *") {
		t.Errorf("got %s", text)
	}
}
