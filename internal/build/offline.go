package build

import (
	"cmp"
	"errors"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/identity"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// Offline holds the edits that are not of settings. nil leaves a part as it is.
type Offline struct {
	PSID, VSD *string
	Identity  identity.Choice
	RemoveROM bool
	// ROMFrom names an image or a bare expansion ROM.
	ROMFrom string
}

func (j *Job) editOffline(loader source.Loader, o Offline) (err error) {
	if o.PSID != nil && j.Config != nil {
		stated, _ := j.Config.Lookup("PSID")
		edit := inicfg.Edit{Section: cmp.Or(stated.Section, "ADAPTER"), Key: "PSID", Value: inicfg.Value(*o.PSID)}
		if j.Config, err = j.Config.Apply([]inicfg.Edit{edit}); err != nil {
			return err
		}
	}
	if j.Image == nil {
		if o != (Offline{PSID: o.PSID}) {
			return errors.New("it is an INI, which has no GUIDs, VSD or ROM; give the image")
		}
		j.Edits = append(j.Edits, compare.Fact{Part: compare.Labels, Name: "PSID", Old: j.Input.PSID(), New: *o.PSID})
		return profiles.CheckValue("PSID", inicfg.Value(*o.PSID))
	}
	before := j.Image
	for _, edit := range []func() (*fwimage.Image, error){
		func() (*fwimage.Image, error) { return j.withPSID(o.PSID) },
		func() (*fwimage.Image, error) { return j.withIdentity(o) },
		func() (*fwimage.Image, error) { return j.withROM(loader, o) },
	} {
		if j.Image, err = edit(); err != nil {
			return err
		}
	}
	j.Edits = slices.DeleteFunc(compare.Facts(before, j.Image), func(f compare.Fact) bool { return f.Part == compare.Layout })
	return nil
}

func (j *Job) withPSID(psid *string) (*fwimage.Image, error) {
	if psid == nil {
		return j.Image, nil
	}
	image, err := j.Image.WithPSID(*psid)
	if err != nil || j.Config == nil {
		return image, err
	}
	if *psid != j.Input.PSID() {
		j.Warnings = append(j.Warnings, "a PSID is only a label: the image stays wired for its own board, and mstflint will no longer notice that")
	}
	return image.WithSettings(nil, j.Config.Bytes())
}

func (j *Job) withIdentity(o Offline) (*fwimage.Image, error) {
	id, err := o.Identity.Apply(j.Image.Identity())
	if err != nil {
		return nil, err
	}
	if o.Identity != (identity.Choice{}) && id.HasMACs && !id.MACs[0].Valid() {
		return nil, errors.New("its MACs are blank or invalid, so give --mac too")
	}
	if j.Image.Identity().Blank && !id.Blank && identity.Unset(id) && o.Identity.From == nil {
		return nil, errors.New("its GUIDs are blank, so give --guid or --guids-from-mac too")
	}
	image, err := j.Image.WithIdentity(id)
	if err == nil && o.VSD != nil {
		image, err = image.WithVSD(*o.VSD)
	}
	if o.Identity != (identity.Choice{}) {
		j.Warnings = append(j.Warnings, "GUIDs and MACs change in the file only: a burn keeps the card's, unless you give `fwkit flash` --identity-from too")
	}
	return image, err
}
