// Package source is the one loader of what users name on the command line: an
// image, an archive, a flash dump, an INI file, standard input or a built-in board.
// It decides by content.
//
// Loader.Load takes a name and Loader.Decode takes bytes.
package source

import (
	"fmt"
	"slices"

	"fwkit/fwimage"
	"fwkit/internal/fieldmap"
	"fwkit/internal/firmware"
	"fwkit/internal/prose"
)

// OfImage reads a parsed image through the loader's maps. If the image contradicts a map, the vendor's
// images that are at hand may show that the map is wrong.
func (l Loader) OfImage(name string, image *fwimage.Image) *firmware.Firmware {
	f := firmware.OfImage(name, image, l.Maps...)
	f.Vendor = l.Vendor
	for _, m := range l.Maps {
		if !slices.Contains(f.View.Maps(), m) {
			note := fmt.Sprintf("the map %q is not used: the image is of another build, and does not confirm it", m.Name())
			f.Notes = append(f.Notes, note)
		}
	}
	drift, doubts := f.ProvenDrift(), f.View.Doubts()
	if len(drift)+len(doubts) == 0 {
		return f
	}
	if overrulings := l.Overrulings(); len(overrulings) > 0 {
		notes := f.Notes
		f = firmware.OfImage(name, image, slices.Concat(l.Maps, overrulings)...)
		f.Notes, f.Vendor = notes, l.Vendor
	}
	var dropped []string
	for _, d := range slices.Concat(drift, doubts) {
		isOfKey := func(left fieldmap.Drift) bool { return left.Key == d.Key }
		if f.Setting(d.Key).From != firmware.Bits && !slices.ContainsFunc(f.View.Drift(), isOfKey) {
			dropped = append(dropped, d.Key)
		}
	}
	if dropped != nil {
		f.Notes = append(f.Notes, fmt.Sprintf("this image contradicts the place that fwkit assumed for %s, so that place "+
			"is not used. Our map is probably wrong; please send us the output of `fwkit report`", prose.Some(dropped, 3)))
	}
	return f
}

// Overrulings returns a map for each of the library's images that contradicts a built-in map. Those images
// are the vendor's, so the places that they contradict are wrong for their builds.
func (l Loader) Overrulings() []*fieldmap.Map {
	var maps []*fieldmap.Map
	for _, vendors := range l.Vendor.Library() {
		hasMarks := vendors.Edited() || vendors.WasStale() || len(vendors.TextOnlyKeys()) > 0
		if m := vendors.Overruling(); m != nil && !hasMarks {
			maps = append(maps, m)
		}
	}
	return maps
}
