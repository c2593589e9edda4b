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
	"strings"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/profiles"
)

// Order is a patch as the user typed it.
type Order struct {
	Input    string
	Profiles []string
	Set      []string
	Unset    []string
	INI      string
	Allow    []inicfg.Category
	Output   string
	Force    bool
}

// Job is a patch that is made but not yet written.
type Job struct {
	*profiles.Result
	Input   *source.Source
	Patches []profiles.Patch
	Output  string
	write   safefile.Options
}

// Prepare loads the inputs and patches them in memory.
func Prepare(loader source.Loader, order Order) (*Job, error) {
	if len(order.Profiles)+len(order.Set)+len(order.Unset) == 0 && order.INI == "" {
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
	job.write = safefile.Options{Overwrite: order.Force, Check: job.check, Inputs: append([]string{order.Input, order.INI}, order.Profiles...)}
	if input.Image == nil {
		job.Result, err = profiles.ApplyToText(input.Config, request)
	} else if err = input.Image.Damage(); err != nil {
		err = fmt.Errorf("%w; download or read it again", err)
	} else {
		job.Result, err = profiles.Apply(input.Image, request)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", input.Name, err)
	}
	if job.Output == "" {
		job.Output, err = defaultOutput(input, request.Patches)
	}
	return job, err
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
