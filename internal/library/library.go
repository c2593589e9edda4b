// Package library keeps the vendor's stock images that were downloaded. Each is a plain
// image file with a JSON record beside it.
//
// Resolve tells which image a board's name stands for. Library.Read returns it from the
// disk and never downloads. Fetcher is the only code in fwkit that uses the network.
package library

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"fwkit/fwimage"
	"fwkit/internal/finding"
	"fwkit/internal/safefile"
)

const (
	recordFormat  = 1
	recordSuffix  = ".json"
	maxRecordSize = 1 << 20
)

// Record describes a download.
type Record struct {
	Format   int       `json:"format"`
	Board    string    `json:"board"`
	PSID     string    `json:"psid"`
	Firmware string    `json:"firmware_version"`
	URL      string    `json:"url"`
	Fetched  time.Time `json:"fetched"`
	Size     int       `json:"size"`
	// SHA256 is that of the image, not of the zip that it came in.
	SHA256 string `json:"sha256"`
}

// Item is an image in the library.
type Item struct {
	Path string `json:"path"`
	Record
	// Problem says why the image cannot be used. Only List returns such items.
	Problem string `json:"problem,omitempty"`
}

// Library is a folder of downloaded images. The folder need not exist yet.
type Library struct{ Dir string }

// Default returns the library in the user's cache folder.
func Default() (Library, error) {
	cache := os.Getenv("XDG_CACHE_HOME") // os.UserCacheDir looks at it only on some systems.
	if cache == "" {
		var err error
		cache, err = os.UserCacheDir()
		if err != nil {
			return Library{}, fmt.Errorf("there is no cache folder for stock images (%w). Set XDG_CACHE_HOME to one", err)
		}
	}
	dir, err := filepath.Abs(filepath.Join(cache, "fwkit", "library"))
	return Library{Dir: dir}, err
}

// MissingError reports a stock image that the library does not have, or has only in a damaged copy.
type MissingError struct {
	Stock Stock
	// Damage is nil if the image was never downloaded.
	Damage error
}

// Command returns the command line that downloads the image.
func (e *MissingError) Command() finding.Command { return finding.Fwkit("fetch", e.Stock.Board.Name()) }

func (e *MissingError) Error() string {
	if e.Damage != nil {
		return fmt.Sprintf("%v. Run `%s` to download it again", e.Damage, e.Command())
	}
	return fmt.Sprintf("the image of the %s is not in the library. Run `%s` to download it", e.Stock.Board, e.Command())
}

// errOtherFormat reports a record that a later release wrote. Its image is never replaced.
var errOtherFormat = errors.New("a newer fwkit wrote it. Upgrade fwkit, or delete the file")

// ReadOffline is Read on the default library. It is a source.StockFunc.
func ReadOffline(board string) ([]byte, error) {
	library, err := Default()
	if err != nil {
		return nil, err
	}
	return library.Read(board)
}

// Read returns the stock image of the board that a name stands for. It never downloads:
// if a download would help, the error is a *MissingError.
func (l Library) Read(board string) ([]byte, error) {
	stock, err := Resolve(board)
	if err != nil {
		return nil, err
	}
	_, image, err := l.open(stock)
	return image, err
}

func (l Library) pathOf(stock Stock) string { return filepath.Join(l.Dir, stock.ImageName()) }

func (l Library) open(stock Stock) (Item, []byte, error) {
	item, image, err := load(l.pathOf(stock))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Item{}, nil, &MissingError{Stock: stock}
	case errors.Is(err, errOtherFormat), errors.Is(err, fs.ErrPermission):
		return Item{}, nil, err
	case err != nil:
		return Item{}, nil, &MissingError{Stock: stock, Damage: err}
	case item.Board != stock.Board.Part:
		damage := fmt.Errorf("%s is the image of another board, %q", item.Path, item.Board)
		return Item{}, nil, &MissingError{Stock: stock, Damage: damage}
	}
	return item, image, nil
}

// load reads an image and checks it against its record. With an error, the item has what is known.
func load(path string) (Item, []byte, error) {
	item := Item{Path: path}
	record, err := readRecord(path + recordSuffix)
	if err != nil {
		return item, nil, err
	}
	item.Record = record
	image, err := safefile.Read(path, fwimage.MaxSize)
	if err != nil {
		return item, nil, err
	}
	if got := safefile.SHA256(image); got != record.SHA256 {
		return item, nil, fmt.Errorf("%s has changed since it was downloaded: its SHA-256 was %s and is now %s",
			path, record.SHA256, got)
	}
	return item, image, nil
}

func readRecord(path string) (Record, error) {
	text, err := safefile.Read(path, maxRecordSize)
	if err != nil {
		return Record{}, err
	}
	var record Record
	err = json.Unmarshal(text, &record)
	// The format comes first, because a later one may give the other fields other types.
	if record.Format > recordFormat {
		return Record{}, fmt.Errorf("%s has format %d: %w", path, record.Format, errOtherFormat)
	}
	if err != nil || record.Format != recordFormat {
		return Record{}, fmt.Errorf("%s is damaged: it is not the record of a download", path)
	}
	return record, nil
}

// List returns the library's images in the order of their file names, each checked against its record.
func (l Library) List() ([]Item, error) {
	paths, err := l.paths()
	items := []Item{}
	for _, path := range paths {
		item, _, err := load(path)
		if err != nil {
			item.Problem = err.Error()
		}
		items = append(items, item)
	}
	return items, err
}

// paths lists the images that have a record.
func (l Library) paths() ([]string, error) {
	files, err := os.ReadDir(l.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the library cannot be read: %w", err)
	}
	var paths []string
	for _, file := range files {
		if name, isRecord := strings.CutSuffix(file.Name(), recordSuffix); isRecord {
			paths = append(paths, filepath.Join(l.Dir, name))
		}
	}
	return paths, nil
}

// store writes the record last, so an image counts only once both files are whole.
func (l Library) store(stock Stock, image *fwimage.Image, url string) (Item, error) {
	item := Item{Path: l.pathOf(stock), Record: Record{
		Format:   recordFormat,
		Board:    stock.Board.Part,
		PSID:     image.Info().PSID,
		Firmware: image.Info().Version.String(),
		URL:      url,
		Fetched:  time.Now().UTC().Truncate(time.Second),
		Size:     len(image.Bytes()),
		SHA256:   safefile.SHA256(image.Bytes()),
	}}
	record, err := json.MarshalIndent(item.Record, "", "  ")
	if err != nil {
		return Item{}, err
	}
	if err := safefile.MakeFolder(l.Dir); err != nil {
		return Item{}, fmt.Errorf("the library's folder cannot be made (%w). Set XDG_CACHE_HOME to another folder", err)
	}
	replace := safefile.Options{Overwrite: true}
	if err := safefile.Write(item.Path, image.Bytes(), replace); err != nil {
		return Item{}, err
	}
	if err := safefile.Write(item.Path+recordSuffix, append(record, '\n'), replace); err != nil {
		_ = os.Remove(item.Path) // Without a record nothing would ever use it.
		return Item{}, err
	}
	return item, nil
}
