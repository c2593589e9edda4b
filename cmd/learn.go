package cmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"fwkit/internal/build/references"
	"fwkit/internal/fieldmap"
	"fwkit/internal/library"
	"fwkit/internal/safefile"
)

type learnOptions struct {
	output                string
	force, all, noBuiltin bool
}

func (a *app) learnCommand() *cobra.Command {
	var o learnOptions
	command := &cobra.Command{
		Use:   "learn IMAGE|DIR...",
		Short: "Derive a field map from vendor images",
		Long: `Find where INI keys land in the compiled settings, from the vendor's images of
one release. It looks for unusual values, and for bits that vary with a key.

Images are grouped by build. A map holds one build: -o writes that of the build
with the most images. Use it with --map in patch, diff, verify and explain.

Guide: fwkit help learning`,
		Example: `  fwkit learn mcx354a.bin
  fwkit learn vendor/ -o cx3pro.map`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return withForceHint(a.learn(args, o)) },
	}
	command.Flags().StringVarP(&o.output, "output", "o", "", "write the map to this `file`")
	command.Flags().BoolVar(&o.force, "force", false, "overwrite the output file")
	command.Flags().BoolVar(&o.all, "all", false, "list every place and group")
	command.Flags().BoolVar(&o.noBuiltin, "no-builtin", false, "learn from the images alone")
	a.formatFlag(command)
	return command
}

// learnResult is the JSON of learn.
type learnResult struct {
	references.Study
	Output   string                `json:"output,omitempty"`
	Others   []references.Study    `json:"other_builds"`
	SetAside []references.SetAside `json:"set_aside"`
	Warnings []string              `json:"warnings"`
}

func (a *app) learn(paths []string, o learnOptions) error {
	set, err := references.Load(a.loader, paths)
	if err != nil {
		return err
	}
	a.noteSetAside(set)
	if len(set.Builds) == 0 {
		return errors.New("there is no image to learn from; give the vendor's own, unedited images")
	}
	var known []*fieldmap.Map
	if !o.noBuiltin {
		known = fieldmap.Builtin()
	}
	studies := make([]references.Study, len(set.Builds))
	for i, build := range set.Builds {
		studies[i], err = build.Study(known)
		if err != nil {
			return err
		}
	}
	if o.output != "" {
		if err := studies[0].Save(
			o.output,
			safefile.Options{Overwrite: o.force, Inputs: append(library.Files(), set.Files...)},
		); err != nil {
			return err
		}
	}
	result := learnResult{
		Study: studies[0], Output: o.output, Others: studies[1:], SetAside: set.Rejected(), Warnings: set.Warnings(),
	}
	return report(a, result, func() {
		for _, study := range studies {
			a.out.Study(study, o.all)
			a.out.Blank()
		}
		if o.output == "" {
			a.out.Paragraph("To save the map, add -o FILE.")
		} else {
			a.out.Paragraph(fmt.Sprintf("Wrote %s, for build %.12s.", o.output, studies[0].Build))
		}
	})
}

func (a *app) noteSetAside(set *references.Set) {
	for _, file := range set.Rejected() {
		a.errOut.Warning(file.Name + " is not used: " + file.Reason)
	}
	for _, warning := range set.Warnings() {
		a.errOut.Warning(warning)
	}
}
