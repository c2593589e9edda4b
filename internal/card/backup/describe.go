package backup

import (
	"fmt"
	"slices"
	"strings"

	"fwkit/inicfg"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/prose"
	"fwkit/internal/source"
	"fwkit/internal/stored"
)

// Describe returns the backups with a few words on what sets each apart from the others, such
// as "56GbE, no ROM". It leaves out the PSID, the version and the MAC, which every record has.
func Describe(backups []Backup) []Backup {
	described := slices.Clone(backups)
	traits := make([][]string, len(backups))
	for i, b := range backups {
		if image, err := Open(source.Loader{}, b.Path); err == nil {
			traits[i] = traitsOf(image, b.Record)
		}
	}
	for i, b := range backups {
		if traits[i] == nil {
			described[i].Description = "cannot be used: it has changed, or is not an image"
			continue
		}
		words := distinguishing(traits[i], traits)
		if twin := earlierTwin(backups, traits, i); twin != nil {
			words = append(words, differenceFrom(*twin, b))
		}
		described[i].Description = strings.Join(words, ", ")
	}
	return described
}

// traitsOf gives each trait a fixed place in its result. The first is what the ports offer.
func traitsOf(image *firmware.Firmware, record Record) []string {
	card := offer.ByRules(image)
	return []string{
		knownOrEmpty(card.String()),
		either(card.Meets(offer.Ethernet56) == offer.Yes, offer.Ethernet56.Title(), ""),
		either(card.Any(func(p offer.Port) bool { return p.ModuleWatts > offer.LeastWatts }), "high-power optics", ""),
		either(card.SRIOV == offer.Yes, "SR-IOV", ""),
		either(image.Image.ROM() == nil, "no ROM", ""),
		either(image.Edited(), "patched", ""),
		either(len(image.Doctored()) > 0, "doctored", ""),
		storedPortTypes(record),
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func knownOrEmpty(ports string) string { return either(ports == "unknown", "", ports) }

func storedPortTypes(record Record) string {
	records, areWhole := record.Records()
	if !areWhole {
		records = stored.Records{}.With(record.Mstconfig.Values(), nil)
	}
	types := records.DescribePortTypes()
	return either(types == "", "", "stored "+types)
}

// distinguishing leaves out the traits that all backups share. If that leaves nothing, it says
// what the ports offer.
func distinguishing(own []string, all [][]string) []string {
	var words []string
	for place, trait := range own {
		differs := func(other []string) bool { return other != nil && other[place] != trait }
		if trait != "" && (len(all) == 1 || slices.ContainsFunc(all, differs)) {
			words = append(words, trait)
		}
	}
	if words == nil && own[0] != "" {
		return []string{own[0]}
	}
	return words
}

// earlierTwin returns the nearest earlier backup that would be described in the same way, or nil.
func earlierTwin(backups []Backup, traits [][]string, index int) *Backup {
	b := backups[index]
	for i, earlier := range slices.Backward(backups[:index]) {
		sameRecord := earlier.PSID == b.PSID && earlier.Firmware == b.Firmware && earlier.Identity.MACs == b.Identity.MACs
		if sameRecord && slices.Equal(traits[i], traits[index]) {
			return &earlier
		}
	}
	return nil
}

func differenceFrom(earlier, b Backup) string {
	const few = 2
	if earlier.SHA256 == b.SHA256 {
		return "the same image as an earlier backup"
	}
	if earlier.Identity.GUIDs != b.Identity.GUIDs {
		return fmt.Sprint("GUID ", b.Identity.GUIDs[0])
	}
	var settings []string
	for _, change := range changesBetween(earlier, b) {
		settings = append(settings, either(change.New == "", "no "+change.Key, change.Key+"="+string(change.New)))
	}
	return either(settings == nil, "a different image from an earlier backup", prose.Some(settings, few))
}

func changesBetween(earlier, later Backup) []inicfg.Change {
	before, beforeErr := Open(source.Loader{}, earlier.Path)
	after, afterErr := Open(source.Loader{}, later.Path)
	if beforeErr != nil || afterErr != nil || before.Config == nil || after.Config == nil {
		return nil
	}
	return inicfg.Diff(before.Config, after.Config)
}
