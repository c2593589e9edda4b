package build

import (
	"cmp"
	"slices"

	"fwkit/inicfg"
	"fwkit/internal/compare"
	"fwkit/internal/identity"
	"fwkit/internal/keys"
	"fwkit/internal/stamp"
)

// ChangesParts reports a change beside the settings: of the PSID, VSD, GUIDs, MACs or ROM.
func (s Spec) ChangesParts() bool { return s.PSID != nil || s.changesImageParts() }

// changesImageParts leaves out the PSID, which an INI text has too.
func (s Spec) changesImageParts() bool {
	return s.VSD != nil || s.Identity != (identity.Choice{}) || s.RemoveROM || s.ROM != nil
}

func (r *Result) editParts() error {
	if r.Image == nil {
		psid := *r.Spec.PSID
		r.Edits = append(r.Edits, compare.Fact{Part: compare.Labels, Name: "PSID", Old: r.Base.PSID(), New: psid})
		return r.setPSIDInText(psid)
	}
	before := r.Image
	for _, edit := range []func() error{r.setPSID, r.setIdentity, r.setVSD, r.setROM} {
		if err := edit(); err != nil {
			return err
		}
	}
	isLayout := func(fact compare.Fact) bool { return fact.Part == compare.Layout }
	r.Edits = slices.DeleteFunc(compare.Facts(before, r.Image), isLayout)
	return nil
}

func (r *Result) setPSIDInText(psid string) (err error) {
	if err := keys.CheckValue("PSID", inicfg.Value(psid)); err != nil {
		return err
	}
	stated, _ := r.Config.Lookup("PSID")
	edit := inicfg.Edit{Section: cmp.Or(stated.Section, "ADAPTER"), Key: "PSID", Value: inicfg.Value(psid)}
	r.Config, err = r.Config.Apply([]inicfg.Edit{edit})
	return err
}

func (r *Result) setPSID() (err error) {
	if r.Spec.PSID == nil {
		return nil
	}
	psid := *r.Spec.PSID
	if psid != r.Base.PSID() {
		r.Warnings = append(r.Warnings,
			"a PSID is only a label: the image stays wired for its own board, and mstflint will no longer notice that")
	}
	r.Image, err = r.Image.WithPSID(psid)
	if err != nil || r.Config == nil {
		return err
	}
	if err := r.setPSIDInText(psid); err != nil {
		return err
	}
	// Under another PSID, the image would pass for the vendor's image of that board.
	if marks := stamp.Read(r.Config.Text()); psid != r.Base.PSID() && !marks.Edited {
		marks.Edited = true
		r.Config, err = stamp.Into(r.Config, marks)
		if err != nil {
			return err
		}
	}
	r.Image, err = r.Image.WithSettings(nil, r.Config.Bytes())
	return err
}

func (r *Result) setIdentity() error {
	choice := r.Spec.Identity
	if choice == (identity.Choice{}) {
		return nil
	}
	old := r.Image.Identity()
	chosen, err := choice.Apply(old)
	if err != nil {
		return err
	}
	if chosen.HasMACs && !chosen.MACs[0].Valid() {
		return ErrNeedsMAC
	}
	if old.Blank && identity.Unset(chosen) && choice.From == nil {
		return ErrNeedsGUID
	}
	r.Image, err = r.Image.WithIdentity(chosen)
	return err
}

func (r *Result) setVSD() (err error) {
	if r.Spec.VSD != nil {
		r.Image, err = r.Image.WithVSD(*r.Spec.VSD)
	}
	return err
}
