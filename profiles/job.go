package profiles

import (
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/profiles/fieldmap"
)

// job is one Apply under way. config stays the input's, while view advances.
type job struct {
	request Request
	config  *inicfg.Document
	view    *fieldmap.View // nil for a bare text
	wishes  []fieldmap.Wish

	compiled, along, textOnly []inicfg.Edit
	reasons                   map[string]string
	obstacles                 []fieldmap.Obstacle
	assumptions, warnings     []string
}

func (j *job) run() (*Result, error) {
	units, err := j.units()
	if err != nil {
		return nil, err
	}
	before := j.view
	j.reasons = map[string]string{}
	for _, u := range units {
		j.wishes = append(j.wishes, u.wishes...)
	}
	if err := j.compileAll(units); err != nil {
		return nil, err
	}
	// Marks must record what was compiled just now, so they come second.
	config, err := j.config.Apply(slices.Concat(j.compiled, j.along))
	if err == nil {
		config, err = config.Apply(j.textOnly)
	}
	if err != nil {
		return nil, err
	}
	keys := j.keyResults(config, before)
	if err := checkAllowed(withoutWiring(keys, units), j.request.Allow); err != nil {
		return nil, err
	}
	return &Result{
		Config: config, Keys: keys, Warnings: append([]string{}, j.warnings...),
		Obstacles: append([]fieldmap.Obstacle{}, j.obstacles...), Assumptions: append([]string{}, j.assumptions...),
	}, nil
}

// compileAll tries all units at once first: references may decide together what
// they leave open one key at a time.
func (j *job) compileAll(units []unit) error {
	if j.view != nil && len(units) > 1 {
		together, err := j.view.Compile(j.wishes)
		if err != nil {
			return err
		}
		if together.View != nil && (len(together.Assumptions) == 0 || j.eachHasAnEffect(units)) {
			j.accept(together)
			return nil
		}
	}
	for _, u := range units {
		if err := j.compile(u); err != nil {
			return err
		}
	}
	return nil
}

// eachHasAnEffect keeps a key with which no bit moves from passing as compiled
// in the company of others.
func (j *job) eachHasAnEffect(units []unit) bool {
	return !slices.ContainsFunc(units, func(u unit) bool {
		return len(u.wishes) > 0 && !slices.ContainsFunc(u.wishes, func(wish fieldmap.Wish) bool {
			_, located := j.view.Read(wish.Key)
			return located || len(j.view.Expected(wish.Key)) > 0
		})
	})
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
	if err == nil && compilation.View == nil {
		j.leaveInText(u, compilation.Obstacles, u.name+" is compiled whole or not at all")
	}
	j.accept(compilation)
	return err
}

func (j *job) accept(c fieldmap.Compilation) {
	if c.View == nil {
		return
	}
	j.view, j.compiled, j.along = c.View, append(j.compiled, c.Edits...), append(j.along, c.Along...)
	for _, assumption := range c.Assumptions {
		if !slices.Contains(j.assumptions, assumption) {
			j.assumptions = append(j.assumptions, assumption)
		}
	}
}

func (j *job) leaveInText(u unit, obstacles []fieldmap.Obstacle, otherwise string) {
	own := map[string]bool{}
	for _, wish := range u.wishes {
		own[wish.Key] = true
	}
	for _, obstacle := range obstacles {
		if !own[obstacle.Key] {
			otherwise = "the references cannot be merged, for the keys in the way"
			if !slices.Contains(j.obstacles, obstacle) {
				j.obstacles = append(j.obstacles, obstacle)
			}
		}
	}
	for _, wish := range u.wishes {
		if _, stated := j.config.Lookup(wish.Key); !stated && wish.DefaultWillDo {
			wish.Unset = true
		}
		wish.TextOnly = true
		j.textOnly, j.reasons[wish.Key] = append(j.textOnly, wish.Edit), otherwise
	}
	for _, obstacle := range obstacles {
		j.reasons[obstacle.Key] = obstacle.Reason
	}
}

// keyResults judges each edited key by the outcome, not by the plan.
func (j *job) keyResults(after *inicfg.Document, before *fieldmap.View) []KeyResult {
	keys, seen := []KeyResult{}, map[string]bool{}
	judge := func(e inicfg.Edit, along bool) {
		if seen[e.Section+"."+e.Key] {
			return
		}
		seen[e.Section+"."+e.Key] = true
		old, wasSet := j.config.LookupIn(e.Section, e.Key)
		now, isSet := after.LookupIn(e.Section, e.Key)
		heldBefore, _ := before.Read(e.Key)
		heldNow, _ := j.view.Read(e.Key)
		key := KeyResult{Section: e.Section, Key: e.Key, Effect: Compiled, Old: old.Value, New: now.Value, Along: along}
		switch {
		case after.TextOnly(e.Key) || (isSet && j.reasons[e.Key] != "" && j.view.Contradicts(e.Key)):
			key.Effect, key.Reason = TextOnly, j.reasons[e.Key]
		case wasSet == isSet && old.Value == now.Value && heldBefore == heldNow && !j.config.TextOnly(e.Key):
			key.Effect = Unchanged
		}
		keys = append(keys, key)
	}
	for _, wish := range j.wishes {
		judge(wish.Edit, false)
	}
	for _, e := range j.along {
		judge(e, true)
	}
	return keys
}

func (j *job) warnOfDoctoring(image *fwimage.Image) {
	if drift := j.view.Drift(); len(drift) > 0 {
		j.warn("the input's text and compiled settings disagree on %d of its keys, such as %s", len(drift), drift[0].Key)
	}
	if image.Has(fwimage.StaleSize) {
		j.warn("the input's size word is stale, as a tool that edits only the text leaves it: the card may not " +
			"act on keys that are reported as unchanged. Start from the vendor's image if you can")
	}
}

func (j *job) warn(format string, values ...any) {
	j.warnings = append(j.warnings, fmt.Sprintf(format, values...))
}
