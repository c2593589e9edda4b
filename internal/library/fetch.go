package library

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/identity"
	"fwkit/internal/source"
)

// Fetcher downloads stock images into a library. It is safe for concurrent use.
type Fetcher struct {
	Library Library
	// Mirror, if set, replaces the URL of the vendor's folder.
	Mirror string
	// Vendor has the digests that a download must not contradict.
	Vendor firmware.Vendor
	// Started, if set, is called before each download. The function that it returns is given
	// the progress in percent, if the server tells the size, and -1 at the end.
	Started func(stock Stock, url string) (progress func(percent int))

	client downloader
	// oneAtATime keeps two operands from downloading the same image, and their progress apart.
	oneAtATime sync.Mutex
}

// Fetched is the outcome of Fetch.
type Fetched struct {
	Item
	// Downloaded is false if the library had the image already.
	Downloaded bool `json:"downloaded"`
	// Replaced says what was wrong with the copy that the library had.
	Replaced string `json:"replaced,omitempty"`
}

// DownloadError reports a download that failed or was not the expected image. Nothing was stored.
type DownloadError struct {
	Stock Stock
	URL   string
	Cause error
}

func (e *DownloadError) Unwrap() error { return e.Cause }

func (e *DownloadError) Error() string {
	doubt := ""
	if e.Stock.Inferred && errors.Is(e.Cause, errNotFound) {
		doubt = " This file's name is inferred from those of other boards, so it may be wrong."
	}
	return fmt.Sprintf("the download of %s failed: %v.%s Nothing was stored. "+
		"Try again, or download the image of the %s by hand from %s and give fwkit that file",
		e.URL, e.Cause, doubt, e.Stock.Board, Page(e.Stock.Board))
}

// Fetch makes sure that the library has a sound copy of an image. It downloads only if it must.
func (f *Fetcher) Fetch(stock Stock) (Fetched, error) {
	f.oneAtATime.Lock()
	defer f.oneAtATime.Unlock()
	item, _, err := f.Library.open(stock)
	missing, isMissing := errors.AsType[*MissingError](err)
	if !isMissing {
		return Fetched{Item: item}, err
	}
	item, err = f.download(stock)
	if err != nil {
		return Fetched{}, err
	}
	fetched := Fetched{Item: item, Downloaded: true}
	if missing.Damage != nil {
		fetched.Replaced = missing.Damage.Error()
	}
	return fetched, nil
}

// Read is Library.Read that downloads an image which the library never had. A copy that has changed
// on the disk is an error, so that the user learns of it. Read is a source.StockFunc.
func (f *Fetcher) Read(board string) ([]byte, error) {
	image, err := f.Library.Read(board)
	missing, isMissing := errors.AsType[*MissingError](err)
	if !isMissing || missing.Damage != nil {
		return image, err
	}
	if _, err := f.Fetch(missing.Stock); err != nil {
		return nil, err
	}
	return f.Library.Read(board)
}

func (f *Fetcher) download(stock Stock) (Item, error) {
	address, err := f.urlOf(stock)
	if err != nil {
		return Item{}, err
	}
	shownURL := withoutSecrets(address)
	progress := func(int) {}
	if f.Started != nil {
		progress = f.Started(stock, shownURL)
	}
	data, err := f.client.get(address, progress)
	progress(-1)
	if err != nil {
		return Item{}, &DownloadError{Stock: stock, URL: shownURL, Cause: err}
	}
	image, err := stock.accept(data, f.Vendor)
	if err != nil {
		return Item{}, &DownloadError{Stock: stock, URL: shownURL, Cause: err}
	}
	if f.Mirror != "" {
		// A token can stand in a folder's name too, and a library gets copied and cached.
		shownURL = fmt.Sprintf("%s://%s/.../%s", address.Scheme, address.Host, stock.ArchiveName())
	}
	return f.Library.store(stock, image, shownURL)
}

// withoutSecrets leaves out the user, the password and the query, each of which may be a token.
func withoutSecrets(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func (f *Fetcher) urlOf(stock Stock) (*url.URL, error) {
	folder, err := url.Parse(strings.TrimSpace(cmp.Or(f.Mirror, vendorFolder)))
	if err != nil || (folder.Scheme != "http" && folder.Scheme != "https") || folder.Host == "" {
		return nil, errors.New("FWKIT_MIRROR is not a URL that starts with https:// or http://. " +
			"Set it to the URL of the folder that holds the vendor's .zip files, or unset it")
	}
	return folder.JoinPath(stock.ArchiveName()), nil
}

// accept returns the image in a download, if it is sound and is the expected one. The vendor
// publishes no checksums, so little can be checked beyond the image's own CRCs and labels.
func (s Stock) accept(data []byte, vendor firmware.Vendor) (*fwimage.Image, error) {
	if len(data) == 0 {
		return nil, errors.New("the server sent an empty file")
	}
	if source.IsText(data) {
		return nil, errors.New("the server sent a web page or other text, not firmware")
	}
	got, err := source.Loader{Vendor: vendor}.Decode("the file", data, source.Pick{})
	if err != nil {
		return nil, err
	}
	if got.Image == nil {
		return nil, errors.New("the file holds INI text, not a firmware image")
	}
	if err := got.Image.Damage(); err != nil {
		return nil, err
	}
	info := got.Image.Info()
	boardName := string(got.Config.Value("Name"))
	switch {
	case got.Image.Has(fwimage.BlankImageCRC):
		return nil, errors.New("the image has no CRC over its whole content")
	case whyNotVendors(got) != "":
		return nil, errors.New("the image is not the vendor's: " + whyNotVendors(got))
	case string(info.Chip()) != string(s.Board.Chip):
		return nil, fmt.Errorf("the image is for the %s, not for the %s", info.Chip(), s.Board.Chip)
	case info.Version.String() != Release:
		return nil, fmt.Errorf("the image has firmware %s, not %s", info.Version, Release)
	case s.Board.PSID != "" && info.PSID != s.Board.PSID:
		return nil, fmt.Errorf("the image has the PSID %q, not %s", info.PSID, s.Board.PSID)
	case s.Board.PSID == "" && boardName != s.Board.Part:
		return nil, fmt.Errorf("the image names its board %.40q, not %s", boardName, s.Board.Part)
	}
	return got.Image, nil
}

// whyNotVendors leaves drift alone: in a vendor's image, that shows a fault of our map.
func whyNotVendors(got *firmware.Firmware) string {
	_, identityErr := identity.Of(got.Image)
	switch {
	case got.Image.Info().Sample():
		return "it is a sample"
	case got.Edited(), len(got.TextOnlyKeys()) > 0:
		return "its INI text says that fwkit has patched it"
	case got.WasStale():
		return "its INI text was edited"
	case identityErr == nil:
		return "it has the GUIDs or MACs of a card"
	case got.Origin().Code == firmware.OtherCode:
		return got.Origin().Reason
	}
	return ""
}
