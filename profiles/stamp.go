package profiles

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/fieldmap"
	"fwkit/internal/spelling"
	"fwkit/internal/stamp"
)

// stamped returns the new text with a stamp that says whether its settings are still the
// vendor's. Setting every key back removes the stamp again.
func stamped(input fieldmap.Layers, config *inicfg.Document, view *fieldmap.View) (*inicfg.Document, error) {
	if config == nil {
		return nil, nil
	}
	old := stamp.Read(input.Text)
	next := old
	if !old.Edited {
		next.Original = digestOf(input.Config, input.View.Tables())
	}
	next.Edited = digestOf(config, view.Tables()) != next.Original
	if !next.Edited {
		next.Original = ""
	}
	// Writing the image corrects a stale size word, so the text has to remember it.
	next.WasStale = old.WasStale || input.Image.Has(fwimage.StaleSize)
	if next == old {
		return config, nil
	}
	return stamp.Into(config, next)
}

// digestOf sums up what the settings are, whatever their order and spelling.
func digestOf(config *inicfg.Document, tables []fwimage.Table) string {
	var lines [][]byte
	for _, s := range config.Compiled().Settings() {
		lines = append(lines, []byte(s.Key+"="+string(spelling.Normal(s.Key, s.Value))+"\n"))
	}
	slices.SortFunc(lines, bytes.Compare)
	all := slices.Concat(lines...)
	for _, table := range tables {
		for _, word := range table {
			all = binary.BigEndian.AppendUint32(all, word.Value)
		}
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(all))
}
