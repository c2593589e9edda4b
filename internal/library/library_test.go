package library_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"fwkit/internal/library"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/psid"
)

const sticker = "MCX354A-FCCT"

func stockOf(name string) library.Stock { return judge.Must(library.Resolve(name)) }

func fetcherFor(t *testing.T, url string) *library.Fetcher {
	return &library.Fetcher{Library: library.Library{Dir: t.TempDir() + "/library"}, Mirror: url}
}

func mustSay(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q in it", err, phrase)
		}
	}
}

func TestURLsAreThoseOfThePublicReports(t *testing.T) {
	const folder = "https://www.mellanox.com/downloads/firmware/"
	urls := map[string]string{
		"MCX354A-FCCT": folder + "fw-ConnectX3Pro-rel-2_42_5000-MCX354A-FCC_Ax-FlexBoot-3.4.752.bin.zip",
		"cx354a-fcbt":  folder + "fw-ConnectX3-rel-2_42_5000-MCX354A-FCB_A2-A5-FlexBoot-3.4.752.bin.zip",
		"T483W":        folder + "fw-ConnectX3-rel-2_42_5000-0T483W-FlexBoot-3.4.752.bin.zip",
	}
	for name, want := range urls {
		if got, _ := new(library.Fetcher).URLOf(stockOf(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestBoardsWithoutADownload(t *testing.T) {
	_, err := library.Resolve("764285-B21")
	mustSay(t, err, "no download is known", "HP's support pages", "fwkit plan 764285-B21")
	_, err = library.Resolve("03CYRK")
	mustSay(t, err, "support/firmware/dell/")
	_, err = library.Resolve("MCX314A")
	if !errors.As(err, new(*psid.NameError)) {
		t.Errorf("two boards: got %v", err)
	}
}

func TestEveryStockImageCanBeFetched(t *testing.T) {
	fetcher := fetcherFor(t, mirror.Start(t).URL)
	for _, stock := range library.Stocks() {
		if _, err := fetcher.Read(stock.Board.Name()); err != nil {
			t.Error(err)
		}
	}
	if items := judge.Must(fetcher.Library.List()); len(items) != len(library.Stocks()) {
		t.Errorf("the library lists %d images", len(items))
	}
}

func TestTheVendorsOwnZipIsAccepted(t *testing.T) {
	server := mirror.Start(t)
	server.Put("MCX312B-XCCT", judge.Read(t, "images/*.zip"))
	image, err := fetcherFor(t, server.URL).Read("MCX312B-XCCT")
	if err != nil || !bytes.Equal(image, judge.RealImage(t)) {
		t.Errorf("got %d bytes, %v", len(image), err)
	}
}

func TestAnImageIsDownloadedOnce(t *testing.T) {
	server := mirror.Start(t)
	fetcher := fetcherFor(t, server.URL)
	_, err := fetcher.Library.Read(sticker)
	missing, ok := errors.AsType[*library.MissingError](err)
	if !ok || missing.Command().String() != "fwkit fetch MCX354A-FCC" || server.Requests() != 0 {
		t.Fatalf("before the download: %v, and %d requests", err, server.Requests())
	}
	var readers sync.WaitGroup
	for _, name := range []string{sticker, "MT_1090111019", "cx354a-fcc"} {
		readers.Go(func() {
			image, err := fetcher.Read(name)
			if !bytes.Equal(image, mirror.Spec(sticker).Build()) {
				t.Errorf("%s: got another image, and %v", name, err)
			}
		})
	}
	readers.Wait()
	if fetched := judge.Must(fetcher.Fetch(stockOf(sticker))); fetched.Downloaded || server.Requests() != 1 {
		t.Errorf("%d requests, and %+v", server.Requests(), fetched)
	}
}

func TestAChangedCopyIsNeverUsed(t *testing.T) {
	changes := map[string]struct{ suffix, content, want string }{
		"image":        {suffix: "", content: string(mirror.Spec("MCX314A-BCCT").Build()), want: "has changed since"},
		"cut record":   {suffix: ".json", content: `{"format": 1, "sha`, want: "is damaged"},
		"empty record": {suffix: ".json", content: `{}`, want: "is damaged"},
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			fetcher := fetcherFor(t, mirror.Start(t).URL)
			path := judge.Must(fetcher.Fetch(stockOf(sticker))).Path
			if err := os.WriteFile(path+change.suffix, []byte(change.content), 0o666); err != nil {
				t.Fatal(err)
			}
			_, err := fetcher.Read(sticker)
			mustSay(t, err, change.want, "fwkit fetch MCX354A-FCC")
			if listed := judge.Must(fetcher.Library.List())[0]; !strings.Contains(listed.Problem, change.want) {
				t.Errorf("it is listed as %+v", listed)
			}
			if fetched := judge.Must(fetcher.Fetch(stockOf(sticker))); !strings.Contains(fetched.Replaced, change.want) {
				t.Errorf("it is fetched as %+v", fetched)
			}
			if _, err := fetcher.Library.Read(sticker); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestFormatOneOpensAndALaterFormatIsLeftAlone(t *testing.T) {
	server := mirror.Start(t)
	fetcher := &library.Fetcher{Library: library.Library{Dir: t.TempDir()}, Mirror: server.URL}
	write := func(suffix, content string) {
		path := fetcher.Library.Dir + "/fw-ConnectX3Pro-rel-2_42_5000-MCX354A-FCC_Ax-FlexBoot-3.4.752.bin" + suffix
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("", "abc")
	write(".json", `{"format": 1, "board": "MCX354A-FCC_Ax", "psid": "MT_1090111019", "firmware_version": "2.42.5000",
		"url": "http://127.0.0.1/a.zip", "fetched": "2026-01-31T12:00:00Z", "size": 3,
		"sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"}`)
	if image, err := fetcher.Read(sticker); string(image) != "abc" {
		t.Errorf("format 1: got %q, %v", image, err)
	}
	write(".json", `{"format": 2, "sha256": []}`)
	_, err := fetcher.Fetch(stockOf(sticker))
	mustSay(t, err, "has format 2", "Upgrade fwkit")
	if server.Requests() != 0 {
		t.Error("the image was downloaded again")
	}
}
