package cmd

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"fwkit/internal/compare"
	"fwkit/internal/review"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
)

type reviewOptions struct {
	review.Order
	against     []string
	all, staged bool
}

func (a *app) reviewCommand() *cobra.Command {
	var o reviewOptions
	command := &cobra.Command{
		Use:   "review BASE[..HEAD] [PATH...]",
		Short: "Audit the images and INIs that a git range changes",
		Long: `Report on every image and INI that differs from the merge base of BASE and HEAD.
Without ..HEAD, review the work tree. PATHs narrow the review. An added file is
compared with --against, or else with a built-in board.

Exits 1 on a change, and 2 if a file could not be read. --fail-on limits exit 1
to keys of some categories; code, rom, header, unexplained, drift and unchecked
still fail, unless --allow names them.`,
		Example: `  fwkit review main
  fwkit review --format markdown --fail-on wiring,clock,flash main..topic
  fwkit review --against stock.bin main..topic`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return a.review(args[0], args[1:], o) },
	}
	command.Flags().StringArrayVar(&o.against, "against", nil, "compare added files with the vendor's `IMAGE`")
	command.Flags().BoolVar(&o.staged, "staged", false, "review the index, not the work tree")
	allFlag(command, &o.all)
	policyFlags(command, &o.Policy, compare.Unchecked)
	a.mapFlag(command)
	a.psidFlag(command)
	a.formatFlag(command, formatMarkdown, formatGitHub)
	return command
}

func (a *app) review(span string, paths []string, o reviewOptions) error {
	o.Range = gitrepo.ParseRange(span)
	o.Range.Paths = paths
	if o.Range.Staged = o.staged; o.staged && o.Range.Head != "" {
		return errors.New("--staged compares the index, so give BASE without ..HEAD")
	}
	pick := source.Pick{PSID: a.pick.PSID, Optional: true}
	for _, name := range o.against {
		vendor, err := a.loader.LoadConfig(name, pick)
		if err != nil {
			return err
		}
		o.Against = append(o.Against, vendor)
	}
	r, err := review.Run(a.loader, ".", o.Order)
	if err != nil {
		return err
	}
	err = reportAs(a, r, printers{
		formatText:     func() { a.out.Review(r, o.Policy, o.all) },
		formatMarkdown: func() { a.out.ReviewMarkdown(r, o.Policy, o.all) },
		formatGitHub:   func() { a.out.ReviewGitHub(r, o.Policy) },
	})
	if err == nil && r.Verdict == review.Unreadable {
		return exitError{code: exitFailed}
	}
	return cmp.Or(err, findings(!r.OK))
}
