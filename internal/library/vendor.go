package library

import (
	"sync"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/simulate"
	"fwkit/psid"
)

// Vendor returns what the default library and fwkit itself know of the vendor's work.
func Vendor() firmware.Vendor {
	return firmware.Vendor{Images: images(), ShippedCode: simulate.ListedCode, Download: downloadFor}
}

func downloadFor(id string, version fwimage.Version) string {
	board, _ := psid.Lookup(id)
	if _, hasStock := StockOf(board); !hasStock || version.String() != Release {
		return ""
	}
	return board.Name()
}

// Files lists all that the default library holds.
func Files() []string {
	library, err := Default()
	if err != nil {
		return nil
	}
	paths, _ := library.paths() // What cannot be listed cannot have been an input.
	for _, path := range paths {
		paths = append(paths, path+recordSuffix)
	}
	return paths
}

// images returns a function that lists the sound images in the default library. It reads each file once,
// and may be called from several goroutines.
func images() func() []*firmware.Firmware {
	var lock sync.Mutex
	opened := map[string]*firmware.Firmware{}
	return func() (sound []*firmware.Firmware) {
		lock.Lock()
		defer lock.Unlock()
		library, err := Default()
		if err != nil {
			return nil
		}
		paths, _ := library.paths() // A library that cannot be read has nothing to add.
		for _, path := range paths {
			if _, isRead := opened[path]; !isRead {
				opened[path] = openImage(path)
			}
			if opened[path] != nil {
				sound = append(sound, opened[path])
			}
		}
		return sound
	}
}

// openImage returns nil for an image that does not match its record.
func openImage(path string) *firmware.Firmware {
	_, data, err := load(path)
	if err != nil {
		return nil
	}
	image, err := fwimage.Parse(data)
	if err != nil {
		return nil
	}
	return firmware.OfImage(path, image)
}
