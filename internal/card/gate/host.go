package gate

import (
	"fmt"

	"fwkit/internal/offer"
)

// This file checks what the machine does with the card.

func (c checker) checkHost() {
	adapter := c.card.Adapter
	if adapter.IsPassedThrough() {
		c.refuse(InUse, fmt.Sprintf("the card is set aside for a virtual machine (%s)", adapter.Driver),
			"If that machine resets the card during the burn, the card may not start again.", "Stop that machine first.")
	}
	if offered := offer.ByRules(c.image).WithStored(c.burn.Stored.Records).Sizes.VFs; adapter.VFs > offered {
		c.note("The machine has %d of the card's virtual functions, and the card will offer %d. "+
			"The driver makes none if its option num_vfs asks for more than that.", adapter.VFs, offered)
	}
	if board, isNamed := c.card.VPD.Board(); isNamed && c.card.Info().PSID != c.image.PSID() {
		c.note("By its VPD, the circuit board is the %s.", board)
	}
}
