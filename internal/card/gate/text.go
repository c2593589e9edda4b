package gate

import (
	"fmt"
	"slices"

	"fwkit/internal/compare"
	"fwkit/internal/firmware"
	"fwkit/internal/prose"
)

// This file checks that the image's INI text says what the card will do.

func (c checker) checkText() {
	signs := c.image.DoctoredBeyond(c.card.Firmware)
	for _, sign := range signs {
		c.refuse(TextOnly, "the image is doctored: "+sign.Message, "The card would not do what the image's text says.")
	}
	if doubts := c.image.View.Doubts(); len(doubts) > 0 {
		c.note("The image contradicts the place that fwkit assumes for %s, so that place is not trusted. "+
			"If this is the vendor's file, please send us the output of `fwkit report` for it.", doubts[0].Key)
	}
	if len(signs) == 0 {
		c.checkTextAgainstCard()
	}
}

// checkTextAgainstCard finds what neither image shows alone, by comparing two images of one release.
func (c checker) checkTextAgainstCard() {
	current := c.card.Firmware
	if current == nil || !firmware.SameLabel(current, c.image) || !firmware.SameCode(current, c.image) {
		return
	}
	// A doctored card proves nothing, and the way back to stock must stay open.
	if current.Image.Damage() != nil || len(current.DoctoredBeyond(c.image)) > 0 {
		return
	}
	const editedByHand = "One of the two was edited by hand, so its text is not true."
	report := compare.Sources(current, c.image)
	// A key that the card states twice cannot show that the image's text is wrong.
	isUnknown := func(key string) bool { return current.Setting(key).From == firmware.Unknown }
	if inert := slices.DeleteFunc(report.Images.Inert, isUnknown); len(inert) > 0 {
		message := fmt.Sprintf("the text differs from the card's in %s, but no compiled bit does", some(inert))
		c.refuse(TextOnly, message, "The card would behave as it does now.")
	}
	if len(report.Unstated) > 0 && current.Config != nil && c.image.Config != nil {
		message := fmt.Sprintf("the bits of %s differ from the card's, but the texts do not", report.Unstated[0].Key)
		c.refuse(TextOnly, message, editedByHand)
	}
	if report.Images.Unprompted {
		words := prose.Plural(len(report.Images.UnexplainedWords()), "compiled word")
		c.refuse(TextOnly, fmt.Sprintf("the image differs from the card in %s that no key explains", words),
			editedByHand+" The bits may be wiring.")
	}
}

func some(names []string) string {
	const few = 4
	return prose.Some(names, few)
}
