package references

import (
	"fmt"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/safefile"
)

// Study is what was learnt from one build.
type Study struct {
	Build       string            `json:"build"`
	Firmware    string            `json:"firmware_version"`
	Chip        fwimage.Chip      `json:"chip"`
	Images      []string          `json:"images"`
	Coverage    fieldmap.Coverage `json:"coverage"`
	Fields      []fieldmap.Field  `json:"fields"`
	Groups      []fieldmap.Group  `json:"groups"`
	Unexplained []fieldmap.Place  `json:"unexplained"`
	SelfTest    []Trial           `json:"self_test"`
	Map         *fieldmap.Map     `json:"-"`
}

// Trial says how well the settings of one image are predicted from the other images.
type Trial struct {
	Image string `json:"image"`
	fieldmap.Prediction
}

// Study learns a map, on top of the known ones, and tests it.
func (b *Build) Study(known []*fieldmap.Map) (Study, error) {
	learnt, err := fieldmap.NewStudy(b.References, known...)
	if err != nil {
		return Study{}, err
	}
	study := Study{
		Build:       b.ID,
		Firmware:    b.Firmware,
		Chip:        b.Chip,
		Images:      b.Names,
		Coverage:    learnt.Coverage,
		Fields:      learnt.Map.Fields(),
		Groups:      learnt.Map.Groups(),
		Unexplained: learnt.Map.Unexplained(),
		SelfTest:    []Trial{},
		Map:         learnt.Map,
	}
	for i, prediction := range learnt.Predictions {
		study.SelfTest = append(study.SelfTest, Trial{b.Names[i], prediction})
	}
	return study, nil
}

// Save writes the map, unless it is too large to be read again.
func (s Study) Save(path string, options safefile.Options) error {
	text := s.Map.Format()
	if _, err := fieldmap.Parse(text); err != nil {
		return fmt.Errorf("%s was not written: %w", path, err)
	}
	return safefile.Write(path, text, options)
}
