//go:build unix

package cmd_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"fwkit/internal/testkit/judge"
)

// workflowScripts returns the scripts of the guide's workflow that call fwkit.
func workflowScripts() []string {
	guide := judge.Must(os.ReadFile(filepath.Join(judge.Root(), "docs", "guides", "review.md")))
	callsFwkit := regexp.MustCompile(`(?m)^ *fwkit `)
	var scripts []string
	for _, step := range regexp.MustCompile(`run: \|\n((?: {10}.*\n)+)`).FindAllStringSubmatch(string(guide), -1) {
		if callsFwkit.MatchString(step[1]) {
			scripts = append(scripts, step[1])
		}
	}
	return scripts
}

func TestTheWorkflowInTheReviewGuide(t *testing.T) {
	for _, program := range []string{"git", "bash", "jq"} {
		judge.Program(t, program)
	}
	r := rigWithoutCard(t)
	r.env = append(r.env, "HOME="+r.dir, "RUNNER_TEMP="+r.dir, "GITHUB_STEP_SUMMARY="+filepath.Join(r.dir, "summary"),
		"RANGE=main..topic", "FAIL_ON=clock,flash,wiring")
	runScript := func(script string) {
		shell := exec.Command("bash", "-ec", script)
		shell.Dir = r.dir
		shell.Env = r.env
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, output)
		}
	}
	runScript(`git init -qb main; git config user.name test; git config user.email test
		git commit -q --allow-empty -m base; git switch -qc topic; mkdir recipes
		fwkit patch -p high-power-optics -o recipes/card.bin --save-recipe recipes/card.ini stock:MCX354A-FCCT
		git add recipes; git commit -qm card; rm -r .cache`)

	scripts := workflowScripts()
	for _, script := range scripts {
		runScript(script)
	}
	summary := string(judge.Must(os.ReadFile(filepath.Join(r.dir, "summary"))))
	if len(scripts) != 5 || !strings.Contains(summary, "is exactly its recipe") {
		t.Errorf("%d steps give this summary:\n%s", len(scripts), summary)
	}
}
