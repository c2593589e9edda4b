package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"fwkit/internal/library"
)

// Download announces a download, and returns the function that shows its progress.
func (p *Printer) Download(stock library.Stock, url string) func(percent int) {
	p.line(span{faint, "Downloading " + url})
	show := p.Progress(stock.Board.Name())
	hasBar := false
	return func(percent int) {
		hasBar = hasBar || percent >= 0
		if hasBar { // Without a bar there is no line to end.
			show(percent)
		}
	}
}

// Fetched prints an image that is now in the library.
func (p *Printer) Fetched(stock library.Stock, fetched library.Fetched) {
	const width = 10
	state := choose(fetched.Downloaded, "downloaded and checked", "already in the library")
	p.field(width, "Board", fmt.Sprintf("%s, PSID %s", stock.Board, fetched.PSID))
	p.field(width, "Firmware", fetched.Firmware+", "+state)
	p.field(width, "SHA-256", fetched.SHA256)
	p.line(span{strong, pad("File", width)}, span{plain, fetched.Path})
	p.field(width, "Use it as", "stock:"+stock.Board.Name())
}

// Library lists the images that were downloaded into a folder.
func (p *Printer) Library(dir string, items []library.Item) {
	if len(items) == 0 {
		p.line(span{plain, "The library is empty: " + dir})
		p.Paragraph("To download a board's stock image, run `fwkit fetch BOARD`.")
		return
	}
	const row = "%-19s %-15s %-10s %-11s %.16s"
	p.line(span{strong, fmt.Sprintf(row, "Board", "PSID", "Firmware", "Fetched", "SHA-256")})
	for _, item := range items {
		if item.Problem != "" {
			p.line(span{plain, cmp.Or(item.Board, filepath.Base(item.Path))})
			p.hanging(span{danger, "  cannot be used: "}, span{plain, item.Problem})
			continue
		}
		date := item.Fetched.Format(time.DateOnly)
		p.line(span{plain, fmt.Sprintf(row, item.Board, item.PSID, item.Firmware, date, item.SHA256)})
	}
	p.Blank()
	p.line(span{faint, "The files are in " + dir})
}
