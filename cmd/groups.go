package cmd

import "github.com/spf13/cobra"

// commandGroup is the commands under one heading of the help.
type commandGroup struct {
	title    string
	commands constructors
}

// constructors holds the function that sets up each command, by the command's name.
type constructors map[string]func() *cobra.Command

func (a *app) commandGroups() []commandGroup {
	return []commandGroup{
		{"Start here:", constructors{"plan": a.planCommand}},
		{"Look at firmware:", constructors{
			"info": a.infoCommand, "verify": a.verifyCommand, "ini": a.iniCommand, "diff": a.diffCommand,
			"simulate": a.simulateCommand,
		}},
		{"Audit it:", constructors{"lint": a.lintCommand, "review": a.reviewCommand, "report": a.reportCommand}},
		{"Change it:", constructors{
			"fetch": a.fetchCommand, "patch": a.patchCommand, "build": a.buildCommand, "learn": a.learnCommand,
			"unpack": a.unpackCommand,
		}},
		{"Work on a card:", constructors{
			"devices": a.devicesCommand, "doctor": a.doctorCommand, "config": a.configCommand,
			"backup": a.backupCommand, "flash": a.flashCommand, "restore": a.restoreCommand, "unlock": a.unlockCommand,
		}},
		{"Look things up:", constructors{"profiles": a.profilesCommand, "psid": a.psidCommand, "explain": a.explainCommand}},
	}
}

// commandOf returns the command that a command line starts with, or "". Setting up only
// that one makes fwkit start sooner.
func (a *app) commandOf(args []string) string {
	for _, group := range a.commandGroups() {
		if len(args) > 0 && group.commands[args[0]] != nil {
			return args[0]
		}
	}
	return ""
}
