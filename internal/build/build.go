// Package build is the file side of `fwkit patch`: it loads what the flags
// name, has profiles apply it, names the output and writes it safely.
//
// Prepare does all but the writing, which is Job.Write.
package build

import (
	"errors"
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/inicfg"
	"fwkit/internal/build/references"
	"fwkit/internal/compare"
	"fwkit/internal/safefile"
	"fwkit/internal/source"
	"fwkit/profiles"
	"fwkit/profiles/fieldmap"
)

// Order is a patch as the user typed it.
type Order struct {
	Input    string
	Pick     source.Pick
	Profiles []string
	Set      []string
	Unset    []string
	INI      string
	// WiringFrom names the source whose wiring the image is to take.
	WiringFrom string
	// References are images, or folders of them, to learn from.
	References []string
	Allow      []inicfg.Category
	Offline    Offline
	// Repair recomputes CRCs and pointers before all else.
	Repair bool
	// Loaded names files that are read already, to keep them from being overwritten.
	Loaded []string
	Output string
	Force  bool
}

// Job is a patch that is made but not yet written.
type Job struct {
	*profiles.Result
	Input   *source.Source
	Patches []profiles.Patch
	// References is nil when none were given.
	References *references.Set
	// Repairs and Edits list what Order.Repair and Order.Offline changed.
	Repairs []fwimage.Problem
	Edits   []compare.Fact
	Output  string
	write   safefile.Options
}

// Prepare loads the inputs and patches them in memory. If the patch itself
// fails, the job is returned too, for what it says about the references.
func Prepare(loader source.Loader, order Order) (job *Job, err error) {
	if len(order.Profiles)+len(order.Set)+len(order.Unset) == 0 && order.INI+order.WiringFrom == "" && order.Offline == (Offline{}) && !order.Repair {
		return nil, errors.New("nothing to change; give --profile or --set (`fwkit profiles` lists the patches), or see --help")
	}
	job = &Job{Output: order.Output, Repairs: []fwimage.Problem{}, Edits: []compare.Fact{}}
	job.write = safefile.Options{Overwrite: order.Force, Inputs: order.files()}
	if order.Repair {
		err = job.loadRepaired(loader, order.Input, order.Pick)
	} else {
		job.Input, err = loader.LoadConfig(order.Input, order.Pick)
	}
	if err != nil {
		return nil, err
	}
	request, err := order.request(loader)
	if err != nil {
		return nil, err
	}
	if job.Patches = request.Patches; len(order.References) > 0 {
		if err := job.learn(loader, order.References, &request); err != nil {
			return nil, err
		}
	}
	if err = job.apply(request); err == nil && order.Offline != (Offline{}) {
		err = job.editOffline(loader, order.Offline)
	}
	if err != nil {
		return job, fmt.Errorf("%s: %w", job.Input.Name, err)
	}
	if job.warnOfRepairs(); job.Output == "" {
		job.Output, err = defaultOutput(job.Input, request.Patches)
	}
	return job, err
}

func (j *Job) apply(request profiles.Request) (err error) {
	image := j.Input.Image
	switch {
	case image == nil:
		j.Result, err = profiles.ApplyToText(j.Input.Config, request)
	case image.Damage() != nil:
		err = fmt.Errorf("%w; download or read it again, or add --repair if you edited it by hand", image.Damage())
	case slices.ContainsFunc(request.Edits, func(e inicfg.Edit) bool { return e.Key == "PSID" }):
		err = errors.New("tools read the PSID from Image Info, not from the text; --set-psid changes both")
	default:
		j.Result, err = profiles.Apply(image, request)
	}
	return err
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

// Write stores the result, once a fresh parse has found it sound.
func (j *Job) Write() error {
	if j.Output == source.Stdin {
		return errors.New("the report goes to standard output; give -o a file name")
	}
	if j.Image == nil {
		return safefile.Write(j.Output, j.Config.Bytes(), j.write)
	}
	image, err := fwimage.Parse(j.Image.Bytes())
	if err == nil {
		err = image.Damage()
	}
	if err != nil {
		return fmt.Errorf("%s was not written, as it fails its own check: %w", j.Output, err)
	}
	return safefile.Write(j.Output, image.Bytes(), j.write)
}

// defaultOutput turns dir/dell.bin into dir/dell.vpi.bin.
func defaultOutput(input *source.Source, patches []profiles.Patch) (string, error) {
	if input.Name == source.Stdin {
		return "", errors.New("the input has no name to derive the output's from; give one with -o")
	}
	name := source.Stem(input.Name)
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
