package machine

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/ini.v1"

	"fwkit/fwimage"
	"fwkit/internal/simulate/locate"
)

//go:embed builds
var buildFiles embed.FS

const buildFormat = "2"

// Build says how to run the code of one firmware release. The files in builds/ explain each field.
type Build struct {
	Name   string
	Digest string

	// anchorFile is the name of the file with its anchors.
	anchorFile string

	landmarks  map[locate.Landmark]uint32
	entrySlots map[locate.Landmark]uint32
	arguments  map[locate.Landmark][]uint32

	bootStack, scratch       uint32
	moduleTimers, unusedCode []uint32
	readyBits                map[uint32]uint32
}

// Builds returns the listed builds. The first call reads them.
var Builds = sync.OnceValue(func() []*Build {
	builds, err := readBuilds(buildFiles)
	if err != nil {
		panic(err) // The files are part of the program, and a test reads them.
	}
	return builds
})

// BuildOf returns the listed build that has exactly the code of an image, or nil.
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
		build.anchorFile = strings.TrimSuffix(name, ".ini") + ".anchors"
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
	all := slices.Clone(essential)
	for _, need := range needsOf {
		all = slices.Concat(all, need.found, need.unchanged)
	}
	r := buildReader{file: file}
	build := &Build{
		Name:       top.Key("name").String(),
		Digest:     top.Key("digest").String(),
		landmarks:  r.addresses("landmarks", all...),
		entrySlots: r.addresses("entry-table", pciStart, linksStart, portsStart, queuesStart),
		arguments: map[locate.Landmark][]uint32{
			finishInfiniBand: r.numbers("arguments", string(finishInfiniBand)),
			finishEthernet:   r.numbers("arguments", string(finishEthernet)),
		},
		bootStack:    r.number("memory", "boot_stack"),
		scratch:      r.number("memory", "scratch"),
		moduleTimers: r.numbers("memory", "module_timers"),
		unusedCode:   r.numbers("memory", "unused_code"),
		readyBits:    r.readyBits(),
	}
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

func (r *buildReader) addresses(section string, landmarks ...locate.Landmark) map[locate.Landmark]uint32 {
	addresses := map[locate.Landmark]uint32{}
	for _, landmark := range landmarks {
		addresses[landmark] = r.number(section, string(landmark))
	}
	return addresses
}

func (r *buildReader) readyBits() map[uint32]uint32 {
	const section = "ready-bits"
	bits := map[uint32]uint32{}
	for _, name := range r.file.Section(section).KeyStrings() {
		bits[r.parse(section, name, name)] = r.number(section, name)
	}
	return bits
}
