//go:build unix

package cmd_test

import (
	"cmp"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fwkit/cmd"
	"fwkit/inicfg"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/samples"
	"fwkit/internal/testkit/simcard"
	"fwkit/internal/testkit/testimage"
)

var (
	shellBlock  = regexp.MustCompile("(?s)```sh\n(.*?)```")
	statedExit  = regexp.MustCompile(`#.*exit (\d)`)
	askedForID  = regexp.MustCompile(`to (?:burn|store these settings), add (--confirm \w+|--yes)`)
	markdownRef = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
)

func docs() []string {
	pages := []string{filepath.Join(judge.Root(), "README.md")}
	for _, pattern := range []string{"docs/*.md", "docs/guides/*.md"} {
		pages = append(pages, judge.Must(filepath.Glob(filepath.Join(judge.Root(), pattern)))...)
	}
	return pages
}

// vendorBuild compiles the Dell's settings with some keys changed.
func vendorBuild(assignments string) testimage.Spec {
	text := ""
	for assignment := range strings.FieldsSeq(assignments) {
		key, _, _ := strings.Cut(assignment, "=")
		text += "[" + inicfg.Describe("", key).Section + "]\n" + assignment + "\n"
	}
	return compiled([]byte(text))
}

// docsRig has every file that the docs name, a git repository, and a card.
func docsRig(t *testing.T, page string) *rig {
	judge.Program(t, "git")
	vpi := "PSID=" + stockPSID + " dpdp_en=true do_sense=- gen_guids_from_mac=- hca_header_class_code=- tx_lane_polarity_port1=0xf"
	vpi += " tx_lane_polarity_port2=0xf"
	for _, key := range inicfg.KnownKeys() {
		if strings.Contains(key, "_ib_support") {
			vpi += " " + key + "=true"
		}
	}
	oem, stock := onCard(vendorBuild("gpio_mode0=0x01234577")), vendorBuild(vpi+" ref_clk_to_use=0")
	holds := oem
	if !strings.Contains(page, "infiniband") && !strings.Contains(page, "cross-flash") {
		holds = onCard(stock)
		holds.Version.Subminor--
	}
	r := newRig(t, holds.Build())
	r.card = simcard.Create(filepath.Join(r.dir, "04:00.0"), holds.Build())
	simcard.Create(filepath.Join(r.dir, "mlx4_0"), holds.Build())
	edited := stock.Image()
	edited.Sections()[2].Payload[7] ^= 1
	for name, data := range map[string][]byte{
		"oem.bin": oem.Build(), "stock.bin": stock.Build(), "image.bin": stock.Build(), "stranger.bin": oem.Build(), "edited.bin": edited.Bytes(),
		"backup.bin": holds.Build(), "dump.bin": testimage.Dump(2<<20, 1, holds.Build(), nil), "dell.ini": oem.INI,
		"vendor/eth.bin": vendorBuild("PSID=ETH").Build(), "vendor/vpi.bin": vendorBuild(vpi).Build(), "vendor/other.bin": stock.Build(),
		"bundle.tgz":    testimage.Tgz(testimage.File{Name: "a.bin", Data: oem.Build()}, testimage.File{Name: "b.bin", Data: stock.Build()}),
		"bin/mstconfig": []byte("#!/bin/sh\nexec '" + judge.Program(t, "mstconfig") + "' \"$@\"\n"),
		"bin/mstflint":  []byte("#!/bin/sh\nexec simflint \"$@\"\n"),
	} {
		r.write(name, data)
	}
	for name, data := range samples.All() {
		r.write(name, data)
		r.write("testdata/"+name, data)
	}
	r.env = append(r.env, "PATH="+r.dir+"/bin:"+os.Getenv("PATH"), "HOME="+r.dir, "GIT_CONFIG_NOSYSTEM=1")
	r.shell(`chmod +x bin/* && git init -qb main && git config user.name test && git config user.email test &&
		git add dell.ini && git commit -qm base && git switch -qc topic && git add stock.bin && git commit -qm image &&
		echo "*" > .gitignore && fwkit learn vendor -o learnt.map`)
	return r
}

// shell runs a line as the docs show it, and answers the question of a burn.
func (r *rig) shell(line string) {
	r.Helper()
	command := exec.Command("sh", "-c", strings.TrimPrefix(strings.TrimPrefix(line, "sudo "), "go tool "))
	command.Dir, command.Env = r.dir, r.env
	output, _ := command.CombinedOutput()
	if asked := askedForID.FindSubmatch(output); asked != nil {
		withoutComment, _, _ := strings.Cut(line, " #")
		r.shell(withoutComment + " " + string(asked[1]))
		return
	}
	allowed := "0"
	if stated := statedExit.FindStringSubmatch(line); stated != nil {
		allowed = stated[1]
	} else if regexp.MustCompile(`fwkit (diff|review|doctor) `).MatchString(line + " ") {
		allowed = "01"
	} else if strings.Contains(line, "fwkit simulate ") && strings.Contains(string(output), "it runs only") {
		allowed = "2" // these images have no code; simulate_test.go has the real one
	}
	if code := command.ProcessState.ExitCode(); !strings.ContainsRune(allowed, rune('0'+code)) {
		r.Errorf("%s: exit %d:\n%s", line, code, output)
	}
}

func TestCommandsInTheDocs(t *testing.T) {
	for _, page := range docs() {
		blocks := shellBlock.FindAllStringSubmatch(string(judge.Must(os.ReadFile(page))), -1)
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
			}
		})
	}
}

func TestExamplesInTheHelp(t *testing.T) {
	for _, command := range cmd.Tree().Commands() {
		t.Run(command.Name(), func(t *testing.T) {
			r := docsRig(t, "")
			if command.Name() == "restore" {
				r.shell("fwkit flash -d 04:00.0 stock.bin")
			}
			for line := range strings.Lines(cmp.Or(command.Example, "false # it has no example")) {
				r.shell(strings.TrimSpace(line))
			}
			r.shell("! fwkit " + command.Name() + " --help | grep '.\\{81\\}'")
		})
	}
}

func TestLinksInTheDocs(t *testing.T) {
	slug := strings.NewReplacer(" ", "-", ":", "", ",", "").Replace
	for _, page := range docs() {
		for _, link := range markdownRef.FindAllStringSubmatch(string(judge.Must(os.ReadFile(page))), -1) {
			target, err := os.ReadFile(filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))))
			if err != nil || (link[2] != "" && !strings.Contains(slug(strings.ToLower(string(target))), "#-"+link[2]+"\n")) {
				t.Errorf("%s: the link %s leads nowhere", filepath.Base(page), link[0])
			}
		}
	}
}

func TestPictureShowsTodaysOutput(t *testing.T) {
	diff := exec.Command("fwkit", "diff", "dell.bin", "mcx354a.bin")
	diff.Dir = filepath.Join(judge.Root(), "testdata")
	output, _ := diff.Output() // a difference exits 1
	picture := string(judge.Must(os.ReadFile(filepath.Join(judge.Root(), "docs", "diff.svg"))))
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	shown := squeezed(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(picture, "")))
	if len(shown) < 1000 || !strings.HasPrefix(squeezed("$ "+strings.Join(diff.Args, " ")+string(output)), shown) {
		t.Error("docs/diff.svg is out of date; run docs/picture.sh")
	}
}
