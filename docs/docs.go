// Package docs holds the manual's pages, so that `fwkit help` can show them to someone who has only the binary.
package docs

import "embed"

// Pages has the reference pages at its top, and the step-by-step guides in guides/.
//
//go:embed *.md guides/*.md
var Pages embed.FS
