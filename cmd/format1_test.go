//go:build unix

package cmd_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
)

// storedFiles is a private copy of testdata/format1.
type storedFiles struct {
	*testing.T
	dir string
	env []string
}

func copyStoredFiles(t *testing.T) storedFiles {
	t.Parallel()
	dir := dirOnDisk(t)
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(judge.Root(), "testdata", "format1"))); err != nil {
		t.Fatal(err)
	}
	return storedFiles{T: t, dir: dir}
}

func (s storedFiles) path(name string) string { return filepath.Join(s.dir, name) }

func (s storedFiles) image(name string) *fwimage.Image { return judge.Must(fwimage.Open(s.path(name))) }

// fwkit runs a command line that must succeed, and checks that its output has some phrases.
func (s storedFiles) fwkit(line string, phrases ...string) {
	s.Helper()
	command := exec.Command("fwkit", strings.Fields(line)...)
	command.Dir = s.dir
	command.Env = append(os.Environ(), s.env...)
	output, err := command.CombinedOutput()
	if err != nil {
		s.Fatalf("fwkit %s: %v\n%s", line, err, output)
	}
	singleSpaced := strings.Join(strings.Fields(string(output)), " ")
	for _, phrase := range phrases {
		if !strings.Contains(singleSpaced, phrase) {
			s.Errorf("fwkit %s: want %q in:\n%s", line, phrase, output)
		}
	}
}

func TestFormat1MapCompilesTheSameBits(t *testing.T) {
	s := copyStoredFiles(t)
	learnt := judge.Must(fieldmap.Parse(judge.Must(os.ReadFile(s.path("learnt.map")))))
	if len(learnt.Fields()) != 78 || len(learnt.Groups()) != 1 {
		t.Errorf("%d fields and %d groups, want 78 and 1", len(learnt.Fields()), len(learnt.Groups()))
	}

	want := s.image("compiled.bin")
	if err := os.WriteFile(s.path("edited.ini"), judge.Must(want.INI()), 0o600); err != nil {
		t.Fatal(err)
	}
	s.fwkit("patch --map learnt.map --ini edited.ini --allow wiring -o out.bin ethernet.bin")
	if !slices.EqualFunc(s.image("out.bin").Tables(), want.Tables(), slices.Equal) {
		t.Error("the map gives other compiled settings than it gave in the first release")
	}
}

func TestFormat1PatchApplies(t *testing.T) {
	s := copyStoredFiles(t)
	s.fwkit("patch --profile patch.ini -o out.bin sample.bin",
		"Offer 40GbE over a backplane", "Made up for this test", "Use a backplane that carries four lanes",
		"port1_802_3ap_kr4_enable true -> false", "module_power_level_supported_port0")
	if slices.EqualFunc(s.image("out.bin").Tables(), s.image("sample.bin").Tables(), slices.Equal) {
		t.Error("the patch compiled nothing")
	}
}

func TestFormat1MarksAreReadAndUndone(t *testing.T) {
	s := copyStoredFiles(t)
	s.fwkit("verify marked.bin", "text-only", "log2_uar_bar_megabytes", "do_sense", "eye_open_machine_measure_time")

	// The marks go only if fwkit knows from them what each key was compiled from.
	s.fwkit("patch --unset log2_uar_bar_megabytes --set do_sense=false --set eye_open_machine_measure_time=0xd " +
		"-o out.bin marked.bin")
	if text := judge.Must(s.image("out.bin").INI()); bytes.Contains(text, []byte("text-only v1")) {
		t.Errorf("marks are left in:\n%s", text)
	}
}

func TestFormat1BackupIsFoundAndRestored(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		s := copyStoredFiles(t)
		saved := s.image("backups/f45214aa0071-20261226T082944Z-TEST000000001.bin")

		// The card has had another MAC since then, so only the two records together lead to the backup.
		renamed := saved.Identity()
		renamed.MACs = [2]fwimage.MAC{0xf45214bb0001, 0xf45214bb0002}
		card := chip.New(t, t.TempDir(), release, judge.Must(saved.WithIdentity(renamed)).Bytes())
		s.env = card.Env()

		s.fwkit("restore -d 0000:04:00.0 --backup-dir backups --confirm TEST000000001")
		if !bytes.Equal(card.Image().Bytes(), saved.Bytes()) {
			t.Error("the card does not hold the backup")
		}
	})
}
