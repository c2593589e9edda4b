// Package patchfile is the file side of `fwkit patch`: it loads what the flags
// name, has profiles apply it, names the output and writes it safely.
//
// Prepare does all but the writing, which is Job.Write.
package patchfile

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/references"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// Order is a patch as the user typed it.
type Order struct {
	Input    string
	Profiles []string
	Set      []string
	Unset    []string
	INI      string
	// WiringFrom names the source whose wiring the image is to take.
	WiringFrom string
	// References are images, or folders of them, to learn from.
	References []string
	Allow      []inicfg.Category
	// MapFiles are already loaded, and only kept from being overwritten.
	MapFiles []string
	Output   string
	Force    bool
}

// Job is a patch that is made but not yet written.
type Job struct {
	*profiles.Result
	Input   *source.Source
	Patches []profiles.Patch
	// References is nil when none were given.
	References *references.Set
	Output     string
	write      safefile.Options
}

// Prepare loads the inputs and patches them in memory. If the patch itself
// fails, the job is returned too, for what it says about the references.
func Prepare(loader source.Loader, order Order) (*Job, error) {
	if len(order.Profiles)+len(order.Set)+len(order.Unset) == 0 && order.INI+order.WiringFrom == "" {
		return nil, errors.New("nothing to change; give --profile, --set, --unset or --ini (`fwkit profiles` lists the patches)")
	}
	input, err := loader.LoadConfig(order.Input)
	if err != nil {
		return nil, err
	}
	request, err := order.request(loader)
	if err != nil {
		return nil, err
	}
	job := &Job{Input: input, Patches: request.Patches, Output: order.Output}
	job.write = safefile.Options{Overwrite: order.Force, Check: job.check, Inputs: order.files()}
	if len(order.References) > 0 {
		if err := job.learn(loader, order.References, &request); err != nil {
			return nil, err
		}
	}
	if input.Image == nil {
		job.Result, err = profiles.ApplyToText(input.Config, request)
	} else if err = input.Image.Damage(); err != nil {
		err = fmt.Errorf("%w; download or read it again", err)
	} else {
		job.Result, err = profiles.Apply(input.Image, request)
	}
	if err != nil {
		return job, fmt.Errorf("%s: %w", input.Name, err)
	}
	if job.Output == "" {
		job.Output, err = defaultOutput(input, request.Patches)
	}
	return job, err
}

func (j *Job) learn(loader source.Loader, paths []string, request *profiles.Request) (err error) {
	if err := j.Input.NeedImage(); err != nil {
		return fmt.Errorf("references compile keys into an image, and %w", err)
	}
	if j.References, err = references.Load(loader, paths); err != nil {
		return err
	}
	j.write.Inputs = append(j.write.Inputs, j.References.Files...)
	j.References.KeepBuildOf(j.Input.Image)
	for _, build := range j.References.Builds {
		learnt, err := fieldmap.Learn(build.References, slices.Concat(fieldmap.Builtin(), loader.Maps)...)
		if err != nil {
			return err
		}
		request.Maps = append(slices.Clone(request.Maps), learnt)
	}
	return nil
}

// Write stores the result, once it has been read back and found sound.
func (j *Job) Write() error {
	if j.Output == source.Stdin {
		return errors.New("the report goes to standard output; give -o a file name")
	}
	return safefile.Write(j.Output, j.bytes(), j.write)
}

func (j *Job) bytes() []byte {
	if j.Image != nil {
		return j.Image.Bytes()
	}
	return j.Config.Bytes()
}

func (j *Job) check(written []byte) error {
	if !bytes.Equal(written, j.bytes()) {
		return errors.New("it read back differently from the disk")
	}
	if j.Image == nil {
		return nil
	}
	image, err := fwimage.Parse(written)
	if err != nil {
		return err
	}
	return image.Damage()
}

// defaultOutput turns dir/dell.bin into dir/dell.vpi.bin.
func defaultOutput(input *source.Source, patches []profiles.Patch) (string, error) {
	if input.Name == source.Stdin {
		return "", errors.New("the input has no name to derive the output's from; give one with -o")
	}
	name := input.Name
	for _, extension := range []string{".zip", ".tgz", ".gz", ".tar", ".mfa", ".bin", ".ini"} {
		if strings.EqualFold(filepath.Ext(name), extension) {
			name = name[:len(name)-len(extension)]
		}
	}
	if len(patches) == 0 {
		name += ".patched"
	}
	for _, patch := range patches {
		name += "." + patch.Name
	}
	if input.Image == nil {
		return name + ".ini", nil
	}
	return name + ".bin", nil
}
