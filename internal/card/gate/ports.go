package gate

import (
	"errors"
	"fmt"
	"strings"

	"fwkit/internal/card/config"
	"fwkit/internal/card/mstflint"
	"fwkit/internal/offer"
	"fwkit/internal/simulate"
	"fwkit/internal/source"
)

// This file checks what the ports will offer, with the settings that stay stored on the card.

// The two kinds of evidence that a port is dead.
const (
	byModel = "The image's own code says so in a model."
	byRules = "This follows from the known rules of the firmware."
)

func (c checker) checkPorts() {
	stored := c.storedPortTypes()
	c.StoredPortTypes = stored
	answer, err := ask(c.image, stored)
	if err == nil {
		c.judgeAnswer(answer, stored)
	} else {
		c.judgeSilence(err, stored)
		c.judgeByRules(stored)
	}
	c.noteStoredPortTypes(stored)
	if stored == nil && c.whySettingsAreLost() == "" {
		c.noteHiddenPortTypes()
	}
	c.noteStoredSRIOV()
}

// lastingSettings returns the stored settings that the card will still have after the burn.
func (c checker) lastingSettings() mstflint.Settings {
	if c.whySettingsAreLost() != "" {
		return nil
	}
	return c.card.Settings
}

func (c checker) storedPortTypes() []offer.PortType {
	stored, _ := config.StoredPortTypes(c.lastingSettings())
	return stored
}

// ask runs an image's own code in the model.
func ask(image *source.Source, stored []offer.PortType) (*simulate.Answer, error) {
	return simulate.Ask(image.Image, config.PortTypesForModel(stored)...)
}

func (c checker) judgeAnswer(answer *simulate.Answer, stored []offer.PortType) {
	for _, port := range answer.Ports {
		if !port.Usable() {
			c.refuseDeadPort(port.Number, len(port.Offers()) > 0, stored, byModel)
		}
	}
}

// judgeSilence blames the image only if the model can run the card's own firmware.
func (c checker) judgeSilence(err error, stored []offer.PortType) {
	if errors.Is(err, simulate.ErrUnknownBuild) {
		return
	}
	if c.card.Image != nil {
		if _, ownErr := ask(c.card.Image, stored); ownErr == nil {
			c.refuse(NoAnswer, fmt.Sprintf("in a model, the card's firmware answers and the image does not: %v", err),
				"The card may not start with this image.")
			return
		}
	}
	c.note("In a model, the image gives no answer: %v. The card's own firmware gives none to compare with, "+
		"so the model may be at fault. Make sure that the image is right.", err)
}

func (c checker) judgeByRules(stored []offer.PortType) {
	for _, port := range c.image.Offer().WithStored(stored...).Ports {
		if port.Dead() {
			c.refuseDeadPort(port.Number, port.Refused, stored, byRules)
		}
	}
}

func (c checker) refuseDeadPort(port int, offersSomething bool, stored []offer.PortType, evidence string) {
	message := fmt.Sprintf("port %d would offer neither InfiniBand nor Ethernet", port)
	if offersSomething {
		message = fmt.Sprintf("port %d would refuse to start with the protocol that it offers", port)
	}
	var next []string
	if types := describeStored(stored); types != "" {
		message += ", because the card has stored " + types
		next = append(next, "Change the port type first, with `fwkit config --port-type`.")
	}
	c.refuse(NoPort, message, "The port could not be used. "+evidence, next...)
}

func (c checker) noteStoredPortTypes(stored []offer.PortType) {
	plain := c.image.Offer()
	withStored := plain.WithStored(stored...)
	if withStored.String() != plain.String() {
		c.note("Stored settings will override the image. The card has stored %s, so it will offer: %s. "+
			"`fwkit config` changes that.", describeStored(stored), withStored)
	}
}

// noteHiddenPortTypes warns a card that has had firmware on which a port type could be stored.
func (c checker) noteHiddenPortTypes() {
	couldStore := func(s *source.Source) bool { return s != nil && s.Offer().Configurable == offer.Yes }
	couldKill := c.image.Offer().WithStored(offer.InfiniBand).Any(offer.Port.Dead)
	if couldKill && (couldStore(c.card.Image) || couldStore(c.card.Oldest)) {
		c.note("The card's stored port types cannot be read. If one of them is InfiniBand, " +
			"that port may not work with this image.")
	}
}

func (c checker) noteStoredSRIOV() {
	next := c.image.Offer()
	vfs := next.SizesWith(c.card.Stored).VFs
	if c.whySettingsAreLost() == "" && vfs != next.Sizes.VFs {
		c.note("Stored settings will override the image: the card will have %d virtual functions, and not %d. "+
			"`fwkit config` changes that.", vfs, next.Sizes.VFs)
	}
}

// describeStored gives, for example, "InfiniBand for port 1", or "" if no type is stored.
func describeStored(stored []offer.PortType) string {
	names := map[offer.PortType]string{offer.InfiniBand: "InfiniBand", offer.Ethernet: "Ethernet"}
	if len(stored) == 2 && stored[0] == stored[1] && stored[0] != offer.Auto {
		return names[stored[0]] + " for both ports"
	}
	var parts []string
	for i, portType := range stored {
		if portType != offer.Auto {
			parts = append(parts, fmt.Sprintf("%s for port %d", names[portType], i+1))
		}
	}
	return strings.Join(parts, " and ")
}
