package cmd

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"fwkit/internal/build/references"
	"fwkit/internal/compare"
	"fwkit/internal/fieldmap"
	"fwkit/internal/review"
	"fwkit/internal/review/gitrepo"
	"fwkit/internal/source"
)

type reviewOptions struct {
	policy              compare.Policy
	against, references []string
	all, staged         bool
}

func (a *app) reviewCommand() *cobra.Command {
	var o reviewOptions
	command := &cobra.Command{
		Use:   "review BASE[..HEAD] [PATH...]",
		Short: "Audit the images, recipes and patches that a git range changes",
		Long: `Report on every image, INI, recipe, patch and field map that differs between
HEAD and its merge base with BASE. "BASE HEAD" means the same as BASE..HEAD.
Without HEAD, the work tree is reviewed. PATHs narrow the review.

A recipe is built at both ends of the range, and the two images are compared.
An added image is compared with --against, the library or a built-in board.
Nothing is downloaded: run fwkit fetch first for a stock image.

It exits 1 on a change, and 2 if a file could not be read. With --fail-on, only
keys of those categories count. A concern, such as code, map or unchecked,
still fails unless --allow names it.

Guide: fwkit help review-guide`,
		Example: `  fwkit review main
  fwkit review --format markdown --fail-on wiring,clock,flash main..topic
  fwkit review --against stock.bin --reference vendor/ main topic`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			span, err := rangeOf(args, command.ArgsLenAtDash(), o.staged)
			if err != nil {
				return err
			}
			return a.review(span, o)
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&o.against, "against", nil, "compare added files with the vendor's `IMAGE`")
	flags.StringArrayVarP(&o.references, "reference", "r", nil, "learn from a vendor image or folder at `path`")
	flags.BoolVar(&o.staged, "staged", false, "review the index, not the work tree")
	allFlag(command, &o.all)
	policyFlags(command, &o.policy, compare.Unchecked, review.MapChanged, review.OfferChanged)
	a.mapFlag(command)
	a.psidFlag(command)
	a.formatFlag(command, formatMarkdown, formatGitHub)
	return command
}

// rangeOf reads the operands. As in git, what follows BASE and -- is always a path.
func rangeOf(args []string, argsBeforeDashes int, staged bool) (gitrepo.Range, error) {
	var paths []string
	if argsBeforeDashes > 0 {
		paths = args[argsBeforeDashes:]
		args = args[:argsBeforeDashes]
	}
	span := gitrepo.ParseRange(args)
	span.Paths = slices.Concat(span.Paths, paths)
	span.Staged = staged
	if staged && span.Head != "" {
		return span, errors.New("--staged reviews the index, so give BASE without ..HEAD")
	}
	return span, nil
}

func (a *app) review(span gitrepo.Range, o reviewOptions) error {
	request, err := a.reviewRequest(span, o)
	if err != nil {
		return err
	}
	r, err := review.Run(".", request)
	if err != nil {
		return err
	}
	if err := a.printReview(r, o); err != nil {
		return err
	}
	if r.Verdict == review.Unreadable {
		return exitError{code: exitFailed}
	}
	return findings(!r.OK)
}

func (a *app) printReview(r *review.Report, o reviewOptions) error {
	return reportAs(a, r, printers{
		formatText:     func() { a.out.Review(r, o.policy, o.all) },
		formatMarkdown: func() { a.out.ReviewMarkdown(r, o.policy, o.all) },
		formatGitHub:   func() { a.out.ReviewGitHub(r, o.policy) },
	})
}

func (a *app) reviewRequest(span gitrepo.Range, o reviewOptions) (review.Request, error) {
	request := review.Request{Range: span, Loader: a.offlineLoader(), Policy: o.policy}
	learnt, err := a.learnForReview(request.Loader, o.references)
	if err != nil {
		return request, err
	}
	request.Loader.Maps = slices.Concat(a.loader.Maps, learnt)
	pick := a.pick
	pick.Optional = true
	for _, name := range o.against {
		vendorImage, err := request.Loader.LoadConfig(name, pick)
		if err != nil {
			return request, err
		}
		request.Against = append(request.Against, vendorImage)
	}
	return request, nil
}

// learnForReview returns one map for each build among the references, because a range may hold several builds.
func (a *app) learnForReview(loader source.Loader, paths []string) ([]*fieldmap.Map, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	set, err := references.Load(loader, paths)
	if err != nil {
		return nil, err
	}
	a.noteSetAside(set)
	if len(set.Builds) == 0 {
		return nil, errors.New("--reference names no image that fwkit can learn from; give the vendor's own images")
	}
	known := slices.Concat(fieldmap.Builtin(), loader.Maps)
	var maps []*fieldmap.Map
	for _, build := range set.Builds {
		learnt, err := fieldmap.Learn(build.References, known...)
		if err != nil {
			return nil, err
		}
		maps = append(maps, learnt)
	}
	return maps, nil
}
