package review_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/review"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

// repo is a git repository in a temporary folder.
type repo struct {
	testing.TB
	dir     string
	request review.Request
}

// newRepo starts a repository whose reviews fail only on what is dangerous.
func newRepo(t testing.TB) *repo {
	judge.Program(t, "git")
	r := &repo{TB: t, dir: t.TempDir()}
	r.request.Policy.FailOn = []inicfg.Category{inicfg.Clock, inicfg.Flash, inicfg.Wiring}
	r.git("init", "-q", "-b", "main")
	r.commit()
	return r
}

func (r *repo) git(args ...string) {
	r.Helper()
	identity := []string{"-C", r.dir, "-c", "user.name=test", "-c", "user.email=test", "-c", "commit.gpgSign=false"}
	if output, err := exec.Command("git", slices.Concat(identity, args)...).CombinedOutput(); err != nil {
		r.Fatalf("git %s: %v\n%s", args, err, output)
	}
}

func (r *repo) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// clear makes room for a new file, and returns its path on the disk.
func (r *repo) clear(name string) string {
	path := filepath.Join(r.dir, name)
	r.check(os.MkdirAll(filepath.Dir(path), 0o777))
	r.check(os.RemoveAll(path))
	return path
}

func (r *repo) write(name string, data []byte) { r.check(os.WriteFile(r.clear(name), data, 0o666)) }
func (r *repo) writeText(name, text string)    { r.write(name, []byte(text)) }

func (r *repo) link(name, target string) {
	if err := os.Symlink(target, r.clear(name)); err != nil {
		r.Skip("symbolic links cannot be made here:", err)
	}
}

func (r *repo) commit() {
	r.git("add", "-A")
	r.git("commit", "-q", "--allow-empty", "-m", "change")
}

func (r *repo) review(operands ...string) (*review.Report, error) {
	request := r.request
	request.Range = gitrepo.ParseRange(operands)
	return review.Run(r.dir, request)
}

// reviewEdits reviews what is not committed yet, and then commits it. Both ways must give the same result.
func (r *repo) reviewEdits(want ...string) *review.Report {
	r.Helper()
	r.expect([]string{"HEAD"}, want...)
	r.commit()
	return r.expect([]string{"HEAD~..HEAD"}, want...)
}

// expect wants one line for each file: its name, status and verdict, and then its failures.
func (r *repo) expect(operands []string, want ...string) *review.Report {
	r.Helper()
	report, err := r.review(operands...)
	r.check(err)
	var got []string
	for _, file := range report.Files {
		name := strings.TrimSuffix(file.Path+":"+file.Member, ":")
		words := slices.Concat([]string{name, string(file.Status), string(file.Verdict)}, file.Failures)
		got = append(got, strings.Join(words, " "))
	}
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		r.Fatalf("review %s gives\n%q, want\n%q\n%+v", operands, got, want, report.Files)
	}
	return report
}

func (r *repo) allow(concerns ...compare.Concern) { r.request.Policy.Allow = concerns }

func fileAt(report *review.Report, path string) review.File {
	return report.Files[slices.IndexFunc(report.Files, func(file review.File) bool { return file.Path == path })]
}

func (r *repo) expectNote(file review.File, part string) {
	r.Helper()
	if !strings.Contains(strings.Join(file.Notes, "\n"), part) {
		r.Errorf("%s has no note with %q: %q", file.Path, part, file.Notes)
	}
}

// stockINI returns the settings of a stock board, with some KEY=VALUE changed.
func stockINI(assignments ...string) []byte {
	board, _ := profiles.LookupBoard("mcx354a-fcc")
	var edits []inicfg.Edit
	for _, assignment := range assignments {
		key, value, _ := strings.Cut(assignment, "=")
		edits = append(edits, inicfg.Edit{Section: inicfg.Describe("", key).Section, Key: key, Value: inicfg.Value(value)})
	}
	return judge.Must(board.Config.Apply(edits)).Bytes()
}

func stockImage(assignments ...string) []byte {
	return testimage.OfINI(stockINI(assignments...)).Build()
}

// otherWiring changes a pin that the board's voltage does not depend on.
const otherWiring = "gpio_mode1=0x08000003"
