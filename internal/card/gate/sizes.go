package gate

import (
	"fmt"

	"fwkit/internal/offer"
	"fwkit/internal/stored"
)

// checkSizes checks the memory space that the card will ask of its host.
func (c checker) checkSizes() {
	const consequence = "The machine may hang at boot for as long as the card is in it."
	var lasting stored.Records
	if c.whySettingsAreLost() == "" {
		lasting = c.card.Stored
	}
	next := c.image.Offer()
	after := next.SizesWith(lasting)
	var before offer.Sizes
	if c.card.Image != nil {
		before = c.card.Image.Offer().SizesWith(c.card.Stored)
	}
	problem := after.NewProblem(before)
	switch {
	case problem != "" && after != next.Sizes:
		c.refuse(BARSize, "with the settings that are stored on the card, "+problem, consequence,
			"First store fewer VFs with `fwkit config --vfs`, or forget the settings with `fwkit config --reset`.")
	case problem != "":
		c.refuse(BARSize, problem, consequence, "In the image, "+after.Remedy()+".")
	case c.card.StoredErr != nil && after.LogBAR > max(before.LogBAR, offer.LeastLogBAR):
		message := fmt.Sprintf("the image has a BAR of %.0f MB, and the VFs that may be stored on the card "+
			"cannot be read: %v", after.BARMegabytes(), c.card.StoredErr)
		c.refuse(BARSize, message, consequence)
	}
}
