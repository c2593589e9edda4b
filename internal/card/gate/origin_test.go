package gate

import (
	"testing"

	"fwkit/internal/card"
	"fwkit/internal/card/backup"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/testkit/testimage"
)

func restoreOf(onCard, file spec, tie backup.Tie) Burn {
	burn := burnOf(onCard, file)
	burn.Restore = &tie
	burn.Identity = file.Identity
	burn.IdentityGiven = true
	return burn
}

func withFlakyFlash(burn Burn) Burn {
	burn.Card.Firmware = nil
	burn.Card.ReadErr = card.ErrReadsDiffer
	burn.BackedUp = false
	burn.BackupErr = errNoAnswer
	return burn
}

func withEmptyFlash(burn Burn) Burn {
	burn = withFlakyFlash(burn)
	noImage := &mstflint.Failure{Cause: mstflint.NoImage}
	burn.Card = card.State{Hardware: burn.Card.Hardware, QueryErr: noImage, ReadErr: noImage}
	return burn
}

func TestOnlyARecoveryGoesWithoutABackup(t *testing.T) {
	own := withIdentity(stock(), cardMAC)
	for name, burn := range map[string]Burn{
		"flash":   withFlakyFlash(burnOf(stock(), newer(stock()))),
		"restore": withFlakyFlash(restoreOf(stock(), own, backup.OwnBoard)),
	} {
		t.Run(name, func(t *testing.T) {
			burn.IdentityGiven = true
			expect(t, burn, NoBackup)
			burn.Recover = true
			expect(t, burn)
			burn.Card.ReadErr = nil // the disk is full
			expect(t, burn, NoBackup)
		})
	}
	expect(t, withEmptyFlash(burnOf(stock(), stock())), NoBackup, Unreadable)
	expect(t, withEmptyFlash(restoreOf(stock(), own, backup.Unrecorded)))
}

func TestRecoveryIsJudgedByTheBackupOfTheMACGiven(t *testing.T) {
	burn := withEmptyFlash(burnOf(stock(), stock()))
	burn.Recover = true
	burn.IdentityGiven = true
	expect(t, burn)
	burn.Card.Oldest = load(dell())
	expect(t, burn, PSIDChange, Wiring, Clock, Flash)
}

func TestOnlyTheCardsOwnBackupNeedsNothingAllowed(t *testing.T) {
	own := withIdentity(dell(), cardMAC)
	expect(t, restoreOf(stock(), own, backup.OwnBoard))
	for _, tie := range []backup.Tie{backup.Unrecorded, backup.OtherBoard, backup.SomeCard, backup.SameMAC} {
		expect(t, restoreOf(stock(), own, tie), PSIDChange, Wiring, Clock, Flash)
	}
	expect(t, withEmptyFlash(restoreOf(stock(), withIdentity(stock(), cardMAC), backup.OtherBoard)), OtherCard)

	ontoErased := withEmptyFlash(restoreOf(stock(), own, backup.SomeCard))
	ontoErased.Card.Oldest = load(stock())
	expect(t, ontoErased, PSIDChange, Wiring, Clock, Flash)

	other := withIdentity(stock(), cardMAC+16)
	expect(t, restoreOf(stock(), other, backup.SomeCard), OtherCard)
	expect(t, restoreOf(stock(), other, backup.OwnBoard))
	expect(t, withEmptyFlash(restoreOf(stock(), stock(), backup.Unrecorded)), OtherCard)

	ontoPlaceholders := restoreOf(stock(), own, backup.SomeCard)
	ontoPlaceholders.Card.Firmware = load(stock())
	expect(t, ontoPlaceholders, PSIDChange, Wiring, Clock, Flash)
}

func TestOwnBackupIsNotRefusedForWhatTheCardBooted(t *testing.T) {
	own := withIdentity(stock(), cardMAC)
	wrongCRC := own.Build()
	wrongCRC[0x23]++
	burn := restoreOf(stock(), own, backup.OwnBoard)
	burn.Image = loadBytes(wrongCRC)
	expect(t, burn)
	burn.Restore = new(backup.SameMAC)
	expect(t, burn, Damaged)

	wrongCRC[0x50]++ // in a boot block
	burn = restoreOf(newer(stock()), own, backup.OwnBoard)
	burn.Image = loadBytes(wrongCRC)
	expect(t, burn, Damaged)

	own.ROM = append(testimage.ROM(4103, "PXE"), testimage.ROM(4099, "UEFI")...)
	expect(t, restoreOf(stock(), own, backup.OwnBoard))
	expect(t, restoreOf(stock(), own, backup.Unrecorded), WrongChip)
	expect(t, burnOf(own, newer(own)))
}
