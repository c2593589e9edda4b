package stored_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// withGeometry returns the real image as if it were built for another flash. The firmware goes by its tables,
// and the tools by the header and Image Info.
func withGeometry(vendors []byte, random *rand.Rand) (image *fwimage.Image, flashSize int) {
	logFlash, logChunk := 21+random.Uint32N(2), 18+random.Uint32N(3)
	sectors, pad, logSector := 1+random.Uint32N(3), random.Uint32N(3), 2+4*random.Uint32N(2)
	failsafeBits := 8 | (logChunk - 16)

	tables := judge.Must(fwimage.Parse(vendors)).Tables()
	testimage.SetField(tables, testimage.PlaceOf("log_flashdev_size"), logFlash)
	testimage.SetField(tables, testimage.PlaceOf("log_flash_sector_size"), logSector)
	testimage.SetField(tables, testimage.PlaceOf("nv_config_sectors"), sectors)
	testimage.SetField(tables, fieldmap.Place{Table: 1, Address: 0x1f98c, Bit: 28, Width: 4}, failsafeBits)
	testimage.SetField(tables, fieldmap.Place{Table: 1, Address: 0x5cc28, Bit: 8, Width: 8}, pad)
	data := bytes.Clone(judge.Must(judge.Must(fwimage.Parse(vendors)).WithSettings(tables, nil)).Bytes())
	data[0x2b] = byte(failsafeBits)
	_, tag, _ := bytes.Cut(data, []byte("\x13\x00\x00\x0c\x00\x00\x00"))
	tag[0], tag[4], tag[8] = byte(sectors), byte(pad), byte(logSector)
	image, _, err := fwimage.Repair(data)
	return judge.Must(image, err), 1 << logFlash
}

func settingsIn(f *firmware.Firmware, dump []byte) stored.Settings {
	f.Flash = dump
	return stored.InDump(f)
}

// In one run, the firmware's own code reads what fwkit has written, and writes for fwkit to read.
func TestTheFirmwareAndFwkitReadEachOther(t *testing.T) {
	vendors := judge.RealImage(t)
	for seed := range judge.Seeds(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			image, flashSize := withGeometry(vendors, random)
			f := firmware.OfImage("card", image)
			dump := testimage.Dump(flashSize, 0, image.Bytes(), nil)
			area := stored.AreaOf(f, flashSize)
			copy(dump[area.Starts[seed%2]:], testimage.StoredCopy(area.Size, testimage.RandomRecords(random, area.Size)))

			t.Logf("flash %#x, chunk %#x, %+v", flashSize, image.ChunkSize(), area)
			old := settingsIn(f, dump)
			ours := old.Records.With(stored.LinkTypes(stored.Ethernet).With(stored.Values{stored.VFs: seed % 60}), nil)
			written := old.After(judge.Must(old.StepsTo(ours, 4<<10)))
			if err := simulate.CheckStored(image, flashSize, area, written, ours); err != nil {
				t.Fatal("our model:", err)
			}
			if seed%3 != 0 { // Otherwise the firmware meets the old copy, and has to compact it if it is full.
				copy(dump[area.Starts[0]:], written[0])
				copy(dump[area.Starts[1]:], written[1])
			} else {
				ours = old.Records
			}

			saved := filepath.Join(t.TempDir(), "saved.bin")
			answer := judge.AskfwWith(
				t,
				dump,
				"--set",
				fmt.Sprint("BOOT_PKEY_P2=", seed),
				"--stored",
				"--save",
				saved,
				"--flash",
			)
			theirs := stored.Values{}
			for name, setting := range answer.Stored.Settings {
				if setting.Stored != nil {
					theirs[stored.Name(name)] = *setting.Stored
				}
			}
			wanted := ours.With(stored.Values{"BOOT_PKEY_P2": seed}, nil)
			if !maps.Equal(theirs, wanted.Values()) {
				t.Fatalf("the firmware reads %v, want %v %s", theirs, wanted.Values(), answer.Reason)
			}
			if read := settingsIn(f, judge.Must(os.ReadFile(saved))); !read.Records.Equal(wanted) {
				t.Errorf("fwkit reads %v and %d others, want %d", read.Records.Values(), read.Records.Unnamed(), wanted.Unnamed())
			}
		})
	}
}

func TestTheModelNoticesAnAreaInTheWrongPlace(t *testing.T) {
	image := judge.Must(fwimage.Parse(judge.RealImage(t)))
	const largerChip = 4 << 20
	area := stored.AreaIn(image, largerChip)
	records := stored.OfPortTypes(stored.Ethernet)
	if err := simulate.CheckStored(
		image,
		largerChip,
		area,
		judge.Must(area.Lay(records)),
		records,
	); !errors.Is(
		err,
		simulate.ErrMisread,
	) {
		t.Errorf("got %v", err)
	}
}
