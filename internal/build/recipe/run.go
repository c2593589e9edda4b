package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/build"
	"fwkit/internal/compare"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
)

// Status says what became of a recipe's output.
type Status string

// The statuses. Only a check gives Differs and Missing.
const (
	Written  Status = "written"
	UpToDate Status = "up-to-date"
	Differs  Status = "differs"
	Missing  Status = "missing"
	Failed   Status = "failed"
)

// Outcome is what became of one recipe file.
type Outcome struct {
	// These are paths from the working folder. Base and Output are empty if the recipe cannot be read.
	Recipe string
	Base   string
	Output string
	Status Status
	// Result is nil if no image could be made.
	Result *build.Result
	// Difference goes from the output on disk to the recipe's image.
	Difference *compare.Report
	// Err says why the build failed, or why there is no Difference for an output that differs.
	Err error
}

// Run builds recipe files on the disk, one after the other.
type Run struct {
	// Loader gives the stock images.
	Loader source.Loader
	// Check compares each image with the output on disk, and writes nothing.
	Check bool

	// given has the recipes that the user has named, and claimed has each of them by that name.
	given   Claims
	claimed map[string]*Claim
	// neighbours has the recipes in the folders that are in searched.
	neighbours Claims
	searched   map[string]bool
}

// FilesIn puts the recipes in each folder in the place of that folder. Patches and other files are left out.
func FilesIn(operands []string) ([]string, error) {
	var files []string
	for _, operand := range operands {
		entries, err := os.ReadDir(operand)
		if err != nil {
			files = append(files, operand)
			continue
		}
		before := len(files)
		for _, entry := range entries {
			file := filepath.Join(operand, entry.Name())
			if text, err := safefile.Read(file, inicfg.MaxSize); err == nil && Is(text) {
				files = append(files, file)
			}
		}
		if len(files) == before {
			return nil, fmt.Errorf("%s is a folder with no recipe in it; name a recipe, or its folder", operand)
		}
	}
	return files, nil
}

// Build builds one recipe, and writes or checks its output.
func (run *Run) Build(file string) Outcome {
	outcome := Outcome{Recipe: file}
	if err := run.build(&outcome); err != nil {
		outcome.Status = Failed
		outcome.Err = err
	}
	return outcome
}

func (run *Run) build(outcome *Outcome) error {
	repository, name, err := OpenRepository(outcome.Recipe)
	if err != nil {
		return explainUnread(err)
	}
	defer repository.Close()
	recipe, err := Read(repository, name)
	if err != nil {
		return explainUnread(err)
	}
	outcome.Base = outcome.operandFor(recipe.Base)
	outcome.Output = outcome.operandFor(recipe.Output)
	onDisk, found, err := repository.readOutput(recipe)
	if err != nil {
		return err
	}
	claim := run.claim(outcome.Recipe, recipe, repository)
	if err := run.given.CheckWriters(claim); err != nil {
		return err
	}
	outcome.Result, err = recipe.Build(repository, run.Loader)
	if err != nil {
		return err
	}
	if err := run.checkReaders(claim, outcome.Result.SHA256(), repository); err != nil {
		return err
	}
	switch {
	case bytes.Equal(onDisk, outcome.Result.Bytes()):
		outcome.Status = UpToDate
	case !run.Check:
		outcome.Status = Written
		return repository.writeOutput(recipe, outcome.Result)
	case !found:
		outcome.Status = Missing
	default:
		outcome.Status = Differs
		outcome.Difference, outcome.Err = outcome.compareWith(onDisk)
	}
	return nil
}

// explainUnread adds the next step to what the system says about a recipe file.
func explainUnread(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; check the name and the folder", err)
	}
	return err
}

// operandFor returns a name in the recipe as a command in the working folder would take it.
func (o *Outcome) operandFor(name string) string {
	if _, isStock := source.StockBoard(name); isStock {
		return name
	}
	folder := filepath.Dir(o.Recipe)
	if strings.HasPrefix(path.Clean(name), "../") {
		folder = withoutLinks(folder) // Above a linked folder is not the folder that holds the link.
	}
	return filepath.Join(folder, filepath.FromSlash(name))
}

func (o *Outcome) compareWith(onDisk []byte) (*compare.Report, error) {
	stored, err := source.Loader{Maps: o.Result.Spec.Maps}.Decode(o.Output, onDisk, source.Pick{})
	if err != nil {
		return nil, err
	}
	if err := stored.NeedImage(); err != nil {
		return nil, err
	}
	if bytes.Equal(stored.Image.Bytes(), o.Result.Bytes()) {
		return nil, errors.New("it holds the right image, but with other data around it")
	}
	return compare.Sources(stored, o.Result.Firmware(o.Recipe)), nil
}
