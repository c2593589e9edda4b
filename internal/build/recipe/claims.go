package recipe

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Claims knows which files some recipes read and write, so that no recipe writes a file that another one needs.
// Otherwise an image would depend on which recipe was built first. Its zero value is empty.
//
// Letter case does not count, because on macOS and Windows it does not.
type Claims struct {
	writers, readers, folderReaders map[string][]*Claim
}

// Claim is what one recipe reads and writes.
type Claim struct {
	Recipe *Recipe
	// name is the recipe's name in a message. id is the same for two names of one recipe.
	name, id     string
	output, base string
}

// ClashError reports an output that another recipe writes or reads.
type ClashError struct {
	Other  *Recipe
	reason string
}

func (e *ClashError) Error() string { return e.reason }

// Add records a recipe. realPath returns the file that a path in the tree leads to, even if it does not exist yet.
func (c *Claims) Add(name string, recipe *Recipe, tree fs.FS, realPath func(string) string) *Claim {
	if c.writers == nil {
		c.writers = map[string][]*Claim{}
		c.readers = map[string][]*Claim{}
		c.folderReaders = map[string][]*Claim{}
	}
	keyOf := func(name string) string { return strings.ToLower(realPath(name)) }
	claim := &Claim{
		Recipe: recipe,
		name:   name,
		id:     realPath(path.Dir(recipe.Path)) + "\x00" + realPath(recipe.Path),
		output: keyOf(recipe.OutputPath()),
		base:   keyOf(recipe.pathOf(recipe.Base)),
	}
	c.writers[claim.output] = append(c.writers[claim.output], claim)
	for _, input := range recipe.Inputs(tree) {
		key := keyOf(input)
		c.readers[key] = append(c.readers[key], claim)
	}
	for _, folder := range recipe.References {
		key := keyOf(recipe.pathOf(folder))
		c.folderReaders[key] = append(c.folderReaders[key], claim)
	}
	return claim
}

// CheckWriters returns a *ClashError if another recipe has the same output.
func (c *Claims) CheckWriters(claim *Claim) error {
	isOther := func(writer *Claim) bool { return writer.id != claim.id }
	writers := c.writers[claim.output]
	if i := slices.IndexFunc(writers, isOther); i >= 0 {
		return claim.clash(writers[i], "it is the output of %s too; give each recipe its own")
	}
	return nil
}

// CheckReaders returns a *ClashError if a recipe reads the output. It may be the base of another recipe, as long
// as that pins digest, the SHA-256 of the new image. An empty digest leaves such bases unchecked.
func (c *Claims) CheckReaders(claim *Claim, digest string) error {
	for _, reader := range c.readers[claim.output] {
		switch {
		case reader.base != claim.output || reader.id == claim.id:
			return claim.clash(reader, "it is an input of %s, and inputs are never overwritten; choose another output")
		case digest != "" && reader.Recipe.SHA256 != digest:
			return claim.clash(reader, "it is the base of %s, which expects another image. Choose another output. "+
				"If that recipe is meant to start from this output, give it the line `sha256 = "+digest+"`")
		}
	}
	for below := claim.output; path.Dir(below) != below; below = path.Dir(below) {
		if readers := c.folderReaders[path.Dir(below)]; len(readers) > 0 {
			return claim.clash(readers[0], "it is among the references of %s; choose another folder for it")
		}
	}
	return nil
}

// clash takes a reason in which %s stands for the other recipe.
func (c *Claim) clash(other *Claim, reason string) error {
	return c.Recipe.outputError(&ClashError{Other: other.Recipe, reason: fmt.Sprintf(reason, other.name)})
}
