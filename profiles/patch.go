package profiles

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"fwkit/inicfg"
)

// Patch is a named set of settings that reaches the compiled settings whole or
// not at all.
type Patch struct {
	Name     string `json:"name"`
	Purpose  string `json:"purpose"`
	Evidence string `json:"evidence"`
	Advice   string `json:"advice,omitempty"`
	// Connectors lists the boards that the patch suits; empty means all.
	Connectors []string         `json:"connectors"`
	Settings   []inicfg.Setting `json:"settings"`
	// DefaultWillDo lists keys that a board may as well leave out.
	DefaultWillDo []string `json:"default_will_do"`
	// Optional lists keys that are left alone if they cannot be compiled and the rest can.
	Optional []string `json:"optional,omitempty"`
	// Promises lists what the card must offer afterwards.
	Promises []Promise `json:"promises,omitempty"`
	// Base names the one built-in board whose image the patch is for, or is empty.
	Base string `json:"base,omitempty"`
	// IfUnchanged is said when the image holds all of the patch's values already.
	IfUnchanged string `json:"if_unchanged,omitempty"`
}

//go:embed patches/*.ini
var patchFiles embed.FS

// Patches returns the curated patches, by name.
func Patches() []Patch {
	var patches []Patch
	for _, name := range embeddedNames(patchFiles, "patches") {
		patch, _ := LookupPatch(name)
		patches = append(patches, patch)
	}
	return patches
}

// LookupPatch finds a curated patch by name, in any letter case.
func LookupPatch(name string) (Patch, bool) {
	name = strings.ToLower(name)
	text, err := patchFiles.ReadFile("patches/" + name + ".ini")
	if err != nil {
		return Patch{}, false
	}
	patch, err := ParsePatch(name, text, nil)
	if err != nil {
		panic(fmt.Sprintf("built-in patch %s: %v", name, err))
	}
	return patch, true
}

func (p Patch) suits(connector string) bool {
	return connector == "" || len(p.Connectors) == 0 || containsFold(p.Connectors, connector)
}

func containsFold(list []string, word string) bool {
	return slices.ContainsFunc(list, func(other string) bool { return strings.EqualFold(other, word) })
}

func embeddedNames(files embed.FS, dir string) []string {
	names, _ := fs.Glob(files, dir+"/*.ini")
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".ini")
	}
	return names
}
