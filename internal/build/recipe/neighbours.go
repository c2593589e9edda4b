package recipe

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// Announce tells a run of all the recipes that it will build, so that an early one cannot harm a later one.
func (run *Run) Announce(files []string) {
	for _, file := range files {
		repository, name, err := OpenRepository(file)
		if err != nil {
			continue // Build reports it.
		}
		if recipe, err := Read(repository, name); err == nil {
			run.claim(file, recipe, repository)
		}
		repository.Close()
	}
}

// claim records a recipe of this run, once.
func (run *Run) claim(file string, recipe *Recipe, repository *Repository) *Claim {
	if run.claimed == nil {
		run.claimed = map[string]*Claim{}
	}
	if run.claimed[file] == nil {
		run.claimed[file] = run.given.Add(file, recipe, repository, repository.realPath)
	}
	return run.claimed[file]
}

// findNeighbours records the recipes beside a recipe and beside its output. They need their inputs even if they
// are not built now. The whole repository is not searched, because it may be a home folder.
func (run *Run) findNeighbours(recipe *Recipe, repository *Repository) {
	if run.searched == nil {
		run.searched = map[string]bool{}
	}
	for _, folder := range []string{path.Dir(recipe.Path), path.Dir(recipe.OutputPath())} {
		if run.searched[repository.onDisk(folder)] {
			continue
		}
		run.searched[repository.onDisk(folder)] = true
		entries, _ := fs.ReadDir(repository, folder) // The output's folder may not exist yet.
		for _, entry := range entries {
			if !strings.EqualFold(filepath.Ext(entry.Name()), ".ini") {
				continue
			}
			if neighbour, err := Read(repository, path.Join(folder, entry.Name())); err == nil {
				run.neighbours.Add(neighbour.Path, neighbour, repository, repository.realPath)
			}
		}
	}
}

// checkReaders makes sure that no recipe needs the file which an image with this digest would replace.
func (run *Run) checkReaders(claim *Claim, digest string, repository *Repository) error {
	if err := run.given.CheckReaders(claim, digest); err != nil {
		return err
	}
	run.findNeighbours(claim.Recipe, repository)
	return run.neighbours.CheckReaders(claim, digest)
}
