package cmd

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// exclusiveAnnotation is where cobra's MarkFlagsMutuallyExclusive records its groups.
const exclusiveAnnotation = "cobra_annotation_mutually_exclusive"

// printUsageError says what is wrong with a command line, and where to find help.
func (a *app) printUsageError(command *cobra.Command, err error) {
	a.errOut.Error(usageSentence(command, err))
	if !command.HasParent() || command.Name() == "help" {
		a.errOut.Paragraph("Run `fwkit --help` for the list of commands.")
		return
	}
	a.errOut.Paragraph("Usage: " + command.UseLine())
	a.errOut.Paragraph(fmt.Sprintf("Run `%s --help` for examples and the list of flags.", command.CommandPath()))
}

// usageSentence turns an error of cobra or pflag into a whole sentence. Our own errors keep their text.
func usageSentence(command *cobra.Command, err error) string {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		return unknownFlagSentence(command, unknown)
	}
	if missing, ok := errors.AsType[*pflag.ValueRequiredError](err); ok {
		return fmt.Sprintf("the flag --%s needs a value after it", missing.GetFlag().Name)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return invalidValueSentence(invalid)
	}
	if malformed, ok := errors.AsType[*pflag.InvalidSyntaxError](err); ok {
		return fmt.Sprintf("%q is not a valid flag; write a flag as --name or --name=value", malformed.GetSpecifiedFlag())
	}

	// cobra's errors have no types, so they are told apart by their text.
	var word string
	_, scanErr := fmt.Sscanf(err.Error(), "unknown command %q", &word)
	unknownWord := scanErr == nil
	switch {
	case unknownWord && command.HasSubCommands():
		return unknownCommandSentence(command, word)
	case unknownWord, strings.Contains(err.Error(), " arg(s), "):
		return argumentCountSentence(command)
	}
	return err.Error()
}

// meantCommands has the words that other tools use for what fwkit does.
var meantCommands = map[string]string{
	"list": "devices", "ls": "devices", "status": "devices", "query": "info -d DEV", "burn": "flash", "download": "fetch",
	"undo": "restore --last", "rollback": "restore --last",
	"update": "apply --all --want latest", "upgrade": "apply --all --want latest",
}

func unknownCommandSentence(command *cobra.Command, word string) string {
	sentence := fmt.Sprintf("there is no command %q", word)
	if meant, isKnown := meantCommands[strings.ToLower(word)]; isKnown {
		return fmt.Sprintf("%s; did you mean `fwkit %s`?", sentence, meant)
	}
	if similar := command.SuggestionsFor(word); len(similar) > 0 {
		sentence += fmt.Sprintf("; did you mean %s?", strings.Join(similar, " or "))
	}
	return sentence
}

func unknownFlagSentence(command *cobra.Command, unknown *pflag.NotExistError) string {
	name := unknown.GetSpecifiedName()
	typed := "--" + name
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		// This may be a long name with one dash, as mstflint takes them.
		name = letters
		typed = "-" + letters
	}
	sentence := fmt.Sprintf("`%s` has no flag %s", command.CommandPath(), typed)
	if similar := similarFlag(command, name); similar != "" {
		sentence += fmt.Sprintf("; did you mean --%s?", similar)
	}
	return sentence
}

// similarFlag returns the flag that name is probably a typo of, or "".
func similarFlag(command *cobra.Command, name string) string {
	best := ""
	allowedEdits := min(2, len(name)/2)
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		edits := levenshtein.ComputeDistance(strings.ToLower(name), flag.Name)
		if edits <= allowedEdits && !flag.Hidden {
			best = flag.Name
			allowedEdits = edits - 1
		}
	})
	return best
}

func invalidValueSentence(invalid *pflag.InvalidValueError) string {
	flag := invalid.GetFlag()
	cause := invalid.Unwrap().Error()
	if number, ok := errors.AsType[*strconv.NumError](invalid); ok {
		switch {
		case number.Func == "ParseBool":
			cause = "write the flag without a value"
		case errors.Is(number, strconv.ErrRange):
			cause = "the number is too large"
		default:
			cause = "it takes a number"
		}
	} else if flag.Value.Type() == "duration" {
		cause = "it takes a length of time, such as 30s or 5m"
	}
	if strings.HasPrefix(cause, strconv.Quote(invalid.GetValue())) {
		return fmt.Sprintf("--%s: %s", flag.Name, cause) // The cause names the value already.
	}
	return fmt.Sprintf("the flag --%s cannot be %.60q: %s", flag.Name, invalid.GetValue(), cause)
}

// argumentCountSentence names the first argument that is too many, or the one that is missing.
func argumentCountSentence(command *cobra.Command) string {
	given := command.Flags().Args()
	for count := len(given) - 1; count >= 0; count-- {
		if command.ValidateArgs(given[:count]) != nil {
			continue
		}
		if count == 0 {
			return fmt.Sprintf("`%s` takes no arguments, but you gave it %q", command.CommandPath(), given[0])
		}
		return fmt.Sprintf("`%s` was given too many arguments; remove %q, or put quotes around a name with spaces",
			command.CommandPath(), given[count])
	}
	if names := argumentNames(command); len(given) < len(names) {
		return fmt.Sprintf("`%s` needs the argument %s", command.CommandPath(), names[len(given)])
	}
	return fmt.Sprintf("`%s` needs more arguments", command.CommandPath())
}

// argumentNames reads a usage line: "flash [-d DEV] IMAGE" gives IMAGE.
func argumentNames(command *cobra.Command) []string {
	var names []string
	words := strings.Fields(command.Use)
	for i := 1; i < len(words); i++ {
		if strings.HasPrefix(strings.TrimPrefix(words[i], "["), "-") {
			i++ // The next word is the flag's value.
			continue
		}
		name := strings.TrimSuffix(words[i], "...")
		names = append(names, strings.ReplaceAll(name, "|", " or "))
	}
	return names
}

// checkFlags makes cobra's checks of required and exclusive flags, with whole sentences as errors.
func checkFlags(command *cobra.Command) error {
	var flags []*pflag.Flag
	command.Flags().VisitAll(func(flag *pflag.Flag) { flags = append(flags, flag) })
	for _, flag := range flags {
		required := slices.Contains(flag.Annotations[cobra.BashCompOneRequiredFlag], "true")
		if required && !flag.Changed {
			return fmt.Errorf("`%s` needs the flag --%s", command.CommandPath(), flag.Name)
		}
		if device, isDevice := flag.Value.(*deviceName); isDevice && device.times > 1 {
			return fmt.Errorf("-d is given %d times, and fwkit works on one card at a time; run it once for each", device.times)
		}
		if rival := givenRival(command, flag); flag.Changed && rival != "" {
			return fmt.Errorf("the flags --%s and --%s cannot be used together; leave one of them out", flag.Name, rival)
		}
	}
	return command.ValidateFlagGroups()
}

// givenRival returns a flag on the command line that excludes this one, or "".
func givenRival(command *cobra.Command, flag *pflag.Flag) string {
	for _, group := range flag.Annotations[exclusiveAnnotation] {
		for name := range strings.FieldsSeq(group) {
			if name != flag.Name && command.Flags().Changed(name) {
				return name
			}
		}
	}
	return ""
}
