package simulate_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"go/build"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/simulate"
	"fwkit/internal/stored"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// flippedIn changes one bit in the first section of a type, and leaves the CRCs as they are.
func flippedIn(image *fwimage.Image, kind fwimage.SectionType) []byte {
	data := bytes.Clone(image.Bytes())
	for _, section := range image.Sections() {
		if section.Type == kind {
			data[section.Offset+23] ^= 1
			break
		}
	}
	return data
}

func TestChangedCodeNeverPassesForAListedBuild(t *testing.T) {
	image := realImage(t)
	for _, kind := range []fwimage.SectionType{fwimage.SectionBoot, fwimage.SectionDDR, fwimage.SectionJumpAddresses} {
		changed := judge.Must(fwimage.Parse(testimage.Reseal(flippedIn(image, kind))))
		if answer, err := simulate.Ask(changed, stored.Records{}); simulate.Lists(changed) || (err == nil && answer.Listed) {
			t.Errorf("with a changed %s section, the build is a listed one", kind)
		}
	}
}

func TestNoAnswerSaysWhoseFaultItIs(t *testing.T) {
	image := realImage(t)
	tables := image.Tables()
	tables[1] = append(tables[1], fwimage.Word{Address: 0x200000, Value: 1, Mask: 1})
	for reason, test := range map[string]struct {
		image *fwimage.Image
		cause simulate.Cause
	}{
		"boot code gave up": {
			judge.Must(fwimage.Parse(flippedIn(image, fwimage.SectionConfiguration))), simulate.FirmwareStopped,
		},
		"number of ports":    {with(image, settings{"num_of_ports": 0}), simulate.FirmwareStopped},
		"writes to 0x200000": {judge.Must(image.WithSettings(tables, nil)), simulate.ModelLimit},
	} {
		answer, err := simulate.Ask(test.image, stored.Records{})
		silence, ok := errors.AsType[*simulate.NoAnswerError](err)
		if answer != nil || !ok || silence.Cause != test.cause || !strings.Contains(silence.Reason, reason) {
			t.Errorf("got %v and %v, want %s: %s", answer, err, test.cause, reason)
		}
	}
}

// The boot code reads every section that the digest leaves out, whatever that section really holds.
func TestSectionsOfTheWrongTypeGiveAnAnswerOrAReason(t *testing.T) {
	image := realImage(t)
	for _, section := range image.Sections() {
		if section.Type.IsCode() {
			continue
		}
		for _, kind := range []fwimage.SectionType{fwimage.SectionConfiguration, fwimage.SectionGUID, fwimage.SectionROM} {
			data := bytes.Clone(image.Bytes())
			binary.BigEndian.PutUint32(data[section.Offset:], uint32(kind))
			wantAnswerOrReason(t, judge.Must(fwimage.Parse(testimage.Reseal(data))))
		}
	}
}

func wantAnswerOrReason(t *testing.T, image *fwimage.Image) {
	t.Helper()
	answer, err := simulate.Ask(image, stored.OfPortTypes(stored.InfiniBand, stored.Auto))
	_, explained := errors.AsType[*simulate.NoAnswerError](err)
	if (answer != nil) == explained {
		t.Errorf("got %v and %v, want either an answer or the reason for none", answer, err)
	}
}

func TestAnswerInWords(t *testing.T) {
	both := simulate.Port{Number: 1, InfiniBand: true, Ethernet: true, Accepts: simulate.Protocols()}
	both.IBSpeeds = []simulate.Speed{simulate.SDR, simulate.FDR}
	refused := simulate.Port{Number: 2, InfiniBand: true, Accepts: []simulate.Protocol{simulate.Ethernet}}
	silent := simulate.Port{Number: 1, Accepts: simulate.Protocols()}
	for want, ports := range map[string][]simulate.Port{
		"InfiniBand (to FDR) or Ethernet":                                    {both, both},
		"port 1: nothing; port 2: InfiniBand (refused when the port starts)": {silent, refused},
	} {
		if got := (&simulate.Answer{Ports: ports}).String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if !both.Usable() || refused.Usable() || silent.Usable() {
		t.Error("only a port that starts with what it offers is usable")
	}
}

// The model could not judge the field map or the rules if it drew on them.
func TestModelImportsNoKnowledgeOfSettings(t *testing.T) {
	for _, dir := range []string{".", "machine", "irisc", "locate"} {
		for _, path := range judge.Must(build.ImportDir(dir, 0)).Imports {
			allowed := path == "fwkit/fwimage" || path == "fwkit/internal/prose" || path == "fwkit/internal/stored" ||
				path == "fwkit/inicfg" || path == "fwkit/internal/keys" || strings.HasPrefix(path, "fwkit/internal/simulate/")
			if strings.HasPrefix(path, "fwkit/") && !allowed {
				t.Errorf("%s imports %s", dir, path)
			}
		}
	}
}
