package doctor

import (
	"encoding/json"
	"testing"

	"fwkit/inicfg"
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
