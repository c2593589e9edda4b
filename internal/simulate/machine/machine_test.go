package machine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ulikunitz/xz/lzma"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/simulate/irisc"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

func storeWord(t *testing.T, b *bus, address, word uint32) {
	t.Helper()
	if err := b.Store(address, irisc.Word, word); err != nil {
		t.Fatal(err)
	}
}

func expectLoad(t *testing.T, b *bus, address uint32, size irisc.Size, want uint32) {
	t.Helper()
	if got, err := b.Load(address, size); got != want || err != nil {
		t.Errorf("%d bytes at %#x are %#x (%v), want %#x", size, address, got, err, want)
	}
}

func TestMemoryIsBigEndian(t *testing.T) {
	b := new(bus)
	storeWord(t, b, ramStart, 0x11223344)
	if err := b.Store(ramStart+1, irisc.Byte, 0xfaa); err != nil {
		t.Fatal(err)
	}
	expectLoad(t, b, ramStart, irisc.Word, 0x11aa3344)
	expectLoad(t, b, ramStart, irisc.Half, 0x11aa)
	expectLoad(t, b, ramStart+3, irisc.Byte, 0x44)
}

func TestBusRefusesWhatTheModelLacks(t *testing.T) {
	b := new(bus)
	_, loadBeyond := b.Load(memorySize, irisc.Byte)
	_, loadAcross := b.Load(ramStart+3, irisc.Half)
	_, fetchBeyond := b.Fetch(memorySize)
	for i, err := range []error{loadBeyond, loadAcross, fetchBeyond, b.Store(memorySize, irisc.Word, 0)} {
		if err == nil {
			t.Errorf("access %d succeeded", i)
		}
	}
}

func TestOnlyTheLoadedCodeIsFetched(t *testing.T) {
	code := new(memory)
	code.write(ramStart, 0x01020304)
	b := &bus{memory: code.clone(), code: code}
	if word, err := b.Fetch(ramStart); word != 0x01020304 || err != nil {
		t.Errorf("got %#x, %v", word, err)
	}
	storeWord(t, b, ramStart, 5)
	for _, address := range []uint32{ramStart, ramStart + pageBytes} {
		if _, err := b.Fetch(address); !errors.Is(err, errForeignCode) {
			t.Errorf("at %#x: got %v", address, err)
		}
	}
}

func TestRegistersShowTheClockAndReadyBits(t *testing.T) {
	b := &bus{readyBits: map[uint32]uint32{0x40: 0x100}}
	storeWord(t, b, 0x40, 1)
	expectLoad(t, b, 0x40, irisc.Word, 0x101)
	expectLoad(t, b, clockLow, irisc.Word, 100_000)
	expectLoad(t, b, clockLow, irisc.Word, 200_000)
}

func TestGatewayCarriesTheMailboxBothWays(t *testing.T) {
	b := &bus{mailbox: Mailbox{1, 2, 3, 4}}
	storeWord(t, b, hostGateway1, 0x40000000)
	expectLoad(t, b, hostGateway1-0x200, irisc.Word, 0x01020304)
	expectLoad(t, b, hostGateway1, irisc.Word, 0)

	storeWord(t, b, hostGateway0-0x104, 0x05060708)
	storeWord(t, b, hostGateway0, 0x60000000)
	if want := (Mailbox{252: 5, 6, 7, 8}); b.mailbox != want {
		t.Errorf("the mailbox holds %x", b.mailbox)
	}
}

func TestOnlyTheModuleHasMemoryOnTheI2CBus(t *testing.T) {
	const data = i2cMaster0 + wordBytes
	b := new(bus)
	storeWord(t, b, data, 0x5dab0000)
	storeWord(t, b, i2cMaster0, 0x40400050) // write 0xab at 0x5d
	storeWord(t, b, data, 0x5dcd0000)
	storeWord(t, b, i2cMaster0, 0x40400041) // write to another device
	storeWord(t, b, i2cMaster0, 0x40000050) // set the offset alone
	storeWord(t, b, i2cMaster0, 0x20000050) // read
	expectLoad(t, b, data, irisc.Word, 0xab000000)
	expectLoad(t, b, i2cMaster0, irisc.Word, 0x00070050)
}

func TestTryUndoesWrites(t *testing.T) {
	m := new(Machine)
	storeWord(t, &m.bus, ramStart, 1)
	m.Try(func() {
		storeWord(t, &m.bus, ramStart, 2)
		storeWord(t, &m.bus, ramStart, 3)
		m.PresetPolarities(1)
		expectLoad(t, &m.bus, transmitPolarity+groupDistance, irisc.Word, 0xf)
	})
	expectLoad(t, &m.bus, ramStart, irisc.Word, 1)
	expectLoad(t, &m.bus, transmitPolarity+groupDistance, irisc.Word, 0)
}

func TestCRCStandInGivesTheCRCOfTheFormat(t *testing.T) {
	// The format starts from all ones, ends with 16 zero bits, and inverts the result.
	const word = 0xdeadbeef
	crc := nextCRC(0xffff, word)
	got := nextCRC(0, crc<<16) ^ 0xffff
	if want := testimage.CRC(binary.BigEndian.AppendUint32(nil, word)); got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func TestPackedCodeIsUnpacked(t *testing.T) {
	code := bytes.Repeat([]byte("our own code"), 100)
	var standard bytes.Buffer
	config := lzma.WriterConfig{Properties: &lzma.Properties{LP: 1, PB: 2}, Size: int64(len(code))}
	writer := judge.Must(config.NewWriter(&standard))
	judge.Must(writer.Write(code))
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	stream := standard.Bytes()
	packed := slices.Concat(stream[:4], stream[5:9], stream[lzma.HeaderLen:])

	got, err := segmentOf(fwimage.Section{Type: fwimage.SectionDDR, Param: 0x80200000, Payload: packed})
	if err != nil || got.address != 0x200000 || !bytes.Equal(got.data, code) {
		t.Errorf("got %d bytes for %#x, %v", len(got.data), got.address, err)
	}
}

func TestCodeThatIsNoSiblingIsNeverRun(t *testing.T) {
	if _, err := Boot(testimage.Default().Image(), Flash{}); !errors.Is(err, ErrUnknownBuild) {
		t.Errorf("got %v", err)
	}
}

func TestMistakesInABuildFileAreNamed(t *testing.T) {
	sound := string(judge.Must(buildFiles.ReadFile("builds/cx3pro-2.42.5000.ini")))
	for want, edit := range map[string]*strings.Replacer{
		`the format is "3"`:        strings.NewReplacer("format = 2", "format = 3"),
		`[landmarks] pci_stop: ""`: strings.NewReplacer("pci_stop =", "pci_stp ="),
		"one address for each":     strings.NewReplacer("module_timers = ", "module_timers = 4, "),
	} {
		if _, err := parseBuild([]byte(edit.Replace(sound))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestBuildsHoldThePlaceOfNoSetting(t *testing.T) {
	for _, build := range Builds() {
		touched := append([]uint32{build.scratch}, build.moduleTimers...)
		for address := range build.readyBits {
			touched = append(touched, address)
		}
		for _, fieldMap := range fieldmap.Builtin() {
			for _, field := range fieldMap.Fields() {
				if slices.Contains(touched, field.Address) {
					t.Errorf("%s names %#x, the place of %s", build.Name, field.Address, field.Key)
				}
			}
		}
	}
}

func TestAnchorsAreCurrent(t *testing.T) {
	name, text, err := LearnAnchors(judge.Must(fwimage.Parse(judge.RealImage(t))))
	if err != nil || !bytes.Equal(text, judge.Must(buildFiles.ReadFile(name))) {
		t.Errorf("%s is out of date (%v); run `go run ./internal/tools/anchors IMAGE`", name, err)
	}
}

func TestCodeBeyondTheMemoryIsNotUnpacked(t *testing.T) {
	packed := func(address, size uint32) fwimage.Section {
		header := binary.LittleEndian.AppendUint32(make([]byte, unpackedSizeAt), size)
		return fwimage.Section{Type: fwimage.SectionDDR, Param: sectionIsPacked | address, Payload: header}
	}
	for name, sections := range map[string][]fwimage.Section{
		"huge":       {packed(ramStart, 0xffffffff)},
		"too high":   {packed(0xfffff0, 4)},
		"in the sum": slices.Repeat([]fwimage.Section{packed(ramStart, 1<<20)}, 7),
		"too many":   slices.Repeat([]fwimage.Section{packed(ramStart, 4)}, mostSegments+1),
	} {
		if err := checkFit(sections); !errors.Is(err, errCodeDoesNotFit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
