package finding

import "testing"

func TestASuggestedCommandHasOnlyTheFlagsThatItTakes(t *testing.T) {
	target := Target{Device: "04:00.0", Mstflint: "flint", BackupDir: "my backups"}
	for name, want := range map[string]string{
		"report":  "fwkit report -d 04:00.0 --mstflint flint",
		"restore": "fwkit restore -d 04:00.0 --mstflint flint --backup-dir 'my backups'",
	} {
		if got := target.Command(name).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
