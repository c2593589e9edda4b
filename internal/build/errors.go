package build

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"fwkit/profiles"
)

// These errors give the cause alone. The caller adds the next step, because only it knows whether the
// user gave a flag or a line of a recipe.
var (
	// ErrPSIDAsKey reports an edit of the key PSID in an image.
	ErrPSIDAsKey = errors.New("tools read the PSID from Image Info, not from the text")
	// ErrNeedsMAC reports a new identity for an image that has no usable MACs.
	ErrNeedsMAC = errors.New("its MACs are blank or invalid")
	// ErrNeedsGUID reports a new MAC for an image with blank GUIDs.
	ErrNeedsGUID = errors.New("its GUIDs are blank")
	// ErrNoROM reports an image that was named for its ROM, and has none.
	ErrNoROM = errors.New("it has no ROM")
)

// ErrNeedsImage reports a change that an INI text cannot take.
var ErrNeedsImage = errors.New(
	"it is INI text, which has no compiled settings, GUIDs, VSD or ROM; give the firmware image instead")

// DamagedError reports a base that fails its checks.
type DamagedError struct{ Damage error }

func (e *DamagedError) Error() string { return e.Damage.Error() + "; download or read it again" }
func (e *DamagedError) Unwrap() error { return e.Damage }

// UnknownPatchError reports a name that is neither a curated patch nor a file.
type UnknownPatchError struct {
	Name    string
	Curated []string
}

func (e *UnknownPatchError) Error() string {
	return fmt.Sprintf("%s is not a file or a curated patch; give the path of a patch file, or one of %s",
		e.Name, strings.Join(e.Curated, ", "))
}

// ShortfallError says why a card may not do all that was asked for.
type ShortfallError struct {
	// TextOnly counts the keys that could not be compiled.
	TextOnly int
	Unmet    []profiles.Unmet
	// Disagreements lists where the firmware does not do what our rules say.
	Disagreements []string
}

func (e *ShortfallError) Error() string {
	var causes []string
	if e.TextOnly == 1 {
		causes = append(causes, "the card will not act on the text-only key")
	} else if e.TextOnly > 1 {
		causes = append(causes, fmt.Sprintf("the card will not act on the %d text-only keys", e.TextOnly))
	}
	if len(e.Disagreements) > 0 {
		causes = append(causes, "the firmware disagrees with fwkit's rules: "+strings.Join(e.Disagreements, ", and "))
	}
	for _, unmet := range e.Unmet {
		cause := fmt.Sprintf("the patch %s does not keep its promise, because %s", unmet.Patch, unmet.Reason)
		saidAlready := slices.Contains(causes, cause) || (e.TextOnly > 0 && unmet.TextOnly)
		if !saidAlready {
			causes = append(causes, cause)
		}
	}
	return strings.Join(causes, "; ")
}
