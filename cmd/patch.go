package cmd

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/build/references"
	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/internal/safefile"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

type patchOptions struct {
	build.Order
	identity       identityOptions
	dryRun, strict bool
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
--reference learns places from the vendor's images of the same release: for
InfiniBand, from an Ethernet board's and its VPI twin's.`,
		Example: `  fwkit patch --profile vpi dell.bin
  fwkit patch --profile 56gbe --strict -o fast.bin mcx354a.bin
  fwkit patch --set port1_802_3ap_kr4_enable=false --dry-run mcx354a.bin
  fwkit patch --profile vpi --reference vendor/ --allow wiring oem.bin
  fwkit patch --wiring-from oem.bin --reference vendor/ stock.bin
  fwkit patch --rom-from oem.bin --mac f4:52:14:aa:00:71 -o own.bin stock.bin`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeSources,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			o.Pick = a.pick
			o.Input, o.Loaded = args[0], append([]string{o.identity.from}, a.mapFiles...)
			if o.Offline.Identity, err = a.chosenIdentity(o.identity); err != nil {
				return err
			}
			return withPatchHints(a.patch(o))
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringArrayVarP(&o.Profiles, "profile", "p", nil, "apply a curated patch or patch file, by `name`")
	flags.StringArrayVar(&o.Set, "set", nil, "set `KEY=VALUE` or SECTION.KEY=VALUE")
	flags.StringArrayVar(&o.Unset, "unset", nil, "remove a `KEY`")
	flags.StringVar(&o.INI, "ini", "", "take the changes in an edited INI `file`")
	flags.StringVar(&o.WiringFrom, "wiring-from", "", "take the wiring keys of another `SOURCE`")
	flags.StringArrayVarP(&o.References, "reference", "r", nil, "learn from a vendor image or folder at `path`")
	a.mapFlag(command)
	choicesFlag(command, &o.Allow, "allow", "let wiring, clock or flash keys change", inicfg.Wiring, inicfg.Clock, inicfg.Flash)
	o.offlineFlags(command)
	a.psidFlag(command)
	flags.StringVarP(&o.Output, "output", "o", "", "write this `file`, not IMAGE.PROFILE.bin")
	flags.BoolVar(&o.Force, "force", false, "overwrite the output file")
	flags.BoolVar(&o.strict, "strict", false, "write nothing if a key would be text-only")
	flags.BoolVarP(&o.dryRun, "dry-run", "n", false, "report, but write nothing")
	a.formatFlag(command)
	completeFlag(command, "profile", offer(cobra.ShellCompDirectiveDefault, patchNames))
	completeFlag(command, "wiring-from", completeSources)
	completeFlag(command, "set", offer(cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace, assignments))
	completeFlag(command, "unset", offer(cobra.ShellCompDirectiveNoFileComp, inicfg.KnownKeys))
	return command
}

func (o *patchOptions) offlineFlags(command *cobra.Command) {
	flags := command.Flags()
	optional := func(target **string) func(string) error {
		return func(text string) error { *target = &text; return nil }
	}
	flags.Func("set-psid", "set the `PSID`, in Image Info and the text", optional(&o.Offline.PSID))
	o.identity.addFlags(command)
	flags.BoolVar(&o.identity.GUIDsFromMAC, "guids-from-mac", false, "derive the GUIDs from port 1's MAC")
	flags.Func("vsd", "set the vendor-specific `text`", optional(&o.Offline.VSD))
	flags.BoolVar(&o.Offline.RemoveROM, "remove-rom", false, "remove the boot ROM")
	flags.StringVar(&o.Offline.ROMFrom, "rom-from", "", "take the ROM from an image or ROM `file`")
	flags.BoolVar(&o.Repair, "repair", false, "recompute CRCs and pointers after a hand edit")
	command.MarkFlagsMutuallyExclusive("remove-rom", "rom-from")
	command.MarkFlagsMutuallyExclusive("guid", "guids-from-mac")
}

func (a *app) patch(o patchOptions) error {
	job, err := build.Prepare(a.loader, o.Order)
	if job != nil {
		a.notes(job.Input)
		a.noteSetAside(job.References)
	}
	if wiring, ok := errors.AsType[*profiles.WiringError](err); ok {
		return a.refuseWiring(wiring, job)
	}
	if err != nil {
		return err
	}
	textOnly := job.Count(profiles.TextOnly)
	refused := o.strict && textOnly > 0
	outcome := struct {
		Output  string `json:"output"`
		Written bool   `json:"written"`
		Sample  bool   `json:"sample"`
		*profiles.Result
		SetAside []references.SetAside `json:"set_aside"`
		Edits    []compare.Fact        `json:"edits"`
		Repairs  []fwimage.Problem     `json:"repairs"`
	}{job.Output, !o.dryRun && !refused, job.Image != nil && job.Image.Info().Sample(), job.Result, job.References.Rejected(), job.Edits, job.Repairs}
	if outcome.Written {
		if err := job.Write(); err != nil {
			return err
		}
	}
	err = report(a, outcome, func() {
		if o.Repair {
			a.out.Repairs(job.Repairs)
		}
		a.out.Patched(job.Patches, job.Result)
		if o.Offline != (build.Offline{}) {
			a.out.Edits(job.Edits)
		}
		a.out.Written(job.Output, outcome.Written, outcome.Sample)
	})
	for _, warning := range job.Warnings {
		a.errOut.Warning(warning)
	}
	switch {
	case refused:
		return fmt.Errorf("nothing was written, because of --strict: %s", job.TextOnlyAdvice())
	case textOnly > 0:
		a.errOut.Warning(job.TextOnlyAdvice())
	}
	return err
}

func (a *app) refuseWiring(refusal *profiles.WiringError, job *build.Job) error {
	outcome := struct {
		Written   bool                `json:"written"`
		Obstacles []fieldmap.Obstacle `json:"obstacles"`
		Warnings  []string            `json:"warnings"`
	}{Obstacles: refusal.Obstacles, Warnings: append([]string{}, refusal.Warnings...)}
	if err := report(a, outcome, func() { a.out.Obstacles("Wiring keys that cannot be compiled", refusal.Obstacles) }); err != nil {
		return err
	}
	for _, warning := range refusal.Warnings {
		a.errOut.Warning(warning)
	}
	return fmt.Errorf("nothing was written: %w. Vendor images of firmware %s that differ in those keys, given with --reference, may place them",
		refusal, job.Input.Firmware())
}

// withPatchHints names the flag that answers a refusal.
func withPatchHints(err error) error {
	if guard, ok := errors.AsType[*profiles.GuardError](err); ok {
		return fmt.Errorf("%w. If you are sure, add --allow %s", err, strings.Join(prose.Words(guard.Categories), " --allow "))
	}
	return withForceHint(err)
}

func withForceHint(err error) error {
	if errors.Is(err, safefile.ErrExists) {
		return fmt.Errorf("%w; choose another name with -o, or overwrite it with --force", err)
	}
	return err
}
