package fieldmap

import (
	"maps"
	"math/bits"
	"slices"
	"strings"
)

// A family is keys such as aba_tx8_ob_bias and force_tx7_ob_bias: elements (up to
// the index) that have the same members (after it). No one of their small values
// is telling, but one layout that puts several members of every element into one
// word each is.
const (
	// A member counts with at least this width, and is placed with this evidence.
	narrowestMember = 3
	memberEvidence  = 16
	// layoutEvidence is what a layout must have left after its freedom is paid for.
	layoutEvidence = 12
	// A layout within this many bits of the best one is its rival.
	rivalMargin = 8
	// searchSteps ends a search that is too open to settle anything.
	searchSteps = 200_000
	maxMembers  = 12
)

type member struct {
	name  string
	width int
	keys  []*numbers // by element
	// matches[bit][element] holds the words that have the element's value there.
	matches [][]wordSet
}

type wordSet []uint64

// layout gives each member a bit, or -1, and each element the words that fit.
type layout struct {
	bits  []int
	words []wordSet
	score int
}

func familyClaims(keys []*numbers, words []*series) []claim {
	var claims []claim
	for _, members := range families(keys) {
		for _, m := range members {
			m.match(words)
		}
		for len(members) >= 2 {
			found := searchLayouts(members, len(words))
			if len(found) == 0 {
				break
			}
			best := slices.MaxFunc(found, func(a, b layout) int { return a.score - b.score })
			claims = append(claims, best.claims(members, found, words)...)
			var rest []*member
			for i, m := range members {
				if best.bits[i] < 0 {
					rest = append(rest, m)
				}
			}
			members = rest
		}
	}
	return claims
}

// families gathers the elements that have the same members.
func families(keys []*numbers) [][]*member {
	elements := map[string]map[string]*numbers{}
	for _, n := range keys {
		digit := strings.IndexAny(n.key, "0123456789")
		end := digit + strings.Index(n.key[max(digit, 0):], "_")
		if digit < 0 || end < digit {
			continue
		}
		if elements[n.key[:end]] == nil {
			elements[n.key[:end]] = map[string]*numbers{}
		}
		elements[n.key[:end]][n.key[end:]] = n
	}
	width := map[string]int{}
	for _, element := range elements {
		for name, n := range element {
			width[name] = max(width[name], n.width())
		}
	}
	byMembers := map[string][]*member{}
	for _, prefix := range slices.Sorted(maps.Keys(elements)) {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(elements[prefix])), func(name string) bool { return width[name] < narrowestMember })
		if len(names) < 2 || len(names) > maxMembers {
			continue
		}
		id := strings.Join(names, " ")
		for i, name := range names {
			if len(byMembers[id]) == i {
				byMembers[id] = append(byMembers[id], &member{name: name})
			}
			m, n := byMembers[id][i], elements[prefix][name]
			m.keys, m.width = append(m.keys, n), max(m.width, n.width())
		}
	}
	var all [][]*member
	for _, id := range slices.Sorted(maps.Keys(byMembers)) {
		if members := slices.DeleteFunc(byMembers[id], func(m *member) bool { return m.width < narrowestMember }); len(members) >= 2 && len(members[0].keys) >= 2 {
			all = append(all, members)
		}
	}
	return all
}

func (m *member) match(words []*series) {
	size := (len(words) + 63) / 64
	m.matches = make([][]wordSet, 33-m.width)
	for bit := range m.matches {
		sets := make([]uint64, size*len(m.keys))
		for e, n := range m.keys {
			set := wordSet(sets[e*size : (e+1)*size])
			for w, word := range words {
				if n.standsAt(word, bit, m.width, 0) {
					set[w/64] |= 1 << (w % 64)
				}
			}
			if m.matches[bit] = append(m.matches[bit], set); set.count() == 0 {
				m.matches[bit] = nil // every element must fit
				break
			}
		}
	}
}

// evidence counts each different value once. A zero matches too easily.
func (m *member) evidence() int {
	seen := map[uint32]bool{0: true}
	for _, n := range m.keys {
		for _, value := range n.distinct {
			seen[value] = true
		}
	}
	return (len(seen) - 1) * m.width
}

func (s wordSet) count() (n int) {
	for _, chunk := range s {
		n += bits.OnesCount64(chunk)
	}
	return n
}

func (s wordSet) first() int {
	chunk := slices.IndexFunc(s, func(c uint64) bool { return c != 0 })
	return chunk*64 + bits.TrailingZeros64(s[chunk])
}

// intersect returns the words of each element that both have, or nil if an
// element is left with none.
func intersect(a, b []wordSet) []wordSet {
	if a == nil {
		return b
	}
	for e := range a {
		common := uint64(0)
		for i := range a[e] {
			common |= a[e][i] & b[e][i]
		}
		if common == 0 {
			return nil
		}
	}
	both := make([]wordSet, len(a))
	for e := range a {
		both[e] = slices.Clone(a[e])
		for i := range both[e] {
			both[e][i] &= b[e][i]
		}
	}
	return both
}

// searchLayouts returns every layout that is beyond chance, or none if there are
// too many ways to look through.
func searchLayouts(members []*member, words int) []layout {
	var found []layout
	steps, chosen := 0, make([]int, len(members))
	var search func(i int, used uint32, fits []wordSet)
	search = func(i int, used uint32, fits []wordSet) {
		if steps++; steps > searchSteps {
			return
		}
		if i == len(members) {
			if score := scoreLayout(members, chosen, words); score >= layoutEvidence {
				found = append(found, layout{slices.Clone(chosen), fits, score})
			}
			return
		}
		for bit, matches := range members[i].matches {
			if place := (Place{Bit: bit, Width: members[i].width}); matches != nil && used&place.Bits() == 0 {
				if both := intersect(fits, matches); both != nil {
					chosen[i] = bit
					search(i+1, used|place.Bits(), both)
				}
			}
		}
		chosen[i] = -1
		search(i+1, used, fits)
	}
	if search(0, 0, nil); steps > searchSteps {
		return nil
	}
	return found
}

// scoreLayout is the bits that match, less the freedom to choose a word for each
// different element and a bit for each member.
func scoreLayout(members []*member, chosen []int, words int) int {
	const bitChoice = 5
	score, used := 0, 0
	different := map[uint64]int{} // an element's values, to the bits that they show
	for e := range members[0].keys {
		var values uint64
		shown := 0
		for i, m := range members {
			if n := m.keys[e]; chosen[i] >= 0 {
				values = values<<m.width | uint64(n.distinct[0])
				shown += min(bits.OnesCount32(n.all), 1) * m.width
			}
		}
		different[values] = shown
	}
	for _, shown := range different {
		score += shown - bits.Len(uint(words))
	}
	for _, bit := range chosen {
		if bit >= 0 {
			used++
		}
	}
	if used < 2 || len(different) < 2 {
		return 0
	}
	return score - used*bitChoice
}

// claims places the members that have evidence of their own and no rival place,
// for the elements that fit one word only.
func (best layout) claims(members []*member, all []layout, words []*series) []claim {
	var claims []claim
	for i, m := range members {
		if best.bits[i] < 0 || m.evidence() < memberEvidence {
			continue
		}
		for e, n := range m.keys {
			rival := func(other layout) bool {
				return other.bits[i] >= 0 && other.score > best.score-rivalMargin &&
					(other.bits[i] != best.bits[i] || !slices.Equal(other.words[e], best.words[e]))
			}
			if best.words[e].count() == 1 && !slices.ContainsFunc(all, rival) {
				claims = append(claims, claim{key: n, Place: words[best.words[e].first()].at(best.bits[i], m.width)})
			}
		}
	}
	return claims
}
