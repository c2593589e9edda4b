package cmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/profiles"
)

type patchOptions struct {
	request  build.Request
	identity identityOptions
	output   string
	repair   bool
	force    bool
	strict   bool
	dryRun   bool
}

func (a *app) patchCommand() *cobra.Command {
	var o patchOptions
	command := &cobra.Command{
		Use:   "patch IMAGE",
		Short: "Write a new image with changed settings",
		Long: `Change settings in both the INI text and the compiled settings that the card
runs on, and write a new image beside the input. Given an INI, write an INI.

Each key is reported as compiled, unchanged or text-only. A text-only key has
no known place in the compiled settings, and the card will not act on it.
--reference learns more places from the vendor's images of the same release.

Guide: docs/guides/enable-infiniband.md`,
		Example: `  fwkit patch --profile vpi dell.bin
  fwkit patch --profile 56gbe --strict -o fast.bin mcx354a.bin
  fwkit patch --set port1_802_3ap_kr4_enable=false --dry-run mcx354a.bin
  fwkit patch --profile vpi --reference vendor/ --allow wiring oem.bin
  fwkit patch --wiring-from oem.bin --reference vendor/ stock.bin
  fwkit patch --rom-from oem.bin --mac f4:52:14:aa:00:71 -o own.bin stock.bin`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSources,
		RunE: func(_ *cobra.Command, args []string) error {
			o.request.Identity = o.identity.Choice
			o.request.IdentityFrom = o.identity.from
			return a.patch(args[0], o)
		},
	}
	changeFlags(command, &o.request)
	o.addSettingFlags(command)
	o.addPartFlags(command)
	o.addFileFlags(command)
	a.mapFlag(command)
	a.psidFlag(command)
	a.formatFlag(command)
	groupFlags(command, "Change settings", "profile", "set", "unset", "ini", "wiring-from", "allow")
	groupFlags(command, "Find the places of more keys", "reference", "map")
	groupFlags(command, "Change the identity", "set-psid", "guid", "mac", "guids-from-mac", "identity-from", "vsd")
	groupFlags(command, "Change the boot ROM", "remove-rom", "rom-from")
	groupFlags(command, "Input", "psid", "repair")
	groupFlags(command, "Output", "output", "force", "strict", "dry-run", "format")
	return command
}

func (o *patchOptions) addSettingFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.request.INI, "ini", "", "take the changes in an edited INI `file`")
	flags.StringVar(&o.request.WiringFrom, "wiring-from", "", "take the wiring keys of another `SOURCE`")
	choicesFlag(command, &o.request.Allow, "allow", "let wiring, clock or flash keys change",
		inicfg.Wiring, inicfg.Clock, inicfg.Flash)
	completeFlag(command, "wiring-from", completeSources)
}

func (o *patchOptions) addPartFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Func("set-psid", "set the `PSID`, in Image Info and the text", setOptional(&o.request.PSID))
	o.identity.addFlags(command)
	flags.BoolVar(&o.identity.GUIDsFromMAC, "guids-from-mac", false, "derive the GUIDs from port 1's MAC")
	flags.Func("vsd", "set the vendor-specific `text`", setOptional(&o.request.VSD))
	flags.StringVar(&o.request.ROMFrom, "rom-from", "", "take the ROM from an image or ROM `file`")
	command.MarkFlagsMutuallyExclusive("remove-rom", "rom-from")
	command.MarkFlagsMutuallyExclusive("guid", "guids-from-mac")
}

func (o *patchOptions) addFileFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&o.repair, "repair", false, "recompute CRCs and pointers after a hand edit")
	flags.StringVarP(&o.output, "output", "o", "", "write this `file`, not IMAGE.PROFILE.bin")
	flags.BoolVar(&o.force, "force", false, "overwrite the output file")
	flags.BoolVar(&o.strict, "strict", false, "write nothing if a key would be text-only")
	flags.BoolVarP(&o.dryRun, "dry-run", "n", false, "report, but write nothing")
}

// setOptional is for a flag whose empty value differs from leaving the flag out.
func setOptional(target **string) func(string) error {
	return func(text string) error {
		*target = &text
		return nil
	}
}

func (a *app) patch(input string, o patchOptions) error {
	if o.request.Empty() && !o.repair {
		return errors.New("there is nothing to change; give --profile or --set (`fwkit profiles` lists the patches)")
	}
	base, err := a.loadBase(input, o.repair)
	if err != nil {
		return err
	}
	a.notes(base.Source)
	result, inputs, err := a.applyChanges(base, o.request)
	if refusal, ok := errors.AsType[*profiles.WiringError](err); ok {
		return a.refuseWiring(refusal, base)
	}
	if err != nil {
		return err
	}
	output, err := o.outputFor(result)
	if err != nil {
		return err
	}
	refused := o.strict && result.Shortfall() != nil
	outcome := outcomeOf(result, output)
	if !o.dryRun && !refused {
		options := safefile.Options{Overwrite: o.force, Inputs: slices.Concat(inputs, a.mapFiles, []string{input})}
		if err := result.Save(output, options); err != nil {
			return withForceHint(err)
		}
		outcome.Written = true
	}
	return a.reportPatch(result, outcome, o)
}

func (a *app) loadBase(input string, repair bool) (build.Base, error) {
	if repair {
		return build.LoadRepaired(a.loader, input, a.pick)
	}
	return build.LoadBase(a.loader, input, a.pick)
}

func (o patchOptions) outputFor(result *build.Result) (string, error) {
	if o.output == source.Stdin {
		return "", errors.New("the image cannot go to standard output, because the report does; give -o a file name")
	}
	if o.output != "" {
		return o.output, nil
	}
	name, err := result.DefaultName()
	if err != nil {
		return "", fmt.Errorf("%w; give a name with -o", err)
	}
	return name, nil
}
