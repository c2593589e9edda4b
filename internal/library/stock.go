package library

import (
	_ "embed"
	"encoding/csv"
	"fmt"
	"strings"
	"sync"

	"fwkit/psid"
)

// Release is the vendor's last stock firmware for both chips.
const Release = "2.42.5000"

const (
	// flexBoot is the version of the boot ROM in Release. It is part of each file's name.
	flexBoot     = "3.4.752"
	vendorFolder = "https://www.mellanox.com/downloads/firmware/"
	vendorPages  = "https://network.nvidia.com/support/firmware/"
)

// Stock is an image that the vendor publishes.
type Stock struct {
	Board psid.Entry
	// Inferred says that no public report shows this file's name. It follows the pattern of the others.
	Inferred bool
}

//go:embed stock.csv
var stockCSV string

// evidenceByPart has a row for each board that has a stock image.
var evidenceByPart = sync.OnceValue(func() [][]string {
	reader := csv.NewReader(strings.NewReader(stockCSV))
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		panic("built-in list of stock images: " + err.Error())
	}
	return rows
})

// StockOf returns the vendor's image of a board, if a download is known.
func StockOf(board psid.Entry) (Stock, bool) {
	for _, row := range evidenceByPart() {
		part, evidence := row[0], row[1]
		if part == board.Part {
			return Stock{Board: board, Inferred: evidence == "inferred"}, true
		}
	}
	return Stock{}, false
}

// Stocks returns every image for which a download is known.
func Stocks() []Stock {
	var all []Stock
	for _, row := range evidenceByPart() {
		stock, err := Resolve(row[0])
		if err != nil {
			panic("built-in list of stock images: " + err.Error())
		}
		all = append(all, stock)
	}
	return all
}

// Resolve returns the vendor's image of the board that a name stands for. The error is
// a *psid.NameError or a *NoStockError.
func Resolve(name string) (Stock, error) {
	board, err := psid.Resolve(name)
	if err != nil {
		return Stock{}, err
	}
	stock, ok := StockOf(board)
	if !ok {
		return Stock{}, &NoStockError{Board: board}
	}
	return stock, nil
}

// NoStockError reports a known board for which no download is known.
type NoStockError struct{ Board psid.Entry }

func (e *NoStockError) Error() string {
	return fmt.Sprintf("no download is known for the %s. Look on %s, "+
		"or run `fwkit plan %s` to see what the card can become", e.Board, Page(e.Board), e.Board.Name())
}

// ImageName returns the vendor's name for the image file.
func (s Stock) ImageName() string {
	chip := strings.NewReplacer("-", "", " ", "").Replace(string(s.Board.Chip))
	release := strings.ReplaceAll(Release, ".", "_")
	return fmt.Sprintf("fw-%s-rel-%s-%s-FlexBoot-%s.bin", chip, release, s.Board.Part, flexBoot)
}

// ArchiveName returns the name of the file to download.
func (s Stock) ArchiveName() string { return s.ImageName() + ".zip" }

// Page says where a board's firmware can be downloaded by hand.
func Page(board psid.Entry) string {
	switch board.Vendor {
	case "Dell":
		return vendorPages + "dell/"
	case "Mellanox":
		return vendorPages + retailPage(board)
	case "":
		return "the support pages of the card's maker"
	}
	return board.Vendor + "'s support pages"
}

// retailPage returns "" if we cannot tell which of the vendor's pages has the board.
func retailPage(board psid.Entry) string {
	chips := map[psid.Chip]string{"ConnectX-3": "connectx3", "ConnectX-3 Pro": "connectx3pro"}
	protocols := map[psid.Protocol]string{psid.VPI: "ib", psid.Ethernet: "en"}
	chip := chips[board.Chip]
	protocol := protocols[board.Protocol]
	if chip == "" || protocol == "" {
		return ""
	}
	return chip + protocol + "/"
}
