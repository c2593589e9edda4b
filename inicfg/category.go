package inicfg

// Category sorts keys by what a wrong value does.
type Category string

// The categories.
const (
	Clock    Category = "clock"
	Flash    Category = "flash"
	Wiring   Category = "wiring"
	PCIe     Category = "pcie"
	Protocol Category = "protocol"
	Identity Category = "identity"
	SerDes   Category = "serdes"
	Other    Category = "other"
)

// Categories returns them all, the most dangerous first.
func Categories() []Category {
	return []Category{Clock, Flash, Wiring, PCIe, Protocol, Identity, SerDes, Other}
}

// Guarded reports whether the category describes the circuit board. fwkit changes such keys only
// when the user allows it.
func (c Category) Guarded() bool { return c == Clock || c == Flash || c == Wiring }

// Risk says what a wrong value does.
func (c Category) Risk() string {
	switch c {
	case Clock:
		return "the card may not boot"
	case Flash:
		return "the card may not boot, or lose its settings"
	case Wiring:
		return "the ports may not link"
	case PCIe:
		return "the host may not boot"
	case Protocol:
		return "a speed or protocol is missing"
	case Identity:
		return "tools pick the wrong firmware"
	case SerDes:
		return "links may be marginal"
	}
	return "the effect is unknown"
}
