//go:build unix

package cmd_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"fwkit/internal/testkit/judge"
)

// workflowScripts returns the scripts of the guide's workflow that call fwkit.
func workflowScripts() []string {
	guide := judge.Must(os.ReadFile(filepath.Join(judge.Root(), "docs", "guides", "review.md")))
	callsFwkit := regexp.MustCompile(`(?m)^ *(fwkit|gh) `)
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
		"RANGE=main..topic", "FAIL_ON=clock,flash,wiring", "ISSUES=issues", "NUMBER=1")
	r.write("bin/gh", []byte(`#!/bin/sh
case "$*" in
*--paginate*) cat "$HOME/.comments" 2>/dev/null || echo '[]' ;;
*) echo "$*" >>"$HOME/.posts"
  echo '[{"id": 7, "user": {"login": "github-actions[bot]"}, "body": "<!-- fwkit -->"}]' >"$HOME/.comments" ;;
esac
`))
	if err := os.Chmod(filepath.Join(r.dir, "bin/gh"), 0o777); err != nil {
		t.Fatal(err)
	}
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
		printf '[IB]\nport1_802_3ap_kr4_enable = false\n' > recipes/own.ini
		fwkit patch -p recipes/own.ini -o recipes/card.bin --save-recipe recipes/card.ini stock:MCX354A-FCCT
		git add recipes; git commit -qm card; rm -r .cache`)

	scripts := workflowScripts()
	for _, script := range slices.Repeat(scripts, 2) {
		runScript(script)
	}
	posts := strings.Split(string(judge.Must(os.ReadFile(filepath.Join(r.dir, ".posts")))), "\n")
	if len(posts) != 3 || strings.Contains(posts[0], "PATCH") || !strings.Contains(posts[1], "PATCH issues/comments/7") {
		t.Errorf("two pushes give these calls of gh: %q", posts)
	}
	summary := string(judge.Must(os.ReadFile(filepath.Join(r.dir, "summary"))))
	if len(scripts) != 6 || !strings.Contains(summary, "is exactly its recipe") {
		t.Errorf("%d steps give this summary:\n%s", len(scripts), summary)
	}
}
