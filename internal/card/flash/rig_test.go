//go:build unix

package flash

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/finding"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"simflint": simcard.Mstflint})
}

const (
	cardMAC  fwimage.MAC = 0xf45214aa0071
	otherMAC fwimage.MAC = 0xf45214aa0081
)

type spec = testimage.Spec

// stock returns the stock board's image, with keys and their new values in turn.
func stock(changes ...string) spec {
	board, _ := profiles.LookupBoard("mcx354a-fcc")
	var edits []inicfg.Edit
	for pair := range slices.Chunk(changes, 2) {
		section := inicfg.Describe("", pair[0]).Section
		edits = append(edits, inicfg.Edit{Section: section, Key: pair[0], Value: inicfg.Value(pair[1])})
	}
	return testimage.OfINI(judge.Must(board.Config.Apply(edits)).Bytes())
}

func newer(image spec) spec {
	image.Version.Subminor++
	return image
}

func withMAC(image spec, mac fwimage.MAC) spec {
	image.Identity = fwimage.Identity{GUIDs: identity.GUIDsFromMAC(mac), MACs: identity.MACsFrom(mac), HasMACs: true}
	return image
}

func own(image spec) spec { return withMAC(image, cardMAC) }

// rig is a machine with one simulated card, whose folder is its device name.
type rig struct {
	dir    string
	sim    simcard.Card
	access card.Access
}

func newRig(t *testing.T, holds []byte) rig {
	t.Parallel()
	r := rigIn(t.TempDir())
	r.sim = simcard.Create(r.sim.Dir, holds)
	return r
}

// rigIn returns a rig whose card is not yet made.
func rigIn(dir string) rig {
	return rig{dir: dir, sim: simcard.Card{Dir: filepath.Join(dir, "card")}, access: card.Access{
		Tool:  judge.Must(mstflint.Find("simflint")),
		Host:  card.Host{Sysfs: filepath.Join(dir, "sys"), LockDir: dir},
		Store: backup.Store{Dir: filepath.Join(dir, "backups")},
	}}
}

func (r rig) fault(step simcard.Step, fault simcard.Fault) {
	r.sim.Update(func(s *simcard.State) {
		s.Faults = map[simcard.Step]simcard.Fault{step: fault}
		s.Reads = 0
	})
}

func (r rig) write(data []byte) string {
	path := filepath.Join(r.dir, "file.bin")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		panic(err)
	}
	return path
}

// save puts an image into the store, as if it had been read from a card.
func (r rig) save(data []byte) string {
	record := backup.Record{Device: r.sim.Dir, Identity: judge.Must(fwimage.Parse(data)).Identity()}
	return judge.Must(r.access.Store.Save(data, backup.NewRecord(record, data))).Path
}

func (r rig) open() *card.Session {
	c := judge.Must(r.access.For(r.sim.Dir).Open(context.Background()))
	Read(context.Background(), c)
	return c
}

func confirmed() Options {
	return Options{Confirm: func() error { return nil }, Progress: func(int) {}, ReadingBack: func() {}}
}

func (r rig) flash(image spec, request Request) (Result, error) {
	c := r.open()
	defer c.Close()
	request.Image = firmware.OfImage("image", image.Image())
	return judge.Must(PlanImage(context.Background(), c, request)).Run(confirmed())
}

func (r rig) restore(request RestoreRequest) (Result, error) {
	c := r.open()
	defer c.Close()
	plan, err := PlanRestore(context.Background(), c, request)
	if err != nil {
		return Result{}, err
	}
	return plan.Run(confirmed())
}

func (r rig) mustHold(t *testing.T, image []byte) {
	t.Helper()
	if !bytes.Equal(r.sim.State().Image, image) {
		t.Error("the card does not hold the expected image")
	}
}

// ends checks a run's state, and which checks have stopped it.
func ends(t *testing.T, state State, blocking ...finding.Check) func(Result, error) Result {
	return func(result Result, err error) Result {
		t.Helper()
		if result.State != state || !slices.Equal(result.Blocking(), blocking) {
			t.Fatalf("the run ended as %q, not %q: %v; %+v", result.State, state, err, result.Plan)
		}
		return result
	}
}
