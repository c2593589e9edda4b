package compare

import (
	"bytes"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/spelling"
)

// Fact is an inventory item that differs. An empty value means none.
type Fact struct {
	Part Part   `json:"part"`
	Name string `json:"name"`
	Old  string `json:"old"`
	New  string `json:"new"`
}

// Images holds what two images differ in beside their keys.
type Images struct {
	Identical bool         `json:"identical"`
	SameCode  bool         `json:"same_code"`
	SameBoot  bool         `json:"same_boot_blocks"`
	SameROM   bool         `json:"same_rom"`
	Facts     []Fact       `json:"facts"`
	Words     []WordChange `json:"words"`
	// Recompressed says that the same text is stored in different bytes.
	Recompressed bool `json:"recompressed"`
	// Reformatted says that beside changed keys the texts differ in their form.
	Reformatted bool `json:"reformatted"`
	// Inert lists keys that change in the text, with no mark, and in no compiled bit.
	Inert []string `json:"inert_keys"`
	// Unprompted says that no changed key could account for the unexplained words.
	Unprompted bool `json:"unprompted_bits"`
	// Model is nil unless the images' own code was asked what they offer.
	Model *Model `json:"model,omitempty"`
}

func (r *Report) compareImages(a, b *firmware.Firmware, differences []firmware.Difference) *Images {
	inText := slices.DeleteFunc(slices.Clone(differences), func(d firmware.Difference) bool { return !d.InText })
	images := &Images{Identical: bytes.Equal(a.Image.Bytes(), b.Image.Bytes()), Facts: []Fact{}, Words: []WordChange{}}
	if !images.Identical {
		images.Facts = Facts(a.Image, b.Image)
		images.Words = compareWords(a, b, inText)
		images.Recompressed = bytes.Equal(a.Text, b.Text) && !bytes.Equal(INISection(a.Image), INISection(b.Image))
		images.Reformatted = len(r.Changes) > 0 && reformatted(a.Config, b.Config, r.Changes)
	}
	images.SameCode = !images.has(CodeItem)
	images.SameBoot = !images.has(BootItem)
	images.SameROM = !images.has(ROMItem)
	// For all other bits, the changes in the text say what the card does.
	if images.SameCode && len(images.UnexplainedWords())+len(r.Unstated) > 0 {
		images.Model = askModel(a, b)
	}
	images.Inert = images.inertKeys(inText)
	if images.SameCode && a.Config != nil && b.Config != nil {
		hasSuspect := slices.ContainsFunc(inText, mayOwnUnknownBits)
		images.Unprompted = len(images.UnexplainedWords()) > 0 && !hasSuspect
	}
	return images
}

// mayOwnUnknownBits reports a changed key whose place is not known.
func mayOwnUnknownBits(d firmware.Difference) bool {
	return d.New.From != firmware.Bits && !spelling.IsFreeText(d.Key)
}

// INISection returns an image's text as it is stored, or nil.
func INISection(image *fwimage.Image) []byte { return payloadOf(image, fwimage.SectionFWConfiguration) }

func payloadOf(image *fwimage.Image, kind fwimage.SectionType) []byte {
	for _, section := range image.Sections() {
		if section.Type == kind {
			return section.Payload
		}
	}
	return nil
}

// Facts returns the inventory items in which two images differ.
func Facts(a, b *fwimage.Image) []Fact {
	facts := []Fact{}
	before, after := inventory(a, b), inventory(b, a)
	for i, item := range before {
		if item != after[i] {
			facts = append(facts, Fact{Part: item.Part, Name: item.Name, Old: item.Value, New: after[i].Value})
		}
	}
	return facts
}

func (i *Images) has(name string) bool {
	return slices.ContainsFunc(i.Facts, func(f Fact) bool { return f.Name == name })
}

func (i *Images) differ() bool { return i != nil && len(i.Facts)+len(i.Words) > 0 }

// UnexplainedWords returns the words with bits that no key is known
// to own, and those that only one image has.
func (i *Images) UnexplainedWords() []WordChange {
	return slices.DeleteFunc(slices.Clone(i.Words), WordChange.Explained)
}
