package fieldmap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"fwkit/inicfg"
)

// Only this many bases, and as many donors, are tried: those nearest to the image.
const nearestTried = 8

// Merge is Compile, except that where the references do not tell the wished keys
// apart from others it makes a three-way merge. It finds a base reference that
// the image equals and a donor that has the wishes, and carries over what changes
// between them. The keys that come along contradict none of the pinned wishes.
func (v *View) Merge(wishes, pinned []Wish) (Compilation, error) {
	direct, err := v.Compile(wishes)
	if err != nil || direct.View != nil {
		return direct, err
	}
	wishes = lastOfEachKey(wishes)
	if !slices.ContainsFunc(wishes, func(w Wish) bool { return v.columns[w.Key] != nil }) {
		return direct, nil // the references have nothing to say about these keys
	}
	m := newMerger(v, slices.Concat(pinned, wishes))
	plans := m.plans(wishes)
	if len(plans) == 0 {
		return direct, nil
	}
	best := slices.MinFunc(plans, func(a, b mergePlan) int {
		return cmp.Or(len(a.objections)-len(b.objections), a.guarded-b.guarded, len(a.along)-len(b.along))
	})
	along := m.alongEdits(best)
	merged, err := v.compileEdits(slices.Concat(best.edits, along))
	if len(best.objections) > 0 {
		others := slices.DeleteFunc(merged.Obstacles, func(o Obstacle) bool { return best.objections[o.Key] != none })
		return Compilation{Obstacles: append(m.obstacles(best), others...)}, nil
	}
	if merged.View != nil {
		merged.Edits, merged.Along = best.edits, along
		twins := fmt.Sprintf("The references %s and %s share a circuit board.", v.references[best.base], v.references[best.donor])
		merged.Assumptions = append([]string{twins}, merged.Assumptions...)
	}
	return merged, err
}

type merger struct {
	*View
	wished map[string]Wish
	// own gives for each key the first reference with the image's value, or -1.
	own map[string]int
}

func newMerger(v *View, wishes []Wish) merger {
	m := merger{v, map[string]Wish{}, make(map[string]int, len(v.columns))}
	for _, wish := range wishes {
		m.wished[inicfg.KeyName(wish.Key)] = wish
	}
	for key, column := range v.columns {
		if r, seen := column.find(cellOf(v.text, key)); seen {
			m.own[key] = r
		} else {
			m.own[key] = -1
		}
	}
	return m
}

type objection int

const (
	none objection = iota
	otherBoard
	imageDiffers
	unwanted
)

type mergePlan struct {
	base, donor int
	edits       []inicfg.Edit
	along       []string
	guarded     int // how many of along
	objections  map[string]objection
}

func (m merger) plans(wishes []Wish) []mergePlan {
	var plans []mergePlan
	nearest, donors := m.byDistance(), 0
	for _, donor := range nearest {
		edits, seeds := m.editsToward(donor, wishes)
		if len(seeds) == 0 {
			continue
		}
		for _, base := range nearest[:min(len(nearest), nearestTried)] {
			if base != donor {
				plans = append(plans, m.plan(base, donor, edits, seeds))
			}
		}
		if donors++; donors == nearestTried {
			break
		}
	}
	return plans
}

func (m merger) byDistance() []int {
	order, distance := make([]int, len(m.references)), make([]int, len(m.references))
	for r := range order {
		order[r] = r
	}
	for key, column := range m.columns {
		own := m.own[key]
		for r, like := range column.like {
			if like != own {
				distance[r]++
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return distance[a] - distance[b] })
	return order
}

// editsToward spells the wishes as the donor has them. The seeds are the keys
// among them that move learnt bits; there are none if the donor lacks a wish.
func (m merger) editsToward(donor int, wishes []Wish) (edits []inicfg.Edit, seeds []string) {
	for _, wish := range wishes {
		now, column := cellOf(m.text, wish.Key), m.columns[wish.Key]
		switch {
		case column == nil || (column.groups == nil && m.fields[wish.Key] != nil):
			wish.Unset = wish.Unset || m.leavesAtDefault(wish)
		case wish.grantedBy(now):
			wish.Unset = !now.stated
		case !wish.grantedBy(column.cells[donor]):
			return nil, nil
		default:
			wish.Unset = !column.cells[donor].stated
			seeds = append(seeds, wish.Key)
		}
		edits = append(edits, wish.Edit)
	}
	return edits, seeds
}

func (m merger) plan(base, donor int, edits []inicfg.Edit, seeds []string) mergePlan {
	plan := mergePlan{base: base, donor: donor, edits: edits, objections: map[string]objection{}}
	for key := range m.entangled(seeds, base, donor) {
		column := m.columns[key]
		wish, isWished := m.wished[key]
		switch {
		case !isWished && column.guarded && column.cells[base].stated && column.cells[donor].stated:
			plan.objections[key] = otherBoard
		case m.own[key] != column.like[base]:
			plan.objections[key] = imageDiffers
		case isWished && !wish.grantedBy(column.cells[donor]):
			plan.objections[key] = unwanted
		}
		if !slices.Contains(seeds, key) {
			if plan.along = append(plan.along, key); column.guarded {
				plan.guarded++
			}
		}
	}
	return plan
}

// entangled returns the seeds and every key that shares a changing bit with them.
func (m merger) entangled(seeds []string, base, donor int) map[string]bool {
	keys, visited := map[string]bool{}, map[*group]bool{}
	for queue := slices.Clone(seeds); len(queue) > 0; queue = queue[1:] {
		if keys[queue[0]] {
			continue
		}
		keys[queue[0]] = true
		for _, g := range m.columns[queue[0]].groups {
			if g.differs(base, donor) && !visited[g] {
				queue, visited[g] = append(queue, g.keys...), true
			}
		}
	}
	return keys
}

func (m merger) alongEdits(plan mergePlan) []inicfg.Edit {
	var edits []inicfg.Edit
	for _, key := range slices.Sorted(slices.Values(plan.along)) {
		own, _ := m.text.Lookup(key)
		to := m.columns[key].cells[plan.donor]
		edits = append(edits, inicfg.Edit{Section: cmp.Or(own.Section, m.columns[key].section), Key: key, Value: to.value, Unset: !to.stated})
	}
	return edits
}

func (m merger) obstacles(plan mergePlan) []Obstacle {
	var obstacles []Obstacle
	base, donor := m.references[plan.base], m.references[plan.donor]
	for _, key := range slices.Sorted(maps.Keys(plan.objections)) {
		from, to := m.columns[key].cells[plan.base], m.columns[key].cells[plan.donor]
		reason := fmt.Sprintf("it would come along as %s, against the request", to)
		switch plan.objections[key] {
		case otherBoard:
			reason = fmt.Sprintf("it is %s in %s and %s in %s, so the two may not share a circuit board", from, base, to, donor)
		case imageDiffers:
			reason = fmt.Sprintf("it is %s in the image and %s in the reference %s", cellOf(m.text, key), from, base)
		}
		obstacles = append(obstacles, Obstacle{key, reason})
	}
	return obstacles
}
