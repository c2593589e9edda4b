package judge

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Relinking says how to make a sibling build: the real image's program at other addresses.
type Relinking struct {
	Seed int
	// Share is the part of the routines that get more instructions.
	Share float64
	// Busy makes those copy a register onto itself. Unlike idle ones, they count as a change of the routine.
	Busy bool
	// Misread makes the code load another word wherever it loaded one of these directly.
	Misread map[uint32]uint32
}

// runRelink runs the tool with another filler than its own.
const runRelink = `import runpy, sys
main = runpy.run_path(sys.argv.pop(1))['main']
main.__globals__['IDLE'] = int(sys.argv.pop(1))
main()`

// Relink returns a sibling of an image with the code of RealImage. The program is relink, beside askfw.
func Relink(t testing.TB, image []byte, how Relinking) []byte {
	t.Helper()
	const idle, busy = 0x20000000, 0x20420000
	filler := idle
	if how.Busy {
		filler = busy
	}
	tool := filepath.Join(filepath.Dir(askfwPath(t)), "relink")
	if _, err := os.Stat(tool); err != nil {
		Absent(t, "relink is not at "+tool)
	}
	path := filepath.Join(t.TempDir(), "sibling.bin")
	if err := os.WriteFile(path, image, 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"-c",
		runRelink,
		tool,
		fmt.Sprint(filler),
		fmt.Sprint("--seed=", how.Seed),
		fmt.Sprint("--share=", how.Share),
	}
	for old, moved := range how.Misread {
		args = append(args, fmt.Sprintf("--misread=%#x=%#x", old, moved))
	}
	if output, err := exec.Command(Program(t, "python3"), append(args, path, path)...).CombinedOutput(); err != nil {
		t.Fatalf("relink: %v: %s", err, output)
	}
	return Must(os.ReadFile(path))
}
