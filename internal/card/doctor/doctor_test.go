package doctor

import (
	"encoding/json"
	"testing"

	"fwkit/inicfg"
	"fwkit/internal/card"
	"fwkit/internal/finding"
	"fwkit/internal/testkit/judge"
)

func TestFindingsKeepTheirReleasedJSON(t *testing.T) {
	onCard := problem(Polling, "Cause.", finding.Run("Do:", "a", "b c"))
	onCard.Where.Device = "04:00.0"
	onCard.Keys = []inicfg.Change{{Key: "port_swap_en"}}
	suspects := string(judge.Must(json.Marshal(onCard.Keys)))
	want := `[{"name":"lockdown","problem":false,"cause":"Note.","fix":[]},` +
		`{"name":"polling","device":"04:00.0","problem":true,"cause":"Cause.",` +
		`"fix":[{"text":"Do:","command":"a 'b c'"}],"suspects":` + suspects + `}]`
	if got := string(judge.Must(json.Marshal(Findings{note(Lockdown, "Note."), onCard}))); got != want {
		t.Error(got)
	}
	if got := string(judge.Must(json.Marshal(Findings(nil)))); got != "[]" {
		t.Error(got)
	}
}

func TestASuggestedCommandHasOnlyTheFlagsThatItTakes(t *testing.T) {
	request := Request{Access: card.Access{Flags: []string{"--mstflint", "flint", "--backup-dir", "saved"}}}
	e := examination{machine: machine{Request: request}, device: "04:00.0"}
	for name, want := range map[string]string{
		"config":  "fwkit config -d 04:00.0 --mstflint flint",
		"report":  "fwkit report -d 04:00.0 --mstflint flint",
		"restore": "fwkit restore -d 04:00.0 --mstflint flint --backup-dir saved",
	} {
		if got := e.command("Do:", name).Command; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
