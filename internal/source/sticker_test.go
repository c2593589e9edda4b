package source_test

import (
	"testing"

	"fwkit/internal/source"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
)

func TestAStickerPicksFromAnArchive(t *testing.T) {
	bundle := testimage.Zip(
		testimage.File{Name: "a.bin", Data: mirror.Spec("MCX354A-FCCT").Build()},
		testimage.File{Name: "b.bin", Data: mirror.Spec("MCX313A-BCCT").Build()}, // The catalog lacks its PSID.
	)
	for sticker, want := range map[string]string{"cx354a-fcct": "MCX354A-FCC_Ax", "MCX313A-BCCT": "MCX313A-BCC_Ax"} {
		s, err := source.Loader{}.Decode("bundle", bundle, source.Pick{PSID: sticker})
		if err != nil || string(s.Config.Value("Name")) != want || len(s.Notes) > 0 {
			t.Errorf("%s: got %+v, %v", sticker, s, err)
		}
	}
	for sticker, refusal := range map[string]string{"MCX354A": "matches 5 boards", "MCX354A-FCBT": "it has no image"} {
		_, err := source.Loader{}.Decode("bundle", bundle, source.Pick{PSID: sticker})
		wantError(t, err, refusal)
	}
}
