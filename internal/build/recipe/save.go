package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/internal/build"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// Format returns the recipe's text.
func (r *Recipe) Format() []byte {
	var text bytes.Buffer
	fmt.Fprintf(&text, "[%s]\n%s = %s\n", buildSection, formatKey, formatVersion)
	for _, key := range r.keys() {
		if value, isSet := key.write(); isSet {
			fmt.Fprintln(&text, strings.TrimSpace(key.name+" = "+quoted(value)))
		}
	}
	return text.Bytes()
}

// quoted keeps a value from being read as a comment, or from losing its spaces.
func quoted(value string) string {
	switch {
	case !strings.ContainsAny(value, `;#"'`) && value == strings.Join(strings.Fields(value), " "):
		return value
	case strings.Contains(value, `"`):
		return "'" + value + "'"
	}
	return `"` + value + `"`
}

// TextFor returns the text of a recipe for an image that was just made, to be saved as file. The paths in r start
// from the working folder. The text is built once, to prove that it gives the same image.
func (r Recipe) TextFor(file string, made *build.Result, loader source.Loader) ([]byte, error) {
	repository, name, err := OpenRepository(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("its folder does not exist; make the folder first")
	}
	if err != nil {
		return nil, err
	}
	defer repository.Close()
	r.SHA256, r.OntoSHA256 = made.Base.SHA256(), ontoSHA256(made.Spec)
	r.References = slices.Concat(r.References, made.AddedReferences)
	if err := r.checkWritable(); err != nil {
		return nil, err
	}
	if err := r.startPathsFrom(filepath.Dir(file)); err != nil {
		return nil, err
	}
	text := r.Format()
	saved, err := Parse(name, text)
	if err != nil {
		return nil, err
	}
	if _, _, err := repository.readOutput(saved); err != nil {
		return nil, err
	}
	rebuilt, err := saved.Build(repository, loader)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(rebuilt.Bytes(), made.Bytes()) {
		return nil, errors.New("a recipe cannot hold these values exactly; put them into a patch file")
	}
	return text, nil
}

// checkWritable refuses a value that would be read back as several lines or items.
func (r *Recipe) checkWritable() error {
	if slices.Contains(slices.Concat(r.sources(), r.Patches), source.Stdin) {
		return errors.New("a recipe cannot read standard input; save it as a file, and give that")
	}
	for _, item := range slices.Concat(r.Patches, r.Set, r.References, r.Maps) {
		if strings.Contains(item, ",") {
			return fmt.Errorf("%q has a comma, which would split it in a recipe; "+
				"rename the file, or put the value into a patch file", item)
		}
	}
	for _, key := range r.keys() {
		if value, _ := key.write(); strings.ContainsAny(value, "\r\n") {
			return fmt.Errorf("%q has a line end, which would end the value in a recipe; "+
				"rename the file, or change the value", value)
		}
	}
	return nil
}

// startPathsFrom rewrites each path from the working folder as a path from dir.
func (r *Recipe) startPathsFrom(dir string) error {
	r.Patches = slices.Clone(r.Patches)
	r.Maps = slices.Clone(r.Maps)
	r.References = slices.Clone(r.References)
	paths := []*string{&r.Output}
	for i, name := range r.Patches {
		if _, isCurated := profiles.LookupPatch(name); !isCurated {
			paths = append(paths, &r.Patches[i])
		}
	}
	inputs := []*string{&r.Base, &r.INI, &r.WiringFrom, &r.Onto, &r.IdentityFrom, &r.ROMFrom}
	for _, list := range [][]string{r.Maps, r.References} {
		for i := range list {
			inputs = append(inputs, &list[i])
		}
	}
	for _, input := range inputs {
		if _, err := os.Stat(*input); err == nil { // The others are stock images and built-in boards.
			paths = append(paths, input)
		}
	}
	for _, name := range paths {
		relative, err := pathFrom(dir, *name)
		if err != nil {
			return err
		}
		*name = relative
	}
	return nil
}

func pathFrom(dir, name string) (string, error) {
	absoluteDir, err := absolute(dir)
	if err != nil {
		return "", err
	}
	absoluteName, err := absolute(name)
	if err != nil {
		return "", err
	}
	// The file itself may stay a link, but the way to it must not depend on how its folder was reached.
	target := filepath.Join(withoutLinks(filepath.Dir(absoluteName)), filepath.Base(absoluteName))
	relative, err := filepath.Rel(withoutLinks(absoluteDir), target)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, ErrOutside)
	}
	if _, looksCurated := profiles.LookupPatch(relative); looksCurated {
		return "./" + relative, nil
	}
	return filepath.ToSlash(relative), nil
}
