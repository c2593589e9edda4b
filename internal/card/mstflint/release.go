package mstflint

import (
	"context"
	"fmt"
	"strings"
)

// Release is mstflint's version.
type Release struct{ Major, Minor int }

func (r Release) String() string { return fmt.Sprintf("%d.%d", r.Major, r.Minor) }

func (r Release) atLeast(major, minor int) bool {
	return r.Major > major || (r.Major == major && r.Minor >= minor)
}

// NeedsFilter reports a release that by itself crashes on a ConnectX-3, or fails to open it.
// The cause came with 4.30, and no later release is known to be free of it.
func (r Release) NeedsFilter() bool { return r.atLeast(4, 30) }

// CanConfigure reports a release whose mstconfig still knows ConnectX-3.
func (r Release) CanConfigure() bool { return !r.atLeast(4, 26) }

// Release asks mstflint for its version.
func (t Tool) Release(ctx context.Context) (Release, error) {
	output, err := t.call(silent, "-v").run(ctx)
	if err != nil {
		return Release{}, err
	}
	return parseRelease(output)
}

func parseRelease(output string) (Release, error) {
	for word := range strings.FieldsSeq(output) {
		var release Release
		if _, err := fmt.Sscanf(word, "%d.%d", &release.Major, &release.Minor); err == nil {
			return release, nil
		}
	}
	return Release{}, fmt.Errorf("its answer %.60q holds no version", output)
}
