package gate

import (
	"testing"

	"fwkit/internal/card/backup"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func withRecords(burn Burn, records ...testimage.Record) Burn {
	return withSettings(burn, judge.Must(stored.Parse(stored.Copies{testimage.StoredArea(records...)})))
}

func TestImageMustNotTakeTooMuchMemorySpace(t *testing.T) {
	onto := func(changes ...string) Burn { return burnOf(stock(), newer(stock(changes...))) }
	expect(t, onto("total_vfs=126", "log2_uar_bar_megabytes=7"), BARSize)
	expect(t, onto("total_vfs=64"), BARSize)
	expect(t, onto("log2_uar_bar_megabytes=7"), BARSize)
	expect(t, onto("log2_uar_bar_megabytes=2"), BARSize)
	expect(t, onto("total_vfs=63"))
	expect(t, onto("total_vfs=16", "log2_uar_bar_megabytes=5"))
	expect(t, onto("sriov_en=false", "log2_uar_bar_megabytes=9"))
	expect(t, burnOf(stock("total_vfs=64"), newer(stock("total_vfs=64"))))
}

func TestStoredSettingsCountTowardsTheMemorySpace(t *testing.T) {
	const sriovOn = 1 << 31
	vfs63 := testimage.Record{Kind: 0x11, Word: sriovOn | 63}
	bar := func(log uint32) testimage.Record { return testimage.Record{Kind: 0x13, Word: log} }
	bigBAR := newer(stock("log2_uar_bar_megabytes=5"))
	burn := burnOf(stock(), bigBAR)
	expect(t, burn)
	expect(t, withRecords(burn, vfs63), BARSize)
	expect(t, withRecords(burn, vfs63, bar(3)))
	expect(t, withRecords(burn, vfs63, bar(2)), BARSize) // The firmware ignores that size.
	expect(t, withRecords(burn, testimage.Record{Kind: 0x11, Word: 63}))
	expect(t, withRecords(restoreOf(stock(), withIdentity(bigBAR, cardMAC), backup.OwnBoard), vfs63), BARSize)

	burn.Stored = stored.Unreadable(errNoAnswer)
	expect(t, burn, BARSize)
}
