//go:build unix

package flash

import (
	"testing"

	"fwkit/internal/card/backup"
	"fwkit/internal/card/gate"
	"fwkit/internal/identity"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/simcard"
)

func TestCardWithAWrongImageCRCCanStillBeChanged(t *testing.T) {
	const imageCRC, inBootBlock = 0x23, 0x50
	changeMAC := func(t *testing.T, damagedAt int) (Result, error) {
		holds := own(stock()).Build()
		holds[damagedAt]++
		c := newRig(t, holds).open()
		defer c.Close()
		request := Request{Image: OwnImage(c), MadeFromCard: true, Identity: identity.Choice{MAC: new(otherMAC)}}
		return judge.Must(PlanImage(t.Context(), c, request)).Run(confirmed())
	}
	t.Run("only the CRC", func(t *testing.T) { ends(t, Burnt)(changeMAC(t, imageCRC)) })
	t.Run("other damage", func(t *testing.T) {
		result, _ := changeMAC(t, inBootBlock)
		mustSay(t, result.Blocking(), string(gate.Damaged))
	})
}

func TestMACOfACardAtAnotherAddressIsMentioned(t *testing.T) {
	r := newRig(t, own(stock()).Build())
	other := withMAC(stock(), otherMAC)
	record := backup.NewRecord(backup.Record{Device: "0000:05:00.0", Identity: other.Identity}, other.Build())
	judge.Must(r.access.Store.Save(other.Build(), record))
	result := ends(t, Burnt)(r.flash(stock(), Request{Identity: identity.Choice{From: &other.Identity}}))
	mustSay(t, result.Notes, "a card at another address, 0000:05:00.0")
}

func TestFailingReadsAreNotTakenForAnErasedFlash(t *testing.T) {
	r := newRig(t, own(stock()).Build())
	r.sim.Update(func(s *simcard.State) {
		s.Faults = map[simcard.Step]simcard.Fault{simcard.AtQuery: simcard.Fail, simcard.AtEveryRead: simcard.Fail}
	})
	foreign := r.write(withMAC(stock(), otherMAC).Build())
	ends(t, Refused, gate.NoBackup)(r.restore(RestoreRequest{Path: foreign}))
}
