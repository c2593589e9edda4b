package simulate

import "fwkit/internal/simulate/machine"

func askWirings(card *machine.Machine, port int) map[Protocol]*Wiring {
	wirings := map[Protocol]*Wiring{}
	for _, protocol := range Protocols() {
		wirings[protocol] = askWiring(card, port, protocol)
	}
	return wirings
}

// askWiring returns nil if the port does not start with the protocol.
//
// It brings the port up twice, once with all polarity bits clear and once with
// all set. A bit that differs between the two runs was not written by the firmware.
func askWiring(card *machine.Machine, port int, protocol Protocol) *Wiring {
	fromClear := observeWiring(card, port, protocol, 0)
	if fromClear == nil {
		return nil
	}
	fromSet := observeWiring(card, port, protocol, 1)
	if fromSet == nil {
		return nil
	}
	return &Wiring{
		TxSerDes:   agreed(fromClear.TxSerDes, fromSet.TxSerDes),
		TxPolarity: agreed(fromClear.TxPolarity, fromSet.TxPolarity),
		RxSerDes:   agreed(fromClear.RxSerDes, fromSet.RxSerDes),
		RxPolarity: agreed(fromClear.RxPolarity, fromSet.RxPolarity),
	}
}

func observeWiring(card *machine.Machine, port int, protocol Protocol, presetBit int) *Wiring {
	var wiring *Wiring
	card.Try(func() {
		if !startPort(card, port, protocol) {
			return
		}
		card.PresetPolarities(presetBit)
		if protocol == InfiniBand {
			card.FinishInfiniBandLink(port)
		} else {
			card.FinishEthernetLink(port)
		}
		wiring = &Wiring{}
		wiring.TxSerDes, wiring.TxPolarity = observeLanes(card, port, machine.Transmit)
		wiring.RxSerDes, wiring.RxPolarity = observeLanes(card, port, machine.Receive)
	})
	return wiring
}

func observeLanes(card *machine.Machine, port int, direction machine.Direction) (serdes, polarity Lanes) {
	for lane := range serdes {
		serdes[lane] = Unset
		polarity[lane] = Unset
		if number, found := card.SerDes(direction, port, lane); found {
			serdes[lane] = number
			polarity[lane] = card.Polarity(direction, number)
		}
	}
	return serdes, polarity
}

func agreed(first, second Lanes) Lanes {
	for lane := range first {
		if first[lane] != second[lane] {
			first[lane] = Unset
		}
	}
	return first
}
