package source_test

import (
	"testing"

	"fwkit/internal/firmware"
	"fwkit/internal/source"
)

func TestBuiltInBoardsAreFoundByTheNamesThatPeopleSee(t *testing.T) {
	for name, want := range map[string]string{
		"mcx354a-fcc":   "mcx354a-fcc",
		"mt_1090111019": "mcx354a-fcc",
		"MCX354A-FCCT":  "mcx354a-fcc",
		"cx353a-fcct":   "mcx353a-fcc",
		"3CYRK":         "dell-mcx384a",
	} {
		s, err := source.Loader{}.Load(name, source.Pick{})
		if err != nil || s.Kind != firmware.BuiltIn || s.Name != want {
			t.Errorf("%s: got %+v and %v, want %s", name, s, err, want)
		}
	}
}

func TestABoardIsNeverGuessed(t *testing.T) {
	for name, want := range map[string]string{
		"MCX354A":          "MCX354A-FCB",
		"MCX314A-BCCT":     "not built in; give its image or INI file, or try stock:MCX314A-BCC",
		"./MCX354A-FCCT":   "check the name and the folder",
		"MCX354A-FCCT.bin": "check the name and the folder",
		"nothing":          "no built-in board has this name",
	} {
		_, err := source.Loader{}.Load(name, source.Pick{})
		wantError(t, err, want)
	}
}
