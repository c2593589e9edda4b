package build

import (
	"fmt"

	"fwkit/internal/safefile"
	"fwkit/internal/source"
)

// NameAfter names the new file after its input and patches: dir/dell.bin becomes dir/dell.vpi.bin.
func (r *Result) NameAfter(input string) string {
	name := source.Stem(input)
	if len(r.Spec.Patches) == 0 {
		name += ".patched"
	}
	for _, patch := range r.Spec.Patches {
		name += "." + patch.Name
	}
	if r.Image == nil {
		return name + ".ini"
	}
	return name + ".bin"
}

// Save writes the new file. An image is written only if it is sound. Each edit has parsed it afresh.
func (r *Result) Save(path string, options safefile.Options) error {
	if r.Image != nil {
		if err := r.Image.Damage(); err != nil {
			return fmt.Errorf("%s was not written, because it fails its own check: %w. "+
				"Please send us this message, and what `fwkit report` prints for the input", path, err)
		}
	}
	return safefile.Write(path, r.Bytes(), options)
}
