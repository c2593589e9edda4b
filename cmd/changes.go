package cmd

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/prose"
	"fwkit/internal/safefile"
	"fwkit/profiles"
)

// changeFlags adds the flags that patch and flash share: --profile, --set, --unset, --reference and --remove-rom.
func changeFlags(command *cobra.Command, request *build.Request) {
	flags := command.Flags()
	flags.StringArrayVarP(&request.Patches, "profile", "p", nil, "apply a curated patch or patch file, by `name`")
	flags.StringArrayVar(&request.Set, "set", nil, "set `KEY=VALUE` or SECTION.KEY=VALUE")
	flags.StringArrayVar(&request.Unset, "unset", nil, "remove a `KEY`")
	flags.StringArrayVarP(&request.References, "reference", "r", nil, "learn from a vendor image or folder at `path`")
	flags.BoolVar(&request.RemoveROM, "remove-rom", false, "remove the boot ROM")
	completeFlag(command, "profile", completeWith(cobra.ShellCompDirectiveDefault, patchNames))
	const valueFollows = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	completeFlag(command, "set", completeWith(valueFollows, assignments))
	completeFlag(command, "unset", completeWith(cobra.ShellCompDirectiveNoFileComp, inicfg.KnownKeys))
}

// applyChanges resolves a request and applies it to a base. It tells the user how the files were read, and
// prints nothing else. inputs lists the files that the request has read.
func (a *app) applyChanges(base build.Base, request build.Request) (result *build.Result, inputs []string, err error) {
	spec, inputs, err := request.Resolve(a.loader)
	if err != nil {
		return nil, nil, withNextStep(err, asFlag)
	}
	spec.FindsReferences = true
	a.noteSetAside(spec.ReferencesFor(base))
	result, err = build.Apply(base, spec)
	return result, inputs, withNextStep(err, asFlag)
}

// spelling writes an option of patch as the user would give it. The value is empty for a switch.
type spelling func(option, value string) string

func asFlag(option, value string) string { return strings.TrimSpace("--" + option + " " + value) }

func asRecipeLine(option, value string) string {
	return fmt.Sprintf("`%s = %s`", strings.ReplaceAll(option, "-", "_"), cmp.Or(value, "true"))
}

// withNextStep ends an error of a build with the option that answers it.
func withNextStep(err error, spell spelling) error {
	if guard, ok := errors.AsType[*profiles.GuardError](err); ok {
		categories := strings.Join(prose.Words(guard.Categories), ",")
		return fmt.Errorf("%w. If you are sure, add %s", err, spell("allow", categories))
	}
	switch {
	case errors.As(err, new(*build.DamagedError)):
		return fmt.Errorf("%w. If you edited it by hand, add --repair to `fwkit patch`", err)
	case errors.Is(err, build.ErrPSIDAsKey):
		return fmt.Errorf("%w; %s changes both", err, spell("set-psid", "PSID"))
	case errors.Is(err, build.ErrNeedsMAC):
		return fmt.Errorf("%w; give %s too", err, spell("mac", "MAC"))
	case errors.Is(err, build.ErrNeedsGUID):
		return fmt.Errorf("%w; give %s or %s too", err, spell("guid", "GUID"), spell("guids-from-mac", ""))
	case errors.Is(err, build.ErrNoROM):
		return fmt.Errorf("%w; %s makes an image without one", err, spell("remove-rom", ""))
	}
	return err
}

func withForceHint(err error) error {
	if errors.Is(err, safefile.ErrExists) {
		return fmt.Errorf("%w; choose another name with -o, or overwrite it with --force", err)
	}
	return err
}
