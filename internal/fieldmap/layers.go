package fieldmap

import (
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/prose"
	"fwkit/internal/stamp"
)

// Layers is an image with both copies of its configuration: the INI text, and the
// compiled settings that the card runs on.
type Layers struct {
	Image *fwimage.Image
	// Text is the INI text byte for byte, or nil for an image without one.
	Text []byte
	// Config is nil when there is no text or it cannot be parsed.
	Config *inicfg.Document
	// ConfigErr says why the text cannot be parsed.
	ConfigErr error
	View      *View
}

// Open reads an image's text, and binds the built-in maps and those given to it.
func Open(image *fwimage.Image, extra ...*Map) Layers {
	l := Layers{Image: image}
	l.Text, l.ConfigErr = image.INI()
	if l.Text != nil {
		l.Config, l.ConfigErr = inicfg.Parse(l.Text)
	}
	if l.Config != nil {
		l.ConfigErr = nil // A key with two values makes only that key unknown.
	}
	l.View = Bind(image, l.Config, extra...)
	return l
}

// SignKind is one way to tell that a text does not describe its compiled settings.
type SignKind string

// The kinds of sign.
const (
	TextOnlyKeys SignKind = "text-only"  // fwkit changed keys in the text alone, and marked them
	StaleSize    SignKind = "stale-size" // as a tool that edits only the text leaves it
	Drifted      SignKind = "drift"      // a located key disagrees
)

// Sign is one reason to call an image doctored.
type Sign struct {
	Kind SignKind `json:"kind"`
	// Keys is empty for StaleSize, which does not tell which keys were edited.
	Keys    []string `json:"keys"`
	Message string   `json:"message"`
}

// Doctored lists the signs that the text does not describe the compiled settings.
// This is the one definition of the word. A sound image has none, and an image whose
// edits fwkit compiled is sound.
func (l Layers) Doctored() []Sign {
	const few = 3
	var signs []Sign
	var marked []string
	for _, mark := range l.Config.Marks() {
		marked = append(marked, mark.Key)
	}
	if marked != nil {
		message := "it has text-only keys: " + prose.Some(marked, few)
		signs = append(signs, Sign{Kind: TextOnlyKeys, Keys: marked, Message: message})
	}
	if l.WasStale() {
		message := "its size word is or was stale, as after an edit of the text alone"
		signs = append(signs, Sign{Kind: StaleSize, Keys: []string{}, Message: message})
	}
	if drift := l.ProvenDrift(); len(drift) > 0 {
		sign := Sign{Kind: Drifted, Message: "it has drift: " + drift[0].String()}
		for _, d := range drift {
			sign.Keys = append(sign.Keys, d.Key)
		}
		signs = append(signs, sign)
	}
	return signs
}

// ProvenDrift leaves out the drift that a moved word may explain.
func (l Layers) ProvenDrift() []Drift {
	return slices.DeleteFunc(l.View.Drift(), func(d Drift) bool { return d.MayHaveMoved })
}

// Edited reports whether the text says that fwkit has changed the settings.
func (l Layers) Edited() bool { return stamp.Read(l.Text).Edited }

// WasStale reports whether the size word is stale, or was before fwkit wrote the image.
func (l Layers) WasStale() bool { return l.Image != nil && hasStaleSize(l.Image, l.Config) }

func hasStaleSize(image *fwimage.Image, text *inicfg.Document) bool {
	return image.Has(fwimage.StaleSize) || stamp.Read(text.Bytes()).WasStale
}

// DoctoredError reports an image whose text cannot stand for its compiled settings.
type DoctoredError struct{ Signs []Sign }

func (e *DoctoredError) Error() string {
	if len(e.Signs) == 0 {
		return "it is doctored"
	}
	return "it is doctored: " + e.Signs[0].Message
}
