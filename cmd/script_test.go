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
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/samples"
)

// This file runs the scripts in testdata. A script is a list of commands with the output
// that they must give, followed by the files that it needs:
//
//	flip dell.bin 0x100 damaged.bin
//	exits 1 fwkit verify damaged.bin
//	narrow
//
// files_test.go has the commands that make files, such as flip.

var update = flag.Bool("update", false, "rewrite the scripts' expected output")

func TestMain(m *testing.M) {
	_ = os.Setenv("SUDO_USER", "test") // Advice then has sudo, whoever runs the tests.
	testscript.Main(m, map[string]func(){
		"fwkit": func() { os.Exit(cmd.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

func TestScripts(t *testing.T) { runScripts(t, "scripts", samples.All()) }

// These scripts have the vendor's image as real.bin, and the real mstflint.
func TestScriptsWithJudges(t *testing.T) {
	judge.Program(t, "mstflint")
	judge.Program(t, "patch")
	files := samples.All()
	files["real.bin"] = judge.RealImage(t)
	files["real.zip"] = judge.Read(t, "images/*.zip")
	files["switch.mfa"] = judge.Read(t, "mfa/*.mfa")
	for _, name := range []string{"dell-mcx384a", "mcx354a-fcc", "mcx353a-fcc"} {
		files[name+".ini"] = judge.Read(t, "ini/"+name+".ini")
	}
	runScripts(t, "judged", files)
}

func TestScriptsWithGit(t *testing.T) {
	judge.Program(t, "git")
	runScripts(t, "git", samples.All())
}

// runScripts runs each script of a folder in a new directory that holds the files.
func runScripts(t *testing.T, folder string, files map[string][]byte) {
	server := mirror.Start(t)
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join(judge.Root(), "testdata", folder),
		UpdateScripts:       *update,
		RequireExplicitExec: true,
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
			"exits":   exits,
			"narrow":  narrow,
			"flip":    flip,
			"cut":     cut,
			"retext":  retext,
			"rewrite": rewrite,
			"setbits": setbits,
			"build":   build,
			"compile": compile,
			"pack":    pack,
			"dump":    dump,
			"replace": replace,
			"poke":    poke,
		},
	})
}

// number reads a decimal or hexadecimal argument.
func number(text string) int { return int(judge.Must(strconv.ParseInt(text, 0, 64))) }

// exits CODE PROGRAM ARGS... runs a program and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	want := number(args[0])
	err := ts.Exec(args[1], args[2:]...)
	code := 0
	var exitError *exec.ExitError
	if errors.As(err, &exitError) {
		code = exitError.ExitCode()
	} else {
		ts.Check(err)
	}
	if code != want {
		ts.Fatalf("the exit code is %d, want %d", code, want)
	}
}

// narrow checks that the last output fits 80 columns.
func narrow(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.SplitSeq(ts.ReadFile("stdout"), "\n") {
		if utf8.RuneCountInString(line) > 80 {
			ts.Fatalf("this line is wider than 80 columns: %s", line)
		}
	}
}
