package references

import (
	"fmt"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

// withKey returns the stock MCX354A-FCC under another PSID, with one key at a value.
func withKey(psid, key string, value uint32) testimage.Spec {
	board, _ := profiles.LookupBoard("mcx354a-fcc")
	var lines []string
	for line := range strings.Lines(strings.ReplaceAll(string(board.Config.Bytes()), board.PSID, psid)) {
		if strings.HasPrefix(line, key+" ") {
			line = fmt.Sprintf("%s = %d\n", key, value)
		}
		lines = append(lines, line)
	}
	return testimage.OfINI([]byte(strings.Join(lines, "")))
}

// statedKey returns a key of several bits that the board states, and whose place has this evidence.
func statedKey(t *testing.T, evidence fieldmap.Evidence) string {
	board, _ := profiles.LookupBoard("mcx354a-fcc")
	for _, field := range fieldmap.Builtin()[0].Fields() {
		if field.Evidence == evidence && field.Width >= 3 && board.Config.Value(field.Key) != "" {
			return field.Key
		}
	}
	t.Fatalf("the map has no such key that is %s", evidence)
	return ""
}

func TestOneImageCannotOverruleATracedPlace(t *testing.T) {
	key := statedKey(t, fieldmap.Traced)
	drifted := withKey("A", key, 1)
	testimage.SetField(drifted.Tables, testimage.PlaceOf(key), 2)
	inFolderWith(t, map[string][]byte{"a.bin": drifted.Build(), "copy.bin": drifted.Build()})
	set := judge.Must(Load(source.Loader{}, []string{"."}))
	if len(set.Builds) != 0 {
		t.Errorf("%q were kept", set.Builds[0].Names)
	}
	wantSetAside(t, set, map[string]string{"a.bin": "fwkit report", "copy.bin": key})
}

func TestImagesThatShowAnotherPlaceOverruleATracedOne(t *testing.T) {
	key := statedKey(t, fieldmap.Traced)
	files := map[string][]byte{}
	for i, value := range []uint32{1, 2, 3, 4, 5, 6} {
		spec := withKey(fmt.Sprint("BOARD", i), key, value)
		testimage.SetField(spec.Tables, testimage.PlaceOf(key), 7)
		spec.Tables[0] = append(spec.Tables[0], fwimage.Word{Address: 0xfffff0, Value: value, Mask: 7})
		files[fmt.Sprint(i, ".bin")] = spec.Build()
	}
	inFolderWith(t, files)
	set := judge.Must(Load(source.Loader{}, []string{"."}))
	wantSetAside(t, set, nil)
	if len(set.Builds) != 1 || len(set.Builds[0].References) != len(files) {
		t.Errorf("got the builds %+v", set.Builds)
	}
}

func TestContradictingAProbablePlaceAsksForAReport(t *testing.T) {
	key := statedKey(t, fieldmap.Probable)
	spec := withKey("A", key, 1)
	testimage.SetField(spec.Tables, testimage.PlaceOf(key), 2)
	inFolderWith(t, map[string][]byte{"a.bin": spec.Build()})
	set := judge.Must(Load(source.Loader{}, []string{"."}))
	wantSetAside(t, set, nil)
	warnings := strings.Join(set.Warnings(), "\n")
	if !strings.Contains(warnings, key) || !strings.Contains(warnings, "fwkit report") {
		t.Errorf("got the warnings %q", warnings)
	}
}
