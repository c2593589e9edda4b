package fieldmap

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"fwkit/inicfg"
)

// basesTried bounds the pairs of references, which would else be quadratic.
const basesTried = 8

// Merge is Compile, except that where the references do not tell the wished keys
// apart from others it makes a three-way merge. It finds a base reference that
// the image equals and a donor that has the wishes, and carries over what changes
// between them. The keys that come along contradict none of the pinned wishes.
func (v *View) Merge(wishes, pinned []Wish) (Compilation, error) {
	direct, err := v.Compile(wishes)
	if err != nil || direct.View != nil {
		return direct, err
	}
	plans := v.mergePlans(wishes, pinned)
	if len(plans) == 0 {
		return direct, nil
	}
	best := slices.MinFunc(plans, func(a, b mergePlan) int {
		return cmp.Or(len(a.obstacles)-len(b.obstacles), a.guarded-b.guarded, len(a.along)-len(b.along))
	})
	merged, err := v.compileEdits(slices.Concat(best.edits, best.along))
	if len(best.obstacles) > 0 {
		named := func(o Obstacle) bool {
			return slices.ContainsFunc(best.obstacles, func(b Obstacle) bool { return b.Key == o.Key })
		}
		return Compilation{Obstacles: append(best.obstacles, slices.DeleteFunc(merged.Obstacles, named)...)}, nil
	}
	if merged.View != nil {
		merged.Edits, merged.Along = best.edits, best.along
		twins := fmt.Sprintf("The references %s and %s share a circuit board.", v.references[best.base], v.references[best.donor])
		merged.Assumptions = append([]string{twins}, merged.Assumptions...)
	}
	return merged, err
}

type mergePlan struct {
	base, donor  int
	edits, along []inicfg.Edit
	guarded      int
	obstacles    []Obstacle
}

func (v *View) mergePlans(wishes, pinned []Wish) []mergePlan {
	wished := map[string]Wish{}
	for _, wish := range slices.Concat(pinned, wishes) {
		wished[inicfg.KeyName(wish.Key)] = wish
	}
	var plans []mergePlan
	bases := v.nearestReferences()
	for donor := range v.references {
		edits, seeds := v.editsToward(donor, wishes)
		for _, base := range bases {
			if base != donor && len(seeds) > 0 {
				plan := mergePlan{base: base, donor: donor, edits: edits}
				v.complete(&plan, seeds, wished)
				plans = append(plans, plan)
			}
		}
	}
	return plans
}

func (v *View) nearestReferences() []int {
	order, distance := make([]int, len(v.references)), make([]int, len(v.references))
	for key, column := range v.columns {
		own, seen := column.find(cellOf(v.text, key))
		for r := range order {
			if !seen || column.like[r] != own {
				distance[r]++
			}
		}
	}
	for r := range order {
		order[r] = r
	}
	slices.SortStableFunc(order, func(a, b int) int { return distance[a] - distance[b] })
	return order[:min(len(order), basesTried)]
}

// editsToward spells the wishes as the donor has them. The seeds are the keys
// among them that move learnt bits; there are none if the donor lacks a wish.
func (v *View) editsToward(donor int, wishes []Wish) (edits []inicfg.Edit, seeds []string) {
	for _, wish := range wishes {
		wish.Key = inicfg.KeyName(wish.Key)
		now, column := cellOf(v.text, wish.Key), v.columns[wish.Key]
		switch {
		case wish.grantedBy(now):
			wish.Unset = !now.stated
		case column == nil || (column.groups == nil && v.fields[wish.Key] != nil):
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

// complete adds the keys that come along, and what speaks against the plan.
func (v *View) complete(plan *mergePlan, seeds []string, wished map[string]Wish) {
	base, donor := v.references[plan.base], v.references[plan.donor]
	for _, key := range v.entangled(seeds, plan.base, plan.donor) {
		column := v.columns[key]
		from, to, own := column.cells[plan.base], column.cells[plan.donor], cellOf(v.text, key)
		wish, isWished := wished[key]
		category := inicfg.Describe(column.section, key).Category
		block := func(format string, values ...any) {
			plan.obstacles = append(plan.obstacles, Obstacle{key, fmt.Sprintf(format, values...)})
		}
		switch {
		case !isWished && category.Guarded() && from.stated && to.stated:
			block("a %s key that is %s in %s and %s in %s, so they may not share a circuit board", category, from, base, to, donor)
		case own.normal(key) != from.normal(key):
			block("it is %s in the image and %s in the reference %s", own, from, base)
		case isWished && !wish.grantedBy(to):
			block("it would come along as %s, against the request", to)
		}
		if !slices.Contains(seeds, key) {
			section := column.section
			if setting, stated := v.text.Lookup(key); stated {
				section = setting.Section
			}
			plan.along = append(plan.along, inicfg.Edit{Section: section, Key: key, Value: to.value, Unset: !to.stated})
			if category.Guarded() {
				plan.guarded++
			}
		}
	}
}

// entangled returns the seeds and every key that shares a changing bit with them.
func (v *View) entangled(seeds []string, base, donor int) []string {
	keys, visited := map[string]bool{}, map[*group]bool{}
	for queue := slices.Clone(seeds); len(queue) > 0; queue = queue[1:] {
		if keys[queue[0]] {
			continue
		}
		keys[queue[0]] = true
		for _, g := range v.columns[queue[0]].groups {
			if !visited[g] && g.differs(base, donor) {
				queue = append(queue, g.keys...)
			}
			visited[g] = true
		}
	}
	return slices.Sorted(maps.Keys(keys))
}
