package cmd

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/build/recipe"
	"fwkit/internal/library"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/profiles"
)

type patchOptions struct {
	request  build.Request
	identity identityOptions
	card     cardOptions
	output   string
	recipe   string
	repair   bool
	force    bool
	strict   bool
	// strictOnText is for an INI file, in which every key is text-only and that is the job.
	strictOnText bool
	dryRun       bool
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

If a key is text-only, or a patch would not deliver what it promises, nothing is
written, and the last lines say what does work. --strict=false writes the image
all the same.

--onto gives NEWER the wiring, GUIDs and MACs of IMAGE, and then patches that.

Guide: fwkit help enable-infiniband`,
		Example: `  fwkit patch --profile vpi testdata/dell.bin --onto testdata/mcx354a.bin
  fwkit patch --profile vpi ethernet.bin
  fwkit patch --profile 56gbe -o fast.bin mcx354a.bin
  fwkit patch --set port1_802_3ap_kr4_enable=false --dry-run mcx354a.bin
  fwkit patch --profile vpi --reference vendor/ --allow wiring oem.bin
  fwkit patch --rom-from oem.bin --mac f4:52:14:aa:00:71 -o own.bin stock.bin`,
		Args:              o.card.orOperand(cobra.ExactArgs(1)),
		ValidArgsFunction: completeSources,
		RunE: func(command *cobra.Command, args []string) error {
			o.request.Identity = o.identity.Choice
			o.request.IdentityFrom = o.identity.from
			o.strict = o.strict || o.recipe != "" // A recipe is always built strictly.
			o.strictOnText = o.recipe != "" || command.Flags().Changed("strict")
			return a.patch(args, o)
		},
	}
	changeFlags(command, &o.request)
	o.addSettingFlags(command)
	o.addPartFlags(command)
	o.addFileFlags(command)
	a.mapFlag(command)
	a.psidFlag(command)
	a.formatFlag(command)
	groupFlags(command, "Change settings", "profile", "set", "unset", "ini", "onto", "wiring-from", "allow")
	groupFlags(command, "Find the places of more keys", "reference", "map")
	groupFlags(command, "Change the identity", "set-psid", "guid", "mac", "guids-from-mac", "identity-from", "vsd")
	groupFlags(command, "Change the boot ROM", "remove-rom", "rom-from")
	groupFlags(command, "Input", "device", "mstflint", "psid", "repair")
	groupFlags(command, "Output", "output", "save-recipe", "force", "strict", "dry-run", "format")
	return command
}

func (o *patchOptions) addSettingFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&o.request.INI, "ini", "", "take the changes in an edited INI `file`")
	flags.StringVar(&o.request.WiringFrom, "wiring-from", "", "take the wiring keys of another `SOURCE`")
	flags.StringVar(&o.request.Onto, "onto", "", "move the board onto the firmware `NEWER`")
	choicesFlag(command, &o.request.Allow, "allow", "let wiring, clock or flash keys change",
		inicfg.Wiring, inicfg.Clock, inicfg.Flash)
	completeFlag(command, "wiring-from", completeSources)
	command.MarkFlagsMutuallyExclusive("onto", "wiring-from")
	command.MarkFlagsMutuallyExclusive("onto", "ini")
}

func (o *patchOptions) addPartFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.Func("set-psid", "set the `PSID`, in Image Info and the text", setOptional(&o.request.PSID))
	o.identity.addFlags(command)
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
	flags.BoolVar(&o.strict, "strict", true, "write only if all changes work")
	flags.BoolVarP(&o.dryRun, "dry-run", "n", false, "report, but write nothing")
	flags.StringVar(&o.recipe, "save-recipe", "", "also write a recipe `file`")
	o.card.operandFlags(command)
	command.MarkFlagsMutuallyExclusive("device", "repair")
	command.MarkFlagsMutuallyExclusive("device", "save-recipe")
}

// setOptional is for a flag whose empty value differs from leaving the flag out.
func setOptional(target **string) func(string) error {
	return func(text string) error {
		*target = &text
		return nil
	}
}

func (a *app) patch(args []string, o patchOptions) error {
	if o.request.Empty() && !o.repair {
		return errors.New("there is nothing to change; give --profile or --set (`fwkit profiles` lists the patches)")
	}
	base, err := a.loadBase(args, o)
	if err != nil {
		return err
	}
	a.notes(base.Firmware)
	result, inputs, err := a.applyChanges(base, o.request)
	if refusal, ok := errors.AsType[*profiles.WiringError](err); ok {
		return a.refuseWiring(refusal, o)
	}
	if err != nil {
		return err
	}
	result.Spec.Flags = append(result.Spec.Flags, o.fileFlags(a.mapFiles)...)
	o.output, err = o.outputFor(result)
	if err != nil {
		return err
	}
	o.strict = o.strict && (result.Image != nil || o.strictOnText)
	refused := o.strict && result.Shortfall() != nil
	write := !o.dryRun && !refused
	if write {
		options := safefile.Options{Overwrite: o.force, Inputs: slices.Concat(args, inputs, a.mapFiles, library.Files())}
		if err := a.savePatched(result, o, options); err != nil {
			return err
		}
	}
	return a.reportPatch(result, o, write)
}

// fileFlags repeats what the user has said about files, for a command that is suggested in place of this one.
func (o patchOptions) fileFlags(maps []string) []string {
	var flags []string
	for _, name := range maps {
		flags = append(flags, "--map", name)
	}
	if o.repair {
		flags = append(flags, "--repair")
	}
	if o.output != "" {
		flags = append(flags, "-o", o.output)
	}
	if o.recipe != "" {
		flags = append(flags, "--save-recipe", o.recipe)
	}
	return flags
}

func (a *app) loadBase(args []string, o patchOptions) (build.Base, error) {
	if o.repair {
		return build.LoadRepaired(a.loader, args[0], a.pick)
	}
	loaded, err := a.loadOperand(o.card, args, a.loader.LoadConfig)
	return build.Base{Firmware: loaded}, err
}

// savePatched writes the image, and its recipe if that is wanted. If the recipe cannot be made, it writes neither.
func (a *app) savePatched(result *build.Result, o patchOptions, options safefile.Options) error {
	if o.recipe == "" {
		return withForceHint(result.Save(o.output, options))
	}
	described := recipe.Recipe{
		Base: result.Base.Name, BasePSID: a.pick.PSID, Repair: o.repair,
		Maps: a.mapFiles, Request: o.request, Output: o.output,
	}
	text, err := described.TextFor(o.recipe, result, a.loader)
	if err != nil {
		return fmt.Errorf("nothing was written, because the recipe %s would not work: %w", o.recipe, err)
	}
	err = safefile.Vacant(o.recipe, options)
	if errors.Is(err, safefile.ErrExists) {
		return fmt.Errorf("%w; give --save-recipe another name, or overwrite it with --force", err)
	}
	if err != nil {
		return err
	}
	if err := result.Save(o.output, options); err != nil {
		return withForceHint(err)
	}
	return safefile.Write(o.recipe, text, options)
}

func (o patchOptions) outputFor(result *build.Result) (string, error) {
	if o.output == source.Stdin || o.recipe == source.Stdin {
		return "", errors.New("only the report can go to standard output; give a file name in place of -")
	}
	if o.output != "" {
		return o.output, nil
	}
	switch {
	case o.card.given():
		return result.NameAfter(source.PlainName(result.Base.PSID())), nil
	case result.Base.Name == source.Stdin:
		return "", errors.New("standard input has no name that the output could be named after; give one with -o")
	}
	return result.NameAfter(result.Base.Name), nil
}
