package profiles

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
)

// GuardError reports clock, flash or wiring keys that would change without leave.
type GuardError struct {
	Categories []inicfg.Category
	Keys       []string
	// Along says that some of them come along from a reference, unasked.
	Along bool
}

func (e *GuardError) Error() string {
	risks := make([]string, len(e.Categories))
	for i, category := range e.Categories {
		risks[i] = fmt.Sprintf("with a wrong %s key %s", category, category.Risk())
	}
	cause := ""
	if e.Along {
		cause = ", which the references do not tell apart from the keys that you asked for"
	}
	return fmt.Sprintf("this would change %s%s; %s", strings.Join(e.Keys, ", "), cause, strings.Join(risks, "; "))
}

func checkAllowed(keys []KeyResult, allowed []inicfg.Category) error {
	var refused GuardError
	for _, key := range keys {
		category := inicfg.Describe(key.Section, key.Key).Category
		if key.Effect == Unchanged || !category.Guarded() || slices.Contains(allowed, category) {
			continue
		}
		refused.Keys, refused.Along = append(refused.Keys, key.Key), refused.Along || key.Along
		if !slices.Contains(refused.Categories, category) {
			refused.Categories = append(refused.Categories, category)
		}
	}
	if refused.Keys == nil {
		return nil
	}
	return &refused
}
