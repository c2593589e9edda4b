package cmd_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

// This file has the scripts' commands that make files as users hold them. For example,
// "cut dell.bin 1000 short.bin" makes a download that was cut short.

func read(ts *testscript.TestScript, name string) []byte { return []byte(ts.ReadFile(name)) }

func store(ts *testscript.TestScript, name string, data []byte) {
	ts.Check(os.WriteFile(ts.MkAbs(name), data, 0o666))
}

// flip IN OFFSET OUT inverts the lowest bit of one byte.
func flip(ts *testscript.TestScript, _ bool, args []string) {
	data := read(ts, args[0])
	data[number(args[1])] ^= 1
	store(ts, args[2], data)
}

// cut IN LENGTH OUT keeps only the start of a file.
func cut(ts *testscript.TestScript, _ bool, args []string) {
	data := read(ts, args[0])
	store(ts, args[2], data[:number(args[1])])
}

// replace IN OLD NEW OUT replaces the first OLD in a file. NEW may have Go's escapes, such as \n.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	old := args[1]
	if !strings.Contains(text, old) {
		ts.Fatalf("%s does not contain %q", args[0], old)
	}
	replacement := judge.Must(strconv.Unquote(`"` + args[2] + `"`))
	store(ts, args[3], []byte(strings.Replace(text, old, replacement, 1)))
}

// poke IN SECTION OFFSET BITS OUT [reseal] flips bits in the last section of a type, as a
// hex editor does. With reseal, it then corrects the CRCs.
func poke(ts *testscript.TestScript, _ bool, args []string) {
	data := read(ts, args[0])
	image := judge.Must(fwimage.Parse(data))
	for _, section := range slices.Backward(image.Sections()) {
		if section.Type.String() == args[1] {
			// The payload is a part of data, so this changes data too.
			section.Payload[number(args[2])] ^= byte(number(args[3]))
			break
		}
	}
	if bytes.Equal(data, read(ts, args[0])) {
		ts.Fatalf("%s has no %s section", args[0], args[1])
	}
	if reseal := len(args) > 5; reseal {
		testimage.Reseal(data)
	}
	store(ts, args[4], data)
}

// retext IN OLD NEW OUT edits the text alone and leaves the size word stale, as
// the community script does.
func retext(ts *testscript.TestScript, _ bool, args []string) {
	const (
		crcOffset  = 0x22
		sizeOffset = 0x30
	)
	image := judge.Must(fwimage.Parse(read(ts, args[0])))
	text := string(judge.Must(image.INI()))
	text = strings.Replace(text, args[1], args[2], 1)
	data := judge.Must(image.WithSettings(nil, []byte(text))).Bytes()

	oldSize := binary.BigEndian.Uint32(image.Bytes()[sizeOffset:])
	binary.BigEndian.PutUint32(data[sizeOffset:], oldSize)
	// The image's CRC is computed with all ones in its own place.
	binary.BigEndian.PutUint16(data[crcOffset:], 0xffff)
	binary.BigEndian.PutUint16(data[crcOffset:], uint16(testimage.CRC(data)))
	store(ts, args[3], data)
}

// pack OUT FILE... makes a .zip, .tgz or .mfa of files in the script's top folder.
func pack(ts *testscript.TestScript, _ bool, args []string) {
	var files []testimage.File
	for _, name := range args[1:] {
		path := filepath.Join(ts.Getenv("WORK"), filepath.Base(name))
		files = append(files, testimage.File{Name: name, Data: read(ts, path)})
	}
	packers := map[string]func(...testimage.File) []byte{
		".zip": testimage.Zip,
		".tgz": testimage.Tgz,
		".mfa": testimage.MFA,
	}
	packer := packers[filepath.Ext(args[0])]
	store(ts, args[0], packer(files...))
}

// dump LIVE SLOT RETIRED OUT makes a dump of a whole flash chip, with the live image in the
// given slot and an older image in the other.
func dump(ts *testscript.TestScript, _ bool, args []string) {
	const flashSize = 2 << 20
	live := read(ts, args[0])
	retired := read(ts, args[2])
	store(ts, args[3], testimage.Dump(flashSize, number(args[1]), live, retired))
}

// build INI OUT makes an image from a whole INI text.
func build(ts *testscript.TestScript, _ bool, args []string) {
	store(ts, args[1], testimage.OfINI(read(ts, args[0])).Build())
}

// compile INI OUT makes an image of the Dell board with the changes in INI. See compiled.
func compile(ts *testscript.TestScript, _ bool, args []string) {
	store(ts, args[1], compiled(read(ts, args[0])).Build())
}

// keysToLearn are the keys that compiled puts in places which fwkit does not know.
var keysToLearn = []string{
	"mellanox_qdr_ib_support", "cx3_spec1_2_ib_support_port1", "dpdp_en", "gen_guids_from_mac",
	"tx_lane_polarity_port1", "ref_clk_to_use", "port_swap_en", "module_power_level_supported_port0",
	"tx_lane_polarity_port2",
}

// compiled builds the Dell's settings with some changes, as the vendor would for another
// build. The value "-" leaves a key out. Each of keysToLearn gets a byte whose default is 0.
func compiled(changes []byte) testimage.Spec {
	var edits []inicfg.Edit
	for _, s := range judge.Must(inicfg.Parse(changes)).Settings() {
		edits = append(edits, inicfg.Edit{Section: s.Section, Key: s.Key, Value: s.Value, Unset: s.Value == "-"})
	}
	board, _ := profiles.LookupBoard("dell-mcx384a")
	config := judge.Must(board.Config.Apply(edits))
	spec := testimage.OfOtherBuild(config.Bytes())
	for i, key := range keysToLearn {
		value, _ := config.Value(key).Number()
		address := 0x70000 + 4*uint32(i)
		spec.Tables[1] = append(spec.Tables[1], fwimage.Word{Address: address, Value: uint32(value), Mask: 0xff})
	}
	return spec
}

// rewrite IN OLD NEW OUT is retext that leaves no trace. NEW may have Go's escapes.
func rewrite(ts *testscript.TestScript, _ bool, args []string) {
	image := judge.Must(fwimage.Parse(read(ts, args[0])))
	text := strings.Replace(string(judge.Must(image.INI())), args[1], judge.Must(strconv.Unquote(`"`+args[2]+`"`)), 1)
	store(ts, args[3], judge.Must(image.WithSettings(nil, []byte(text))).Bytes())
}

// setbits IN KEY VALUE OUT changes a key's compiled value, and not the text.
func setbits(ts *testscript.TestScript, _ bool, args []string) {
	image := judge.Must(fwimage.Parse(read(ts, args[0])))
	tables := image.Tables()
	testimage.SetField(tables, testimage.PlaceOf(args[1]), uint32(number(args[2])))
	store(ts, args[3], judge.Must(image.WithSettings(tables, nil)).Bytes())
}
