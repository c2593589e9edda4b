package locate

import "slices"

// enoughVotes make an address sure where neither the structure nor the whole routine speaks for it.
const enoughVotes = 3

// Found is a landmark in another build.
type Found struct {
	Address uint32
	// Unchanged says that its whole routine is that of the known build.
	Unchanged bool
}

type ballot struct {
	addresses           []uint32
	isStrong, unchanged bool
}

// Find returns the landmarks on whose addresses all votes agree. byStructure has the votes that come from the
// layout of the image.
func Find(code Code, anchors []Anchor, byStructure map[Landmark]uint32) map[Landmark]Found {
	ballots := map[Landmark]ballot{}
	for landmark, address := range byStructure {
		ballots[landmark] = ballot{addresses: []uint32{address}, isStrong: true}
	}
	matches(code, anchors, func(anchor Anchor, start int) {
		listing := code[anchor.Section]
		address := listing.Address(start + anchor.Aim)
		if anchor.Kind == caller {
			address, _ = listing.Callee(start + anchor.Aim)
		}
		votes := ballots[anchor.Landmark]
		votes.addresses = append(votes.addresses, address)
		if anchor.Kind == routine {
			votes.isStrong, votes.unchanged = true, true
		}
		ballots[anchor.Landmark] = votes
	})
	found := map[Landmark]Found{}
	for landmark, votes := range ballots {
		agree := slices.Min(votes.addresses) == slices.Max(votes.addresses)
		if agree && (votes.isStrong || len(votes.addresses) >= enoughVotes) {
			found[landmark] = Found{Address: votes.addresses[0], Unchanged: votes.unchanged}
		}
	}
	return found
}
