package cmd_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// This file has the scripts' commands that make files as users hold them.

func read(ts *testscript.TestScript, name string) []byte { return []byte(ts.ReadFile(name)) }

// pack OUT FILE... makes a .zip, .tgz or .mfa of files in the script's top folder.
func pack(ts *testscript.TestScript, _ bool, args []string) {
	var files []testimage.File
	for _, name := range args[1:] {
		files = append(files, testimage.File{Name: name, Data: read(ts, filepath.Join(ts.Getenv("WORK"), filepath.Base(name)))})
	}
	packer := map[string]func(...testimage.File) []byte{".zip": testimage.Zip, ".tgz": testimage.Tgz, ".mfa": testimage.MFA}
	store(ts, args[0], packer[filepath.Ext(args[0])](files...))
}

// dump LIVE SLOT RETIRED OUT
func dump(ts *testscript.TestScript, _ bool, args []string) {
	store(ts, args[3], testimage.Dump(2<<20, number(args[1]), read(ts, args[0]), read(ts, args[2])))
}

// replace IN OLD NEW OUT takes Go's escapes in NEW.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	if !strings.Contains(ts.ReadFile(args[0]), args[1]) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	store(ts, args[3], []byte(strings.Replace(ts.ReadFile(args[0]), args[1], judge.Must(strconv.Unquote(`"`+args[2]+`"`)), 1)))
}

// poke IN SECTION OFFSET BITS OUT [reseal] flips bits in the last section of a type, as a
// hex editor does.
func poke(ts *testscript.TestScript, _ bool, args []string) {
	data := read(ts, args[0])
	for _, s := range slices.Backward(judge.Must(fwimage.Parse(data)).Sections()) {
		if s.Type.String() == args[1] {
			s.Payload[number(args[2])] ^= byte(number(args[3]))
			break
		}
	}
	if bytes.Equal(data, read(ts, args[0])) {
		ts.Fatalf("no %s section", args[1])
	}
	if len(args) > 5 {
		testimage.Reseal(data)
	}
	store(ts, args[4], data)
}
