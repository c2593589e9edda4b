package backup

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/source"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// testCard is a card whose burns go into a store.
type testCard struct {
	store  Store
	serial string
	holds  testimage.Spec
}

// firmware returns an image that its name tells from all others.
func labelled(name string, mac fwimage.MAC) testimage.Spec {
	return imageOf(mac, func(s *testimage.Spec) { s.PSID = name })
}

func (c *testCard) record() Record   { return recordOf(c.holds, c.serial) }
func (c *testCard) backUp() Backup   { return judge.Must(c.store.SaveOnce(c.holds.Build(), c.record())) }
func (c *testCard) history() History { return c.store.HistoryOf(c.record()) }

func (c *testCard) begin(image testimage.Spec, backTo string) OpenBurn {
	burn := Burn{Backup: c.backUp().Path, BackTo: backTo, NewMAC: image.Identity.MACs[0]}
	burn.NewSHA256 = recordOf(image, "").SHA256
	return judge.Must(c.store.Begin(c.record(), burn))
}

func (c *testCard) burn(image testimage.Spec, backTo string) {
	if err := c.begin(image, backTo).Verified(); err != nil {
		panic(err)
	}
	c.holds = image
}

// mustBe takes the PSIDs of backups. A question mark follows one that is not shown to be the card's own.
func mustBe(t *testing.T, backups []Backup, want ...string) {
	t.Helper()
	var got []string
	for _, b := range backups {
		if b.Own {
			got = append(got, b.PSID)
		} else {
			got = append(got, b.PSID+"?")
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestBackupsFollowACardThroughItsMACs(t *testing.T) {
	store := Store{Dir: t.TempDir()}
	card := testCard{store: store, holds: labelled("A", testimage.Placeholders().MACs[0])}
	other := testCard{store: store, holds: labelled("other", 0x30)}
	other.backUp()
	mustBe(t, card.history().Backups)
	card.burn(labelled("B", 0x10), "")
	card.burn(labelled("C", 0x20), "")
	mustBe(t, card.history().Backups, "A", "B")
	if oldest := card.history().Oldest(source.Loader{}); oldest == nil || oldest.PSID() != "A" {
		t.Errorf("the oldest is %v", oldest)
	}
}

func TestAMACIsNotACard(t *testing.T) {
	for name, c := range map[string]struct {
		serials [2]string
		then    func(second *testCard)
		want    []string
	}{
		"given the other's MAC": {then: func(c *testCard) { c.burn(labelled("B", 0x10), "") }, want: []string{"B"}},
		"a clone":               {then: func(c *testCard) { c.holds = labelled("B", 0x10) }, want: []string{"A?"}},
		"a clone with a serial number": {
			serials: [2]string{"MT1", "MT2"}, then: func(c *testCard) { c.holds = labelled("B", 0x10) },
		},
		"given the other's very bytes": {
			then: func(c *testCard) { c.burn(labelled("A", 0x10), "") }, want: []string{"A?", "B?"},
		},
		"the same board, burnt by another tool": {
			serials: [2]string{"MT1", "MT1"}, then: func(*testCard) {}, want: []string{"A"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			store := Store{Dir: t.TempDir()}
			first := testCard{store: store, serial: c.serials[0], holds: labelled("A", 0x10)}
			saved := first.backUp()
			second := testCard{store: store, serial: c.serials[1], holds: labelled("B", 0x20)}
			c.then(&second)
			history := second.history()
			mustBe(t, history.Backups, c.want...)
			isSameBoard := c.serials[0] != "" && c.serials[0] == c.serials[1]
			if tie := history.TieOf(saved.Path, first.holds.Build()); (tie == OwnBoard) != isSameBoard {
				t.Errorf("the tie is %d", tie)
			}
			if oldest := history.Oldest(source.Loader{}); oldest != nil && oldest.PSID() == "A" && !isSameBoard {
				t.Error("the first card's backup describes the second's board")
			}
		})
	}
}

func TestEachStepBackGoesFurther(t *testing.T) {
	card := testCard{store: Store{Dir: t.TempDir()}, holds: labelled("A", 0x10)}
	for _, name := range []string{"B", "A", "C"} {
		card.burn(labelled(name, 0x10), "")
	}
	for _, want := range []string{"A", "B", "A"} {
		next := card.history().StepsBack()[0]
		card.begin(labelled(next.PSID, 0x10), next.Path) // The power fails, and nothing has changed.
		next = card.history().StepsBack()[0]
		mustBe(t, []Backup{next}, want)
		card.burn(labelled(next.PSID, 0x10), next.Path)
	}
	mustBe(t, card.history().StepsBack())
}

func TestACutBurnTiesADamagedCardAtItsAddress(t *testing.T) {
	card := testCard{store: Store{Dir: t.TempDir()}, holds: labelled("A", 0x10)}
	card.begin(labelled("B", 0x10), "")
	mustBe(t, card.store.HistoryOf(Record{Damage: "erased"}).Backups, "A")
	mustBe(t, card.store.HistoryOf(Record{Damage: "erased", Device: "another slot"}).Backups)
	stranger := Record{Damage: "a wrong CRC", Identity: labelled("C", 0x30).Identity}
	mustBe(t, card.store.HistoryOf(stranger).Backups)
}

func TestWhatMayHideABackupIsAProblem(t *testing.T) {
	for name, harm := range map[string]func(first Backup) error{
		"a cut record":  func(first Backup) error { return os.Truncate(recordPath(first.Path), 40) },
		"a lost record": func(first Backup) error { return os.Remove(recordPath(first.Path)) },
		"a lost image":  func(first Backup) error { return os.Remove(first.Path) },
		"a cut record of a burn": func(first Backup) error {
			return os.Truncate(judge.Must(filepath.Glob(filepath.Dir(first.Path) + "/*20-*" + burnSuffix))[0], 40)
		},
	} {
		t.Run(name, func(t *testing.T) {
			card := testCard{store: Store{Dir: t.TempDir()}, holds: labelled("A", 0x10)}
			first := card.backUp()
			card.burn(labelled("B", 0x20), "")
			card.burn(labelled("C", 0x20), "")
			if err := harm(first); err != nil {
				t.Fatal(err)
			}
			if history := card.history(); len(history.Problems) != 1 || history.Oldest(source.Loader{}) != nil {
				t.Errorf("the problems are %v", history.Problems)
			}
			other := testCard{store: card.store, holds: labelled("other", 0x30)}
			if problems := other.history().Problems; len(problems) > 0 {
				t.Errorf("another card has the problems %v", problems)
			}
		})
	}
	if problems := (Store{Dir: os.DevNull}).HistoryOf(Record{}).Problems; len(problems) != 1 {
		t.Errorf("a folder that cannot be read gives %v", problems)
	}
}
