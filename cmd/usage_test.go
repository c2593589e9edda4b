package cmd

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestWrongUsageGetsAWholeSentence(t *testing.T) {
	t.Setenv("PATH", t.TempDir()) // No line may reach the machine's own mstflint.
	for line, want := range map[string]string{
		"flsh -d x":                  `there is no command "flsh"; did you mean flash?`,
		"help flsh":                  `there is no command "flsh"; did you mean flash?`,
		"banana":                     `there is no command "banana"` + "\nRun `fwkit --help`",
		"info":                       "`fwkit info` needs the argument IMAGE\nUsage: fwkit info",
		"verify":                     "`fwkit verify` needs the argument IMAGE\n",
		"unpack":                     "needs the argument ARCHIVE or IMAGE",
		"diff a b c d":               `too many arguments; remove "c"`,
		"devices now":                `takes no arguments, but you gave it "now"`,
		"info --fromat json a":       "`fwkit info` has no flag --fromat; did you mean --format?",
		"info -format json a":        "has no flag -format; did you mean --format?",
		"info -z a":                  "`fwkit info` has no flag -z\n",
		"info ---format a":           `"---format" is not a valid flag`,
		"info a --format":            "the flag --format needs a value after it",
		"patch a -o":                 "the flag --output needs a value after it",
		"info a --format xml":        `the flag --format cannot be "xml": choose from text, json`,
		"verify a --strict=maybe":    "write the flag without a value",
		"diff a b -u --format json":  "the flags --format and --unified cannot be used together",
		"backup":                     "-d",
		"completion bash extra-word": `takes no arguments, but you gave it "extra-word"`,
	} {
		var stdout, stderr strings.Builder
		code := Run(strings.Fields(line), strings.NewReader(""), &stdout, &stderr)
		if code != exitFailed || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("fwkit %s: exit %d with %q, want %q", line, code, stderr.String(), want)
		}
	}
}

func TestGroupedFlagsKeepTheirOrder(t *testing.T) {
	command := &cobra.Command{Use: "demo", Example: "  demo"}
	for _, name := range []string{"a", "b", "c", "d"} {
		command.Flags().Bool(name, false, "about "+name)
	}
	groupFlags(command, "First", "c", "a")
	groupFlags(command, "Second", "d")

	got := strings.Join(strings.Fields(command.UsageString()), " ")
	want := "First: --c about c --a about a Second: --d about d Other flags: --b about b"
	if !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end with %q", got, want)
	}
}
