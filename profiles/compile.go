package profiles

import (
	"slices"

	"fwkit/internal/fieldmap"
)

// This file gets as many units as it can into the compiled settings.

// compileAll compiles as many units as it can in one step: some keys change only together,
// and references may decide together what they leave open one key at a time. Each of the
// other units then gets a try of its own.
func (j *job) compileAll(units []unit) error {
	rest := units
	if j.view != nil && len(units) > 1 {
		var err error
		rest, err = j.compileTogether(units)
		if err != nil {
			return err
		}
	}
	for _, u := range rest {
		if err := j.compile(u); err != nil {
			return err
		}
	}
	return nil
}

// compileTogether returns the units that it did not compile.
func (j *job) compileTogether(units []unit) (rest []unit, err error) {
	for together := units; len(together) > 0; {
		compilation, err := j.view.Compile(wishesOf(together))
		if err != nil {
			return nil, err
		}
		blocked := keysOfObstacles(compilation.Obstacles)
		if compilation.View != nil {
			blocked = j.keysWithoutEffect(together, compilation)
		}
		if len(blocked) == 0 {
			j.accept(compilation)
			break
		}
		var free []unit
		for _, u := range together {
			if u.hasAnyOf(blocked) {
				rest = append(rest, u)
			} else {
				free = append(free, u)
			}
		}
		if len(free) == len(together) {
			return units, nil
		}
		together = free
	}
	slices.SortStableFunc(rest, func(a, b unit) int { return a.position - b.position })
	return rest, nil
}

func wishesOf(units []unit) []fieldmap.Wish {
	var wishes []fieldmap.Wish
	for _, u := range units {
		wishes = append(wishes, u.wishes...)
	}
	return wishes
}

func keysOfObstacles(obstacles []fieldmap.Obstacle) map[string]bool {
	keys := map[string]bool{}
	for _, obstacle := range obstacles {
		keys[obstacle.Key] = true
	}
	return keys
}

// keysWithoutEffect finds the units with which no bit moves. In the company of others
// they would pass as compiled.
func (j *job) keysWithoutEffect(units []unit, compilation fieldmap.Compilation) map[string]bool {
	keys := map[string]bool{}
	if len(compilation.Assumptions) == 0 {
		return keys // no learnt bits were moved
	}
	hasPlace := func(wish fieldmap.Wish) bool {
		_, located := j.view.Read(wish.Key)
		return located || len(j.view.Expected(wish.Key)) > 0
	}
	for _, u := range units {
		if len(u.wishes) > 0 && !slices.ContainsFunc(u.wishes, hasPlace) {
			keys[u.wishes[0].Key] = true
		}
	}
	return keys
}

func (j *job) compile(u unit) error {
	if u.wiring {
		return j.compileWiring(u)
	}
	if j.view == nil {
		j.leaveInText(u, nil, "an INI file has no compiled settings")
		return nil
	}
	compilation, err := j.view.Merge(u.wishes, j.wishes)
	if err != nil {
		return err
	}
	if compilation.View == nil && !j.compileWithoutOptional(u, compilation.Obstacles) {
		j.leaveInText(u, compilation.Obstacles, u.name+" is compiled whole or not at all")
	}
	j.accept(compilation)
	return nil
}

// compileWithoutOptional tries a patch again without the optional keys that are in its way.
func (j *job) compileWithoutOptional(u unit, obstacles []fieldmap.Obstacle) bool {
	blocked := keysOfObstacles(obstacles)
	skip := func(wish fieldmap.Wish) bool { return blocked[wish.Key] && slices.Contains(u.patch.Optional, wish.Key) }
	needed := slices.DeleteFunc(slices.Clone(u.wishes), skip)
	if len(needed) == len(u.wishes) || len(needed) == 0 {
		return false
	}
	compilation, err := j.view.Merge(needed, j.wishes)
	if err != nil || compilation.View == nil {
		return false
	}
	for _, obstacle := range obstacles {
		if slices.Contains(u.patch.Optional, obstacle.Key) {
			j.note("%s leaves %s as it is, and works without it: %s.", u.name, obstacle.Key, obstacle.Reason)
		}
	}
	j.wishes = slices.DeleteFunc(j.wishes, skip)
	j.accept(compilation)
	return true
}

func (j *job) accept(c fieldmap.Compilation) {
	if c.View == nil {
		return
	}
	j.view = c.View
	j.compiled = append(j.compiled, c.Edits...)
	j.along = append(j.along, c.Along...)
	j.assumptions = union(j.assumptions, c.Assumptions)
}

// leaveInText makes a unit text-only. Keys without an obstacle of their own get the reason.
func (j *job) leaveInText(u unit, obstacles []fieldmap.Obstacle, reason string) {
	own := map[string]bool{}
	for _, wish := range u.wishes {
		own[wish.Key] = true
	}
	for _, obstacle := range obstacles {
		if !own[obstacle.Key] {
			reason = "other keys are in the way of merging the references"
			j.obstacles = union(j.obstacles, []fieldmap.Obstacle{obstacle})
		}
	}
	for _, wish := range u.wishes {
		_, stated := j.input.Config.Lookup(wish.Key)
		_, located := j.view.Read(wish.Key)
		if !stated && wish.DefaultWillDo && (!located || j.view.Holds(wish.Key, wish.Value)) {
			wish.Unset = true
		}
		wish.TextOnly = true
		j.textOnly = append(j.textOnly, wish.Edit)
		j.reasons[wish.Key] = reason
	}
	for _, obstacle := range obstacles {
		j.reasons[obstacle.Key] = obstacle.Reason
	}
	j.ownObstacles = append(j.ownObstacles, obstacles...)
}
