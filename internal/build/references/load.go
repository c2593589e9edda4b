package references

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/source"
)

// maxImages is many times the number of boards in one release.
const maxImages = 2000

func tooMany() error {
	return fmt.Errorf("there are more than %d images to learn from, which is the limit; "+
		"give a folder that has only the vendor's images", maxImages)
}

// candidate is an image that was read, or the reason why it cannot be a reference.
type candidate struct {
	name      string
	reference *fieldmap.Reference
	info      fwimage.Info
	// contradicted lists the keys whose uncertain place in a map does not fit the image.
	contradicted []string
	err          error
}

// Load reads the named images, and all images in the named folders and archives, on all cores.
// It keeps only their settings, so memory does not grow with the size of their code.
func Load(loader source.Loader, paths []string) (*Set, error) {
	files, err := loader.ListFiles(paths)
	if err != nil {
		return nil, err
	}
	r := reader{loader: loader}
	candidates := make([][]candidate, len(files))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range files {
		workers.Go(func() (err error) {
			candidates[i], err = r.read(name)
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	if r.images.Load() > maxImages {
		return nil, tooMany()
	}
	set := &Set{Files: files}
	var disputed []candidate
	for _, image := range slices.Concat(candidates...) {
		switch {
		case image.isDisputed():
			disputed = append(disputed, image)
		case image.err != nil:
			set.putAside(image.name, strings.TrimPrefix(image.err.Error(), image.name+": "))
		default:
			set.addSound(image)
		}
	}
	if len(disputed) > 0 {
		set.addDisputed(disputed, slices.Concat(fieldmap.Builtin(), loader.Maps))
	}
	slices.SortStableFunc(set.Builds, func(a, b *Build) int { return len(b.References) - len(a.References) })
	return set, nil
}

// reader is shared by the workers.
type reader struct {
	loader source.Loader
	images atomic.Int64
}

// read fails only for a stock image that cannot be had. A file that cannot be read is set aside.
func (r *reader) read(file string) ([]candidate, error) {
	if r.images.Load() > maxImages {
		return nil, tooMany()
	}
	var candidates []candidate
	err := r.loader.LoadAll(file, func(name string, s *firmware.Firmware, err error) {
		if err != nil {
			candidates = append(candidates, candidate{name: name, err: err})
			return
		}
		if r.images.Add(1) <= maxImages {
			candidates = append(candidates, candidateOf(s))
		}
	})
	if _, isStock := source.StockBoard(file); err != nil && !isStock {
		return []candidate{{name: file, err: err}}, nil
	}
	return candidates, err
}

func candidateOf(s *firmware.Firmware) candidate {
	if err := s.NeedImage(); err != nil {
		return candidate{name: s.Name, err: err}
	}
	reference, err := s.Reference()
	return candidate{
		name:         s.Name,
		reference:    reference,
		info:         s.Image.Info(),
		contradicted: contradictedKeys(s.View),
		err:          err,
	}
}
