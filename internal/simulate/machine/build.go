package machine

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/ini.v1"

	"fwkit/fwimage"
)

//go:embed builds/*.ini
var buildFiles embed.FS

const buildFormat = "1"

// Build says how to run the code of one firmware release. The files in builds/ explain each field.
type Build struct {
	Name   string
	Digest string

	boot, links, ports, queues processor
	unusedCode                 []uint32

	finishInfiniBand, finishEthernet call
	serdesOfLane, moduleTask         uint32
	readSetting                      uint32

	nextSection  uint32
	moduleTimers []uint32
	scratch      uint32

	standIns  map[uint32]standInKind
	readyBits map[uint32]uint32

	// All images of a build have the same code, so it is unpacked only once.
	unpackOnce sync.Once
	code       *memory
	codeErr    error
}

type processor struct{ start, stop, stack, findHandler uint32 }

type call struct {
	routine   uint32
	arguments []uint32
}

// Builds returns the builds that the model can run. The first call reads them.
var Builds = sync.OnceValue(func() []*Build {
	builds, err := readBuilds(buildFiles)
	if err != nil {
		panic(err) // The files are part of the program, and a test reads them.
	}
	return builds
})

// BuildOf returns the build that has exactly the code of an image, or nil.
func BuildOf(image *fwimage.Image) *Build {
	for _, build := range Builds() {
		if build.Digest == image.CodeDigest() {
			return build
		}
	}
	return nil
}

func readBuilds(files fs.FS) ([]*Build, error) {
	names, err := fs.Glob(files, "builds/*.ini")
	if err != nil {
		return nil, err
	}
	var builds []*Build
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		build, err := parseBuild(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		builds = append(builds, build)
	}
	return builds, nil
}

func parseBuild(text []byte) (*Build, error) {
	file, err := ini.Load(text)
	if err != nil {
		return nil, err
	}
	top := file.Section("")
	if format := top.Key("format").String(); format != buildFormat {
		return nil, fmt.Errorf("the format is %q, and only %s is known", format, buildFormat)
	}
	r := buildReader{file: file}
	build := &Build{
		Name:             top.Key("name").String(),
		Digest:           top.Key("digest").String(),
		boot:             r.processor("boot"),
		links:            r.processor("links"),
		ports:            r.processor("ports"),
		queues:           r.processor("queues"),
		unusedCode:       r.numbers("unused", "code"),
		finishInfiniBand: r.call("finish_infiniband"),
		finishEthernet:   r.call("finish_ethernet"),
		serdesOfLane:     r.number("routines", "serdes_of_lane"),
		moduleTask:       r.number("routines", "module_task"),
		readSetting:      r.number("routines", "read_setting"),
		nextSection:      r.number("variables", "next_section"),
		moduleTimers:     r.numbers("variables", "module_timers"),
		scratch:          r.number("variables", "scratch"),
		standIns:         r.standIns(),
		readyBits:        r.readyBits(),
	}
	build.boot.stack = r.number("boot", "stack")
	build.ports.findHandler = r.number("ports", "find_handler")
	build.queues.findHandler = r.number("queues", "find_handler")
	if len(build.moduleTimers) != MaxPorts {
		r.problems = append(r.problems, errors.New("module_timers needs one address for each of the two ports"))
	}
	return build, errors.Join(r.problems...)
}

// buildReader collects the problems of a file, so that one run shows them all.
type buildReader struct {
	file     *ini.File
	problems []error
}

func (r *buildReader) parse(section, key, text string) uint32 {
	number, err := strconv.ParseUint(strings.TrimSpace(text), 0, 32)
	if err != nil {
		r.problems = append(r.problems, fmt.Errorf("[%s] %s: %q is not a 32-bit number", section, key, text))
	}
	return uint32(number)
}

func (r *buildReader) number(section, key string) uint32 {
	return r.parse(section, key, r.file.Section(section).Key(key).String())
}

// numbers returns at least one.
func (r *buildReader) numbers(section, key string) []uint32 {
	var numbers []uint32
	for text := range strings.SplitSeq(r.file.Section(section).Key(key).String(), ",") {
		numbers = append(numbers, r.parse(section, key, text))
	}
	return numbers
}

func (r *buildReader) processor(section string) processor {
	return processor{start: r.number(section, "start"), stop: r.number(section, "stop")}
}

func (r *buildReader) call(key string) call {
	numbers := r.numbers("routines", key)
	return call{routine: numbers[0], arguments: numbers[1:]}
}

func (r *buildReader) standIns() map[uint32]standInKind {
	const section = "stand-ins"
	kinds := map[uint32]standInKind{}
	for _, key := range r.file.Section(section).Keys() {
		kind := standInKind(key.String())
		if new(Machine).standIn(kind) == nil {
			r.problems = append(r.problems, fmt.Errorf("[%s] %s: there is no stand-in %q", section, key.Name(), kind))
		}
		kinds[r.parse(section, key.Name(), key.Name())] = kind
	}
	return kinds
}

func (r *buildReader) readyBits() map[uint32]uint32 {
	const section = "ready-bits"
	bits := map[uint32]uint32{}
	for _, name := range r.file.Section(section).KeyStrings() {
		bits[r.parse(section, name, name)] = r.number(section, name)
	}
	return bits
}
