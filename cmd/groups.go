package cmd

import "github.com/spf13/cobra"

// commandGroup is the commands under one heading of the help.
type commandGroup struct {
	title    string
	commands []*cobra.Command
}

func (a *app) commandGroups() []commandGroup {
	return []commandGroup{
		{"Start here:", []*cobra.Command{a.planCommand()}},
		{"Look at firmware:", []*cobra.Command{
			a.infoCommand(), a.verifyCommand(), a.iniCommand(), a.diffCommand(),
			a.simulateCommand(),
		}},
		{"Audit it:", []*cobra.Command{a.lintCommand(), a.reviewCommand(), a.reportCommand()}},
		{"Change it:", []*cobra.Command{
			a.fetchCommand(), a.patchCommand(), a.buildCommand(), a.learnCommand(),
			a.unpackCommand(),
		}},
		{"Work on a card:", []*cobra.Command{
			a.devicesCommand(), a.doctorCommand(), a.configCommand(),
			a.backupCommand(), a.flashCommand(), a.restoreCommand(), a.unlockCommand(),
		}},
		{"Look things up:", []*cobra.Command{a.profilesCommand(), a.psidCommand(), a.explainCommand()}},
	}
}
