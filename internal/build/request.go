package build

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/build/references"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/prose"
	"fwkit/internal/source"
	"fwkit/internal/spelling"
)

// Request is a Spec as a user writes it, with names in place of what they stand for.
type Request struct {
	// Patches are curated patches or patch files.
	Patches []string
	// Set has KEY=VALUE or SECTION.KEY=VALUE, and Unset has the same without values.
	Set   []string
	Unset []string
	// INI names an edited copy of the base's text.
	INI        string
	WiringFrom string
	// Onto names the image that the base's board is moved onto.
	Onto string
	// References are vendor images, or folders of them, to learn from.
	References []string
	Allow      []inicfg.Category

	PSID     *string
	VSD      *string
	Identity identity.Choice
	// IdentityFrom names an image to fill in Identity.From.
	IdentityFrom string
	RemoveROM    bool
	// ROMFrom names an image or a ROM file.
	ROMFrom string
}

// Empty reports a request that changes nothing.
func (r Request) Empty() bool {
	changesSettings := len(r.Patches)+len(r.Set)+len(r.Unset) > 0 || r.INI != "" || r.WiringFrom != "" || r.Onto != ""
	changesIdentity := r.PSID != nil || r.VSD != nil || r.Identity != (identity.Choice{}) || r.IdentityFrom != ""
	return !changesSettings && !changesIdentity && !r.RemoveROM && r.ROMFrom == ""
}

// flags writes the request as `fwkit patch` takes them.
func (r Request) flags() []string {
	var flags []string
	add := func(flag string, values ...string) {
		for _, value := range slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }) {
			flags = append(flags, "--"+flag, value)
		}
	}
	add("profile", r.Patches...)
	add("set", r.Set...)
	add("unset", r.Unset...)
	add("onto", r.Onto)
	add("wiring-from", r.WiringFrom)
	add("reference", r.References...)
	add("allow", strings.Join(prose.Words(r.Allow), ","))
	add("ini", r.INI)
	add("identity-from", r.IdentityFrom)
	add("rom-from", r.ROMFrom)
	flags = slices.Concat(flags, optionalFlag("set-psid", r.PSID), optionalFlag("vsd", r.VSD),
		optionalFlag("guid", r.Identity.GUID), optionalFlag("mac", r.Identity.MAC))
	if r.Identity.GUIDsFromMAC {
		flags = append(flags, "--guids-from-mac")
	}
	if r.RemoveROM {
		flags = append(flags, "--remove-rom")
	}
	return flags
}

func optionalFlag[T string | fwimage.GUID | fwimage.MAC](name string, value *T) []string {
	if value == nil {
		return nil
	}
	return []string{"--" + name, fmt.Sprint(*value)}
}

// Resolve loads all that the request names. The Spec gets the loader's maps, and what its library overrules.
// It also returns the names that were read, so that none of them is overwritten.
func (r Request) Resolve(loader source.Loader) (spec Spec, inputs []string, err error) {
	spec = Spec{
		Flags: r.flags(), Allow: r.Allow,
		PSID: r.PSID, VSD: r.VSD, Identity: r.Identity, RemoveROM: r.RemoveROM,
	}
	patches := patchReader{loader: loader}
	spec.Patches, err = patches.loadAll(r.Patches)
	if err != nil {
		return Spec{}, nil, err
	}
	spec.Edits, err = r.edits()
	if err != nil {
		return Spec{}, nil, err
	}
	if err := r.resolveSources(loader, &spec); err != nil {
		return Spec{}, nil, err
	}
	spec.Maps = slices.Concat(loader.Overrulings(), loader.Maps) // By now the library has what was named.
	inputs = slices.Concat(patches.files, []string{r.INI, r.WiringFrom, r.Onto, r.IdentityFrom, r.ROMFrom})
	if spec.References != nil {
		inputs = append(inputs, spec.References.Files...)
	}
	return spec, slices.DeleteFunc(inputs, func(name string) bool { return name == "" }), nil
}

// resolveSources loads the other images and texts that the request names.
func (r Request) resolveSources(loader source.Loader, spec *Spec) (err error) {
	if r.INI != "" {
		edited, err := loadReliable(loader, r.INI)
		if err != nil {
			return err
		}
		spec.Text = edited.Config
	}
	if r.WiringFrom != "" {
		spec.Wiring, err = loadReliable(loader, r.WiringFrom)
		if err != nil {
			return err
		}
	}
	if r.Onto != "" {
		spec.Onto, err = loader.LoadImage(r.Onto, source.Pick{})
		if err != nil {
			return err
		}
	}
	if r.IdentityFrom != "" {
		spec.Identity.From, err = LoadIdentity(loader, r.IdentityFrom)
		if err != nil {
			return err
		}
	}
	if r.ROMFrom != "" {
		spec.ROM, err = loadROM(loader, r.ROMFrom)
		if err != nil {
			return err
		}
	}
	if len(r.References) > 0 {
		spec.References, err = references.Load(loader, r.References)
	}
	return err
}

// loadReliable loads a source whose text is there, and says what its settings are.
func loadReliable(loader source.Loader, name string) (*firmware.Firmware, error) {
	loaded, err := loader.LoadConfig(name, source.Pick{})
	if err != nil {
		return nil, err
	}
	return loaded, loaded.NeedTrueText()
}

// LoadIdentity returns the GUIDs and MACs in a backup of a card.
func LoadIdentity(loader source.Loader, name string) (*fwimage.Identity, error) {
	backup, err := loader.LoadImage(name, source.Pick{})
	if err != nil {
		return nil, err
	}
	own, err := identity.Of(backup.Image)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return own, nil
}

func (r Request) edits() ([]inicfg.Edit, error) {
	var edits []inicfg.Edit
	isSet := map[string]bool{}
	for _, assignment := range r.Set {
		name, value, hasValue := strings.Cut(assignment, "=")
		if !hasValue || strings.TrimSpace(name) == "" {
			return nil, fmt.Errorf("%.60q cannot be set; write KEY=VALUE or SECTION.KEY=VALUE", assignment)
		}
		edit := editOf(name)
		edit.Value = inicfg.Value(strings.TrimSpace(value))
		edits = append(edits, edit)
		isSet[edit.Key] = true
	}
	for _, name := range r.Unset {
		edit := editOf(name)
		if isSet[edit.Key] {
			return nil, fmt.Errorf("%s is both set and unset; leave out one of the two", edit.Key)
		}
		edit.Unset = true
		edits = append(edits, edit)
	}
	return edits, nil
}

// editOf takes KEY or SECTION.KEY.
func editOf(name string) inicfg.Edit {
	section, key, hasSection := strings.Cut(name, ".")
	if !hasSection {
		return inicfg.Edit{Key: spelling.Key(strings.TrimSpace(name))}
	}
	return inicfg.Edit{Section: strings.Trim(section, " []"), Key: spelling.Key(strings.TrimSpace(key))}
}
