package gate

import (
	"fmt"

	"fwkit/internal/compare"
	"fwkit/internal/prose"
	"fwkit/internal/source"
)

// This file checks that the image's INI text says what the card will do.

func (c checker) checkText() {
	for _, sign := range c.image.Doctored() {
		c.refuse(TextOnly, "the image is doctored: "+sign.Message, "The card would not do what the image's text says.")
	}
	if dropped := c.image.View.Dropped(); len(dropped) > 0 {
		c.note("The image contradicts the place that fwkit assumes for %s, so that place is not trusted. "+
			"If this is the vendor's file, please send us the output of `fwkit report` for it.", dropped[0].Key)
	}
}

// checkTextAgainstCard finds what no map shows, by comparing two images of one release.
func (c checker) checkTextAgainstCard() {
	current := c.card.Image
	if current == nil || !sameLabel(current, c.image) || !sameCode(current, c.image) {
		return
	}
	// A doctored card proves nothing, and the way back to stock must stay open.
	if current.Image.Damage() != nil || len(current.Doctored()) > 0 {
		return
	}
	if len(c.image.Doctored()) > 0 {
		return // checkText has refused
	}
	images := compare.Sources(current, c.image).Images
	if len(images.Inert) > 0 {
		message := fmt.Sprintf("the text differs from the card's in %s, but no compiled bit does", some(images.Inert))
		c.refuse(TextOnly, message, "The card would behave as it does now.")
	}
	if images.Unprompted {
		words := prose.Plural(len(images.UnexplainedWords()), "compiled word")
		c.refuse(TextOnly, fmt.Sprintf("the image differs from the card in %s that no key explains", words),
			"One of the two was edited by hand, so its text is not true. The bits may be wiring.")
	}
}

// mayBeVendors reports an image that shows no sign of an edit, by fwkit or by hand.
func mayBeVendors(image *source.Source) bool {
	return hasReliableText(image) && len(image.Doctored()) == 0 && !image.Layers().Edited()
}

func hasReliableText(s *source.Source) bool { return s.Config != nil && s.ConfigErr == nil }

func some(names []string) string {
	const few = 4
	return prose.Some(names, few)
}
