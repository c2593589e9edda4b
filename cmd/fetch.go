package cmd

import (
	"errors"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"fwkit/internal/library"
	"fwkit/internal/source"
)

func (a *app) fetchCommand() *cobra.Command {
	var list bool
	command := &cobra.Command{
		Use:   "fetch BOARD...",
		Short: "Download the vendor's stock image of a board",
		Long: `Download the vendor's last firmware for a board into a library in your cache
folder. BOARD is a PSID, or the part number or model name on the card's sticker.
A download is kept only if it is undamaged and is the expected image.

Any command takes stock:BOARD in place of an image, and downloads it if the
library does not have it. So does apply, once you have said yes. Nothing else
in fwkit uses the network.

The URLs come from public reports, and were never tried by us. To download from
another server, set FWKIT_MIRROR to the URL of its folder.

Guide: fwkit help fetch-guide`,
		Example: `  fwkit fetch MCX354A-FCCT
  fwkit info stock:MCX354A-FCCT
  fwkit fetch --list`,
		Args: func(_ *cobra.Command, boards []string) error {
			if list && len(boards) > 0 {
				return errors.New("--list shows the whole library, so give it no board")
			}
			if !list && len(boards) == 0 {
				return errors.New("name a board, such as MCX354A-FCCT, or give --list")
			}
			return nil
		},
		ValidArgsFunction: completeWith(cobra.ShellCompDirectiveNoFileComp, stockNames),
		RunE: func(_ *cobra.Command, boards []string) error {
			if list {
				return a.listLibrary()
			}
			return a.fetch(boards)
		},
	}
	command.Flags().BoolVar(&list, "list", false, "show the images in the library, and download nothing")
	a.formatFlag(command)
	return command
}

func (a *app) newFetcher() (*library.Fetcher, error) {
	folder, err := library.Default()
	if err != nil {
		return nil, err
	}
	return &library.Fetcher{
		Library: folder,
		Mirror:  os.Getenv("FWKIT_MIRROR"),
		Vendor:  a.loader.Vendor,
		Started: a.errOut.Download,
	}, nil
}

// stockReader returns what the loader calls for a stock: operand.
func (a *app) stockReader() source.StockFunc {
	sharedFetcher := sync.OnceValues(a.newFetcher)
	return func(board string) ([]byte, error) {
		fetcher, err := sharedFetcher()
		if err != nil {
			return nil, err
		}
		return fetcher.Read(board)
	}
}

// fetch goes on after a download that fails, so that one missing file does not hold up the others.
func (a *app) fetch(boards []string) error {
	stocks, err := resolveStocks(boards)
	if err != nil {
		return err
	}
	fetcher, err := a.newFetcher()
	if err != nil {
		return err
	}
	images := []library.Fetched{}
	for _, stock := range stocks {
		fetched, err := fetcher.Fetch(stock)
		if err != nil {
			a.errOut.Error(err.Error())
			continue
		}
		if fetched.Replaced != "" {
			a.errOut.Warning(fetched.Replaced + ". It has been replaced by a new download.")
		}
		if a.format == formatText {
			if len(images) > 0 {
				a.out.Blank()
			}
			a.out.Fetched(stock, fetched)
		}
		images = append(images, fetched)
	}
	result := libraryResult[library.Fetched]{Folder: fetcher.Library.Dir, Images: images}
	if err := report(a, result, func() {}); err != nil { // The text was printed after each download.
		return err
	}
	if len(images) < len(stocks) {
		return exitError{code: exitFailed}
	}
	return nil
}

// resolveStocks checks every name before anything is downloaded.
func resolveStocks(boards []string) ([]library.Stock, error) {
	var stocks []library.Stock
	for _, board := range boards {
		if named, isOperand := source.StockBoard(board); isOperand {
			board = named
		}
		stock, err := library.Resolve(board)
		if err != nil {
			return nil, err
		}
		stocks = append(stocks, stock)
	}
	return stocks, nil
}

// libraryResult is the JSON of fetch, with or without --list.
type libraryResult[T library.Item | library.Fetched] struct {
	Folder string `json:"library"`
	Images []T    `json:"images"`
}

func (a *app) listLibrary() error {
	folder, err := library.Default()
	if err != nil {
		return err
	}
	items, err := folder.List()
	if err != nil {
		return err
	}
	result := libraryResult[library.Item]{Folder: folder.Dir, Images: items}
	return report(a, result, func() { a.out.Library(folder.Dir, items) })
}

func stockNames() []string {
	var names []string
	for _, stock := range library.Stocks() {
		names = append(names, stock.Board.Name())
	}
	return names
}
