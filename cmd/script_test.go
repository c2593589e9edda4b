package cmd_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/testscript"

	"fwkit/cmd"
	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/samples"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

var update = flag.Bool("update", false, "rewrite the scripts' expected output")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"fwkit":    func() { os.Exit(cmd.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
		"simflint": simcard.Mstflint, "mstconfig": simcard.Mstconfig,
	})
}

func TestScripts(t *testing.T) { runScripts(t, "scripts", samples.All()) }

// These scripts have the vendor's image as real.bin, and the real mstflint.
func TestScriptsWithJudges(t *testing.T) {
	judge.Program(t, "mstflint")
	judge.Program(t, "patch")
	files := samples.All()
	files["real.bin"] = judge.RealImage(t)
	files["real.zip"], files["switch.mfa"] = judge.Read(t, "images/*.zip"), judge.Read(t, "mfa/*.mfa")
	for _, name := range []string{"dell-mcx384a", "mcx354a-fcc", "mcx353a-fcc"} {
		files[name+".ini"] = judge.Read(t, "ini/"+name+".ini")
	}
	runScripts(t, "judged", files)
}

func TestScriptsWithGit(t *testing.T) {
	judge.Program(t, "git")
	runScripts(t, "git", samples.All())
}

func runScripts(t *testing.T, folder string, files map[string][]byte) {
	server := mirror.Start(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join(judge.Root(), "testdata", folder), UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ESC", "\x1b")
			env.Setenv("FWKIT_MIRROR", server.URL)
			env.Setenv("XDG_CACHE_HOME", filepath.Join(env.WorkDir, ".cache"))
			env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
			for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"} {
				env.Setenv(name, "test")
			}
			for name, data := range files {
				if err := os.WriteFile(filepath.Join(env.WorkDir, name), data, 0o666); err != nil {
					return err
				}
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "narrow": narrow, "flip": flip, "cut": cut, "retext": retext, "build": build, "compile": compile,
			"pack": pack, "dump": dump, "replace": replace, "poke": poke,
		},
	})
}

func number(text string) int { return int(judge.Must(strconv.ParseInt(text, 0, 64))) }

// exits CODE PROGRAM ARGS...
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code, err := 0, ts.Exec(args[1], args[2:]...)
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if code != number(args[0]) {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

// narrow checks that the last output fits 80 columns.
func narrow(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.SplitSeq(ts.ReadFile("stdout"), "\n") {
		if utf8.RuneCountInString(line) > 80 {
			ts.Fatalf("too wide: %s", line)
		}
	}
}

func store(ts *testscript.TestScript, name string, data []byte) {
	ts.Check(os.WriteFile(ts.MkAbs(name), data, 0o666))
}

// flip IN OFFSET OUT
func flip(ts *testscript.TestScript, _ bool, args []string) {
	data := []byte(ts.ReadFile(args[0]))
	data[number(args[1])] ^= 1
	store(ts, args[2], data)
}

// cut IN LENGTH OUT
func cut(ts *testscript.TestScript, _ bool, args []string) {
	store(ts, args[2], []byte(ts.ReadFile(args[0]))[:number(args[1])])
}

// retext IN OLD NEW OUT edits the text alone and leaves the size word stale, as
// the community script does.
func retext(ts *testscript.TestScript, _ bool, args []string) {
	image := judge.Must(fwimage.Parse([]byte(ts.ReadFile(args[0]))))
	text := strings.Replace(string(judge.Must(image.INI())), args[1], args[2], 1)
	data := judge.Must(image.WithSettings(nil, []byte(text))).Bytes()
	copy(data[0x30:0x34], image.Bytes()[0x30:])
	data[0x22], data[0x23] = 0xff, 0xff
	crc := testimage.CRC(data)
	data[0x22], data[0x23] = byte(crc>>8), byte(crc)
	store(ts, args[3], data)
}

// build INI OUT makes an image that is no sample.
func build(ts *testscript.TestScript, _ bool, args []string) {
	store(ts, args[1], testimage.OfINI([]byte(ts.ReadFile(args[0]))).Build())
}

// compile INI OUT
func compile(ts *testscript.TestScript, _ bool, args []string) {
	store(ts, args[1], compiled(read(ts, args[0])).Build())
}

// compiled builds the Dell's settings, with changes, as the vendor would. A few
// keys land where fwkit does not know: each in a byte, of which 0 is the default.
func compiled(changes []byte) testimage.Spec {
	board, _ := profiles.LookupBoard("dell-mcx384a")
	var edits []inicfg.Edit
	for _, s := range judge.Must(inicfg.Parse(changes)).Settings() {
		edits = append(edits, inicfg.Edit{Section: s.Section, Key: s.Key, Value: s.Value, Unset: s.Value == "-"})
	}
	config := judge.Must(board.Config.Apply(edits))
	spec := testimage.OfOtherBuild(config.Bytes())
	for i, key := range strings.Fields(`mellanox_qdr_ib_support cx3_spec1_2_ib_support_port1 dpdp_en gen_guids_from_mac
		tx_lane_polarity_port1 ref_clk_to_use port_swap_en module_power_level_supported_port0 tx_lane_polarity_port2`) {
		n, _ := config.Value(key).Number()
		spec.Tables[1] = append(spec.Tables[1], fwimage.Word{Address: 0x70000 + 4*uint32(i), Value: uint32(n), Mask: 0xff})
	}
	return spec
}
