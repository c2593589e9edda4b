package backup

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/identity"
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
	return judge.Must(s.SaveOnce(image.Build(), Record{PSID: image.PSID, Identity: image.Identity}))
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
	if all := s.All(); len(all) != 4 || len(Distinct(all)) != 2 {
		t.Error(pathsOf(all...))
	}
}

func TestBackupsFollowTheirCard(t *testing.T) {
	s := Store{Dir: t.TempDir()}
	placeholder := testimage.Placeholders().MACs[0]
	original := saveOnce(s, imageOf(placeholder))
	saveOnce(s, imageOf(0x30)) // another card
	judge.Must(s.Rename(original, 0x10))
	renamed := saveOnce(s, imageOf(0x10))
	undo := judge.Must(s.Rename(renamed, 0x20))

	if got := pathsOf(s.Of(imageOf(0x20).Identity)...); !slices.Equal(got, pathsOf(original, renamed)) {
		t.Error(got)
	}
	if oldest := s.Oldest(imageOf(0x20).Identity); oldest == nil || oldest.Name != original.Path {
		t.Errorf("the oldest is %v", oldest)
	}
	undo()
	for _, mac := range []fwimage.MAC{0x20, placeholder} {
		if got := s.Of(imageOf(mac).Identity); len(got) > 0 {
			t.Errorf("%s has %v", mac, pathsOf(got...))
		}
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
		`{"format": 2}`:                 "upgrade fwkit",
		`{"name": "something else"}`:    "not the record of a backup",
		`{"format": 1`:                  "is damaged",
	} {
		saved := saveOnce(Store{Dir: t.TempDir()}, imageOf(0x10))
		if err := os.WriteFile(recordPath(saved.Path), []byte(record), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(saved.Path); err == nil || !strings.Contains(err.Error(), want) {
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
	for i, b := range Describe(s.All()) {
		if b.Description != want[i] {
			t.Errorf("backup %d is described as %q", i, b.Description)
		}
	}
}
