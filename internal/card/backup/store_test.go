package backup

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/identity"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func imageOf(mac fwimage.MAC, changes ...func(*testimage.Spec)) testimage.Spec {
	board, _ := profiles.LookupBoard("mcx354a-fcc")
	spec := testimage.OfINI(board.Config.Bytes())
	spec.Identity.MACs = identity.MACsFrom(mac)
	for _, change := range changes {
		change(&spec)
	}
	return spec
}

func saveOnce(s Store, image testimage.Spec) Backup {
	return judge.Must(s.SaveOnce(image.Build(), recordOf(image, "")))
}

func recordOf(image testimage.Spec, serial string) Record {
	return NewRecord(Record{PSID: image.PSID, Identity: image.Identity, Serial: serial}, image.Build())
}

func pathsOf(backups ...Backup) []string {
	var paths []string
	for _, b := range backups {
		paths = append(paths, b.Path)
	}
	return paths
}

func TestSaveOnceUsesOnlyTheNewestIntactBackupAgain(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	first := saveOnce(s, imageOf(0x10))
	if again := saveOnce(s, imageOf(0x10)); again.Path != first.Path {
		t.Errorf("%s repeats %s", again.Path, first.Path)
	}
	saveOnce(s, imageOf(0x20))
	third := saveOnce(s, imageOf(0x10))
	if err := os.Truncate(third.Path, 100); err != nil {
		t.Fatal(err)
	}
	saveOnce(s, imageOf(0x10))
	if all := s.Read().Backups; len(all) != 4 || len(Distinct(all)) != 2 {
		t.Error(pathsOf(all...))
	}
}

func TestPSIDCannotLeaveTheFolder(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	saved := saveOnce(s, imageOf(0x10, func(s *testimage.Spec) { s.PSID = "../../x" }))
	if filepath.Dir(saved.Path) != s.Dir {
		t.Error(saved.Path)
	}
}

func TestOpenRefusesWhatItsRecordDoesNotVouchFor(t *testing.T) {
	for record, want := range map[string]string{
		`{"format": 1, "sha256": "00"}`: "has changed",
		`{"format": 3}`:                 "upgrade fwkit",
		`{"name": "something else"}`:    "not the record of a backup",
		`{"format": 1`:                  "is damaged",
	} {
		saved := saveOnce(Store{Dir: t.TempDir()}, imageOf(0x10))
		if err := os.WriteFile(recordPath(saved.Path), []byte(record), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(source.Loader{}, saved.Path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", record, err)
		}
	}
}

func TestDescriptionsSayWhatSetsEachApart(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	noROM := func(s *testimage.Spec) { s.ROM = nil }
	saveOnce(s, imageOf(0x10))
	saveOnce(s, imageOf(0x10, noROM))
	saveOnce(s, imageOf(0x10))
	saveOnce(s, imageOf(0x10, noROM, func(s *testimage.Spec) { s.Identity.GUIDs[0] = 7 }))
	if err := os.Truncate(saveOnce(s, imageOf(0x10)).Path, 100); err != nil {
		t.Fatal(err)
	}
	const ports = "InfiniBand (to FDR) or Ethernet"
	want := []string{
		ports,
		"no ROM",
		ports + ", the same image as an earlier backup",
		"no ROM, GUID 0000000000000007",
		"cannot be used: it has changed, or is not an image",
	}
	for i, b := range Describe(s.Read().Backups) {
		if b.Description != want[i] {
			t.Errorf("backup %d is described as %q", i, b.Description)
		}
	}
}
