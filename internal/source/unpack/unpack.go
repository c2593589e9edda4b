// Package unpack takes an archive, a dump or an image apart into files. Run is its
// one call.
package unpack

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"fwkit/fwimage"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/internal/source/archive"
)

// Order says what to unpack.
type Order struct {
	Input string
	// PSID picks from an archive. Without one, an archive is only listed.
	PSID string
	// Output is a folder, or a .bin file for one image from an archive.
	Output string
	Force  bool
}

// Result is what an archive holds and what was written.
type Result struct {
	Images  []archive.Member `json:"images"`
	Written []string         `json:"written"`
	Notes   []string         `json:"notes"`
}

type file struct {
	name string
	data []byte
}

// Run carries out an order. It writes nothing if any name is taken.
func Run(loader source.Loader, order Order) (*Result, error) {
	data, err := loader.Read(order.Input, source.MaxSize)
	if err != nil {
		return nil, err
	}
	result := &Result{Images: []archive.Member{}, Written: []string{}, Notes: []string{}}
	var files []file
	if archive.Is(data) {
		if files, err = result.fromArchive(data, order.PSID); err != nil {
			err = fmt.Errorf("%s: %w", order.Input, err)
		}
	} else {
		files, err = result.fromImage(loader, order, data)
	}
	if err != nil || files == nil {
		return result, err
	}
	return result, result.write(files, order)
}

func (r *Result) fromArchive(data []byte, psid string) (files []file, err error) {
	bundle, err := archive.Open(data)
	if err != nil {
		return nil, err
	}
	if r.Images = bundle.Members; len(r.Images) == 0 {
		_, err = bundle.Ours("")
	}
	if err != nil || psid == "" {
		return nil, err
	}
	if r.Images, err = bundle.With(psid); err != nil {
		return nil, err
	}
	err = bundle.Extract(r.Images, func(member archive.Member, content []byte) error {
		name := plainName(cmp.Or(path.Base(strings.ReplaceAll(cmp.Or(member.Name, member.PSID), `\`, "/")), "image"))
		if slices.ContainsFunc(files, func(f file) bool { return strings.EqualFold(f.name, name+".bin") }) {
			name += fmt.Sprint("-", len(files)+1)
		}
		if member.Foreign {
			r.Notes = append(r.Notes, member.PSID+" is no ConnectX-3 firmware, so fwkit's other commands will refuse it")
		}
		if image, dump, _ := fwimage.ParseFile(content); dump != nil {
			content, r.Notes = image.Bytes(), append(r.Notes, member.PSID+" is a raw flash dump, of which the live image is saved")
		}
		files = append(files, file{name + ".bin", content})
		return nil
	})
	return files, err
}

// plainName makes a name from an archive harmless as a file name and in a shell.
func plainName(name string) string {
	name = strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r)) {
			return r
		}
		return '_'
	}, fmt.Sprintf("%.200s", source.Stem(name)))
	return cmp.Or(strings.TrimLeft(name, ".-"), "image")
}

func (r *Result) fromImage(loader source.Loader, order Order, data []byte) (files []file, err error) {
	name := order.Input
	s, err := loader.Decode(name, data, source.Pick{PSID: order.PSID})
	if err != nil {
		return nil, err
	}
	if err := s.NeedImage(); err != nil {
		return nil, err
	}
	r.Notes = append(r.Notes, s.Notes...)
	if err := s.Image.Damage(); err != nil {
		r.Notes = append(r.Notes, err.Error()+"; its parts are saved as they are")
	}
	stem := source.Stem(filepath.Base(name))
	if name == source.Stdin {
		stem = plainName(s.PSID())
	}
	if s.Dump != nil {
		files = append(files, file{stem + ".image.bin", s.Image.Bytes()})
	}
	for _, part := range []file{{".ini", s.Text}, {".rom", s.Image.ROM()}} {
		if part.data == nil {
			r.Notes = append(r.Notes, "the image has no "+strings.ToUpper(part.name[1:]))
		} else {
			files = append(files, file{stem + part.name, part.data})
		}
	}
	if files == nil {
		return nil, fmt.Errorf("%s has neither an INI nor a ROM to save", name)
	}
	return files, nil
}

func (r *Result) write(files []file, order Order) error {
	folder := cmp.Or(order.Output, ".")
	if strings.EqualFold(filepath.Ext(folder), ".bin") {
		if !strings.HasSuffix(files[0].name, ".bin") || (len(files) > 1 && len(r.Images) > 0) {
			return fmt.Errorf("-o %s names one image, and there are other files to write; give a folder", folder)
		}
		folder, files = filepath.Dir(folder), []file{{filepath.Base(folder), files[0].data}}
	}
	options := safefile.Options{Overwrite: order.Force, Inputs: []string{order.Input}}
	for _, f := range files {
		if err := safefile.Vacant(filepath.Join(folder, f.name), options); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, f := range files {
		if err := safefile.Write(filepath.Join(folder, f.name), f.data, options); err != nil {
			return err
		}
		r.Written = append(r.Written, filepath.Join(folder, f.name))
	}
	return nil
}
