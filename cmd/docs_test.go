//go:build unix

package cmd_test

import (
	"cmp"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fwkit/cmd"
	"fwkit/inicfg"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/samples"
	"fwkit/internal/testkit/testimage"
	"fwkit/profiles"
)

// This file keeps the docs true. It runs each line of every sh block, and of every example
// in the help, on a machine with an emulated card. Where the chip cannot run, the lines that
// need a card are left out. A line must exit with 0, unless a comment says otherwise:
//
//	fwkit verify edited.bin  # exit 1

var (
	shellBlock      = regexp.MustCompile("(?s)```sh\n(.*?)```")
	statedExit      = regexp.MustCompile(`#.*exit (\d)`)
	mayFindProblems = regexp.MustCompile(`fwkit (diff|review|doctor)( |$)`)
	asksToConfirm   = regexp.MustCompile(
		`to (?:burn|store these settings|free the lock|change the card|download, change the card), add (--confirm \w+|--yes)`,
	)
	asksToAccept = regexp.MustCompile(`add (--allow \S+)\. The card is untouched\. There is no terminal`)
	needsCard    = regexp.MustCompile(`^sudo | -d `)
	markdownLink = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	xmlTag       = regexp.MustCompile(`<[^>]*>`)
)

func readPage(path string) string { return string(judge.Must(os.ReadFile(path))) }

// docs returns the paths of all pages.
func docs() []string {
	pages := []string{filepath.Join(judge.Root(), "README.md")}
	for _, pattern := range []string{"docs/*.md", "docs/guides/*.md"} {
		pages = append(pages, judge.Must(filepath.Glob(filepath.Join(judge.Root(), pattern)))...)
	}
	return pages
}

// vendorBuild compiles the Dell's settings with some keys changed, given as "a=1 b=2".
func vendorBuild(assignments string) testimage.Spec {
	text := ""
	for assignment := range strings.FieldsSeq(assignments) {
		key, _, _ := strings.Cut(assignment, "=")
		text += "[" + inicfg.Describe("", key).Section + "]\n" + assignment + "\n"
	}
	return compiled([]byte(text))
}

// vpiAssignments turns the Dell's settings into those of a stock VPI board. See vendorBuild.
func vpiAssignments() string {
	assignments := []string{
		"PSID=" + stockPSID, "dpdp_en=true", "do_sense=-", "gen_guids_from_mac=-", "hca_header_class_code=-",
		"tx_lane_polarity_port1=0xf", "tx_lane_polarity_port2=0xf",
	}
	for _, key := range inicfg.KnownKeys() {
		if strings.Contains(key, "_ib_support") {
			assignments = append(assignments, key+"=true")
		}
	}
	return strings.Join(assignments, " ")
}

// cardOfPage returns what the card holds when a page begins. Most pages update a stock card.
func cardOfPage(page string, oem, stock testimage.Spec) testimage.Spec {
	switch filepath.Base(page) {
	case "cross-flash.md":
		return oem
	case "40gbe.md":
		return onCard(mirror.Spec("MCX354A-QCBT"))
	case "plan.md", "many-machines.md", "apply":
		older := onCard(mirror.Spec("MCX354A-FCCT"))
		older.Version.Minor--
		return older
	case "enable-infiniband.md":
		return onCard(testimage.OfINI(samples.EthernetINI()))
	case "dell-mezzanine.md":
		dell, _ := profiles.LookupBoard("dell-mcx384a")
		spec := testimage.OfOtherBuild(dell.Config.Bytes())
		spec.Version = dell.Firmware
		return onCard(spec)
	}
	older := onCard(stock)
	older.Version.Subminor--
	return older
}

// olderRelease compiles a text for a build that the map does not know, with the same places.
func olderRelease(text []byte) []byte {
	spec := testimage.OfINI(text)
	spec.Version.Minor = 40
	spec.Code = testimage.SampleCode(spec.Version)
	return spec.Build()
}

// docsRig has every file that the docs name, a git repository, and a card.
func docsRig(t *testing.T, page string) *rig {
	judge.Program(t, "git")
	vpi := vpiAssignments()
	oem := onCard(vendorBuild("gpio_mode0=0x01234577"))
	stock := vendorBuild(vpi + " ref_clk_to_use=0")
	holds := cardOfPage(page, oem, stock)
	r := rigWithoutCard(t)
	if chip.Debian12.Check() == nil || os.Getenv("CI") != "" {
		r.plug(chip.Debian12, holds.Build())
	} else {
		r.write("mine.bin", holds.Build()) // The guides read it from the card.
	}
	edited := stock.Image()
	edited.Sections()[2].Payload[7] ^= 1
	bundle := testimage.Tgz(
		testimage.File{Name: "a.bin", Data: oem.Build()},
		testimage.File{Name: "b.bin", Data: stock.Build()},
	)
	stockBoard, _ := profiles.LookupBoard("mcx354a-fcc")
	files := map[string][]byte{
		"oem.bin":          oem.Build(),
		"old.bin":          olderRelease(samples.EthernetINI()),
		"old-vpi.bin":      olderRelease(stockBoard.Config.Bytes()),
		"stock.bin":        stock.Build(),
		"image.bin":        stock.Build(),
		"stranger.bin":     oem.Build(),
		"edited.bin":       edited.Bytes(),
		"backup.bin":       holds.Build(),
		"dump.bin":         testimage.Dump(2<<20, 1, holds.Build(), nil),
		"dell.ini":         oem.INI,
		"vendor/eth.bin":   vendorBuild("PSID=ETH").Build(),
		"vendor/vpi.bin":   vendorBuild(vpi).Build(),
		"vendor/stock.bin": stock.Build(),
		"bundle.tgz":       bundle,
	}
	for name, data := range files {
		r.write(name, data)
	}
	for name, data := range samples.All() {
		r.write(name, data)
		r.write("testdata/"+name, data)
	}
	r.env = append(r.env, "HOME="+r.dir, "GIT_CONFIG_NOSYSTEM=1")
	r.shell(`git init -qb main && git config user.name test && git config user.email test &&
		git add dell.ini && git commit -qm base && git switch -qc topic && git add stock.bin && git commit -qm image &&
		echo "*" > .gitignore && fwkit learn vendor -o learnt.map`)
	return r
}

// shell runs a line as the docs show it. If fwkit asks for a confirmation, shell runs the
// line again with the flag that gives it.
func (r *rig) shell(line string) {
	r.Helper()
	if !r.hasCard() && needsCard.MatchString(line) {
		r.Log("left out for want of a card:", line)
		return
	}
	script := strings.TrimPrefix(line, "sudo ")
	script = strings.TrimPrefix(script, "go tool ")
	command := exec.Command(judge.Program(r, "sh"), "-c", script)
	command.Dir = r.dir
	command.Env = r.env
	output, _ := command.CombinedOutput()
	if asked := asksToAccept.FindSubmatch(output); asked != nil {
		r.shell(fmt.Sprintf("%s --yes %s", line, asked[1]))
		return
	}
	if asked := asksToConfirm.FindSubmatch(output); asked != nil {
		withoutComment, _, _ := strings.Cut(line, " #")
		r.shell(withoutComment + " " + string(asked[1]))
		return
	}
	code := command.ProcessState.ExitCode()
	if !slices.Contains(allowedExitCodes(line, string(output)), code) {
		r.Errorf("%s: exit %d:\n%s", line, code, output)
	}
}

func allowedExitCodes(line, output string) []int {
	stated := statedExit.FindStringSubmatch(line)
	switch {
	case stated != nil:
		return []int{number(stated[1])}
	case mayFindProblems.MatchString(line):
		return []int{0, 1}
	case strings.Contains(line, "fwkit simulate ") && strings.Contains(output, "cannot run this firmware build"):
		return []int{2} // These images have no code. simulate_test.go uses the real one.
	}
	return []int{0}
}

func TestCommandsInTheDocs(t *testing.T) {
	for _, page := range docs() {
		blocks := shellBlock.FindAllStringSubmatch(readPage(page), -1)
		if blocks == nil {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			r := docsRig(t, page)
			if strings.Contains(page, "recover") {
				r.shell("fwkit flash -d 04:00.0 stock.bin")
			}
			for _, block := range blocks {
				for line := range strings.Lines(block[1]) {
					r.shell(strings.TrimSpace(line))
				}
				// The guides ask for a power cycle after each block that burns.
				if r.hasCard() {
					r.card.PowerCycle()
				}
			}
		})
	}
}

func TestExamplesInTheHelp(t *testing.T) {
	for _, command := range cmd.Tree().Commands() {
		t.Run(command.Name(), func(t *testing.T) {
			r := docsRig(t, command.Name())
			if command.Name() == "restore" {
				r.shell("fwkit flash -d 04:00.0 stock.bin")
			}
			if command.Example == "" {
				t.Error("the command has no example")
			}
			for line := range strings.Lines(command.Example) {
				r.shell(strings.TrimSpace(line))
			}
			// No line of the help may be wider than 80 columns.
			r.shell("! fwkit " + command.Name() + " --help | grep '.\\{81\\}'")
		})
	}
}

// hasHeading reports whether a page has the heading that a link's #anchor stands for.
func hasHeading(text, anchor string) bool {
	asAnchors := strings.NewReplacer(" ", "-", ":", "", ",", "").Replace(strings.ToLower(text))
	return strings.Contains(asAnchors, "#-"+anchor+"\n")
}

func TestLinksInTheDocs(t *testing.T) {
	for _, page := range docs() {
		for _, link := range markdownLink.FindAllStringSubmatch(readPage(page), -1) {
			file := cmp.Or(link[1], filepath.Base(page))
			anchor := link[2]
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), file))
			if err != nil || (anchor != "" && !hasHeading(string(target), anchor)) {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), link[0])
			}
		}
	}
}

func TestPictureShowsTodaysOutput(t *testing.T) {
	diff := exec.Command("fwkit", "diff", "dell.bin", "mcx354a.bin")
	diff.Dir = filepath.Join(judge.Root(), "testdata")
	output, _ := diff.Output() // The images differ, so it exits with 1.
	withoutSpaces := func(text string) string { return strings.Join(strings.Fields(text), "") }
	today := withoutSpaces(string(output))

	picture := readPage(filepath.Join(judge.Root(), "docs", "diff.svg"))
	shown := withoutSpaces(html.UnescapeString(xmlTag.ReplaceAllString(picture, "")))
	shown = strings.TrimPrefix(shown, withoutSpaces("$ "+strings.Join(diff.Args, " ")))
	// The picture shows only the end of the output.
	if len(shown) < 500 || !strings.HasSuffix(today, shown) {
		t.Error("docs/diff.svg is out of date; run docs/picture.sh")
	}
}
