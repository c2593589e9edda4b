// Package unpack takes an archive, a dump or an image apart into files. Run is its one call.
package unpack

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/internal/source/archive"
)

// Options says what to unpack.
type Options struct {
	Input string
	// PSID picks from an archive. Without one, an archive is only listed.
	PSID string
	// Output is a folder, or a .bin file for one image.
	Output    string
	Overwrite bool
}

// Result is what an archive holds and what was written.
type Result struct {
	Images  []archive.Member `json:"images"`
	Written []string         `json:"written"`
	Notes   []string         `json:"notes"`
}

// ErrNeedsFolder reports an output that names one image, where there are other files to write.
var ErrNeedsFolder = errors.New("this names one image, but there are other files to write; give a folder")

type outputFile struct {
	name string
	data []byte
}

// Run lists or unpacks the input. It writes nothing if any of the files exists already.
func Run(loader source.Loader, options Options) (*Result, error) {
	result := &Result{Images: []archive.Member{}, Written: []string{}, Notes: []string{}}
	files, err := result.collect(loader, options)
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return result, nil
	}
	return result, result.write(files, options)
}

func (r *Result) collect(loader source.Loader, options Options) ([]outputFile, error) {
	input, err := loader.Open(options.Input)
	_, isStock := source.StockBoard(options.Input)
	if errors.Is(err, fs.ErrNotExist) && !isStock {
		return nil, fmt.Errorf("%w; check the name and the folder", err)
	}
	if err != nil {
		return nil, err
	}
	defer input.Close()
	// A stock image is an image to the user, even if the library keeps it in a zip.
	if isStock || !archive.Detect(input.Content) {
		image, err := loader.DecodeFile(options.Input, input, source.Pick{PSID: options.PSID})
		if err != nil {
			return nil, err
		}
		return r.fromImage(image)
	}
	files, err := r.fromArchive(input.Content, options.PSID)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Input, err)
	}
	return files, nil
}

func (r *Result) fromArchive(content *io.SectionReader, psid string) ([]outputFile, error) {
	bundle, err := archive.Open(content)
	if err != nil {
		return nil, err
	}
	r.Images, err = bundle.Select(psid)
	if err != nil {
		return nil, err
	}
	for _, skipped := range bundle.Skipped {
		r.Notes = append(r.Notes, skipped.Error())
	}
	if psid == "" {
		return nil, nil
	}
	var files []outputFile
	err = bundle.Extract(r.Images, archive.KeepLimit, func(member archive.Member, content []byte) error {
		if member.Foreign {
			r.Notes = append(r.Notes, member.PSID+" is not ConnectX-3 firmware, so fwkit's other commands will refuse it")
		}
		if image, dump, _ := fwimage.ParseFile(content); dump != nil {
			content = image.Bytes()
			r.Notes = append(r.Notes, member.PSID+" is a raw flash dump; saving the live image from it")
		}
		files = append(files, outputFile{unusedName(member, files), content})
		return nil
	})
	return files, err
}

// unusedName returns a harmless file name for a member. Some file systems ignore letter case, so it does too.
func unusedName(member archive.Member, taken []outputFile) string {
	memberPath := strings.ReplaceAll(cmp.Or(member.Name, member.PSID), `\`, "/")
	stem := source.PlainName(source.Stem(path.Base(memberPath)))
	name := stem + ".bin"
	isTaken := func(f outputFile) bool { return strings.EqualFold(f.name, name) }
	for number := len(taken) + 1; slices.ContainsFunc(taken, isTaken); number++ {
		name = fmt.Sprintf("%s-%d.bin", stem, number)
	}
	return name
}

func (r *Result) fromImage(s *firmware.Firmware) ([]outputFile, error) {
	if err := s.NeedImage(); err != nil {
		return nil, err
	}
	r.Notes = append(r.Notes, s.Notes...)
	if err := s.Image.Damage(); err != nil {
		r.Notes = append(r.Notes, err.Error()+"; its parts are saved as they are")
	}
	stem := filepath.Base(source.Stem(s.Name))
	if s.Name == source.Stdin {
		stem = source.PlainName(s.PSID())
	}
	var files []outputFile
	if s.Dump != nil {
		files = append(files, outputFile{stem + ".image.bin", s.Image.Bytes()})
	}
	if _, isStock := source.StockBoard(s.Name); isStock {
		files = append(files, outputFile{stem + ".bin", s.Image.Bytes()})
	}
	if s.Text != nil {
		files = append(files, outputFile{stem + ".ini", s.Text})
	} else {
		r.Notes = append(r.Notes, "the image has no INI")
	}
	if rom := s.Image.ROM(); rom != nil {
		files = append(files, outputFile{stem + ".rom", rom})
	} else {
		r.Notes = append(r.Notes, "the image has no ROM")
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s has no INI and no ROM to save; `fwkit info` shows what it has", s.Name)
	}
	return files, nil
}

func (r *Result) write(files []outputFile, options Options) error {
	folder := cmp.Or(options.Output, ".")
	if strings.EqualFold(filepath.Ext(options.Output), ".bin") {
		hasSeveralImages := len(r.Images) > 1
		if hasSeveralImages || !strings.HasSuffix(files[0].name, ".bin") {
			return fmt.Errorf("%s: %w", options.Output, ErrNeedsFolder)
		}
		folder = filepath.Dir(options.Output)
		files = []outputFile{{filepath.Base(options.Output), files[0].data}}
	}
	writeOptions := safefile.Options{Overwrite: options.Overwrite, Inputs: []string{options.Input}}
	for _, file := range files {
		if err := safefile.Vacant(filepath.Join(folder, file.name), writeOptions); err != nil {
			return err
		}
	}
	if err := safefile.MakeFolder(folder); err != nil {
		return err
	}
	for _, file := range files {
		target := filepath.Join(folder, file.name)
		if err := safefile.Write(target, file.data, writeOptions); err != nil {
			return err
		}
		r.Written = append(r.Written, target)
	}
	return nil
}
