package cmd

import "github.com/spf13/cobra"

// commandGroup is the commands under one heading of the help.
type commandGroup struct {
	title    string
	commands []*cobra.Command
}

func (a *app) commandGroups() []commandGroup {
	return []commandGroup{
		{"Start here:", []*cobra.Command{a.devicesCommand(), a.planCommand(), a.applyCommand(), a.doctorCommand()}},
		{"Work on a card, step by step:", []*cobra.Command{
			a.configCommand(), a.backupCommand(), a.flashCommand(), a.restoreCommand(), a.unlockCommand(),
		}},
		{"Look at firmware:", []*cobra.Command{
			a.infoCommand(), a.verifyCommand(), a.iniCommand(), a.diffCommand(), a.simulateCommand(),
		}},
		{"Change it:", []*cobra.Command{
			a.fetchCommand(), a.patchCommand(), a.buildCommand(), a.learnCommand(), a.unpackCommand(),
		}},
		{"Audit it:", []*cobra.Command{a.lintCommand(), a.reviewCommand(), a.reportCommand()}},
		{"Look things up:", []*cobra.Command{a.profilesCommand(), a.psidCommand(), a.explainCommand()}},
	}
}
