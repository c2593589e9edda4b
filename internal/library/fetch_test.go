package library_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"fwkit/internal/library"
	"fwkit/internal/stamp"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func sending(data []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(data)))
		_, _ = w.Write(data)
	}
}

// sendingForEver repeats a piece until the client hangs up.
func sendingForEver(piece []byte, pause time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		for request.Context().Err() == nil {
			_, _ = w.Write(piece)
			w.(http.Flusher).Flush()
			time.Sleep(pause)
		}
	}
}

// mustFail checks that a fetch says why it failed and where to go, and stores nothing.
func mustFail(t *testing.T, fetcher *library.Fetcher, board, cause string) {
	t.Helper()
	stock := stockOf(board)
	_, err := fetcher.Fetch(stock)
	const vendorPage = "https://network.nvidia.com/support/firmware/connectx3pro"
	mustSay(t, err, cause, fetcher.Mirror+"/"+stock.ArchiveName(), vendorPage)
	if left, _ := os.ReadDir(fetcher.Library.Dir); len(left) > 0 {
		t.Errorf("%v was left behind", left)
	}
}

func TestAFailedTransferLeavesNothing(t *testing.T) {
	archive := mirror.Zip(mirror.Spec(sticker).Build())
	handlers := map[string]http.HandlerFunc{
		"HTTP 404":          http.NotFound,
		"HTTP 403":          func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) },
		"a web page":        sending([]byte("<!DOCTYPE html><html><body>Accept our cookies</body></html>")),
		"sent an empty":     sending(nil),
		"more than 16 MiB":  sendingForEver(make([]byte, 1<<20), 0),
		"the file: ":        sending(archive[:len(archive)/2]),
		"more than 10 time": http.RedirectHandler("/again", http.StatusFound).ServeHTTP,
		"was cut after 100 bytes": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
			_, _ = w.Write(archive[:100])
		},
	}
	for cause, handler := range handlers {
		t.Run(cause, func(t *testing.T) { mustFail(t, fetcherFor(t, serve(t, handler)), sticker, cause) })
	}
	mustFail(t, fetcherFor(t, serve(t, http.NotFound)), "MCX313A-BCCT", "name is inferred")
}

func TestASlowServerIsGivenUp(t *testing.T) {
	silent := func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() }
	for _, handler := range []http.HandlerFunc{silent, sendingForEver(nil, time.Millisecond)} {
		fetcher := fetcherFor(t, serve(t, handler))
		fetcher.UseTimeLimits(50*time.Millisecond, 0)
		mustFail(t, fetcher, sticker, "sent nothing for 50ms")
	}
	fetcher := fetcherFor(t, serve(t, sendingForEver([]byte{0}, time.Millisecond)))
	fetcher.UseTimeLimits(0, 50*time.Millisecond)
	mustFail(t, fetcher, sticker, "not finished after 50ms")
}

func TestOnlyTheExpectedImageCounts(t *testing.T) {
	changed := func(change func(*testimage.Spec)) []byte {
		spec := mirror.Spec(sticker)
		change(&spec)
		return spec.Build()
	}
	markAsPatched := func(s *testimage.Spec) { s.INI = stamp.Write(s.INI, stamp.Stamp{Edited: true}) }
	flipped := mirror.Spec(sticker).Build()
	flipped[0x40] ^= 1
	images := map[string][]byte{
		"CRC":                               flipped,
		"not for the ConnectX-3 Pro":        changed(func(s *testimage.Spec) { s.DeviceID = 4099 }),
		"firmware 2.40.5000, not 2.42.5000": changed(func(s *testimage.Spec) { s.Version.Minor = 40 }),
		"not the vendor's":                  changed(markAsPatched),
		"not MT_1090111019":                 mirror.Spec("MCX314A-BCCT").Build(),
	}
	for cause, image := range images {
		t.Run(cause, func(t *testing.T) { mustFail(t, fetcherFor(t, serve(t, sending(mirror.Zip(image)))), sticker, cause) })
	}
	otherBoard := sending(mirror.Zip(mirror.Spec("MCX345A-BCPN").Build()))
	mustFail(t, fetcherFor(t, serve(t, otherBoard)), "MCX313A-BCCT", `"MCX345A-BCP_Ax", not MCX313A-BCC_Ax`)
}

func TestRedirectsStayEncrypted(t *testing.T) {
	plain := mirror.Start(t)
	routes := http.NewServeMux()
	plainURL := plain.URL + "/" + stockOf(sticker).ArchiveName()
	routes.Handle("/down/", http.RedirectHandler(plainURL, http.StatusMovedPermanently))
	routes.Handle("/across/", http.RedirectHandler("/file", http.StatusMovedPermanently))
	routes.Handle("/file", sending(mirror.Zip(mirror.Spec(sticker).Build())))
	encrypted := httptest.NewTLSServer(routes)
	defer encrypted.Close()

	fetcher := fetcherFor(t, encrypted.URL+"/down")
	fetcher.UseTransport(encrypted.Client().Transport)
	mustFail(t, fetcher, sticker, "redirected from https to http://")
	if plain.Requests() != 0 {
		t.Error("the redirect was followed")
	}
	fetcher.Mirror = encrypted.URL + "/across/"
	if _, err := fetcher.Fetch(stockOf(sticker)); err != nil {
		t.Error(err)
	}
}

func TestProgressIsReportedAndAPasswordIsNot(t *testing.T) {
	url := serve(t, sending(mirror.Zip(mirror.Spec(sticker).Build())))
	fetcher := fetcherFor(t, strings.Replace(url, "//", "//me:secret@", 1))
	var steps []int
	var shownURL string
	fetcher.Started = func(_ library.Stock, url string) func(int) {
		shownURL = url
		return func(percent int) { steps = append(steps, percent) }
	}
	fetched := judge.Must(fetcher.Fetch(stockOf(sticker)))
	if !slices.Equal(steps[len(steps)-2:], []int{100, -1}) {
		t.Errorf("the progress was %v", steps)
	}
	if strings.Contains(shownURL+fetched.URL, "secret") {
		t.Errorf("%s was shown and %s recorded", shownURL, fetched.URL)
	}
}

func TestAMirrorMustBeAURL(t *testing.T) {
	for _, mirrorURL := range []string{"none", "/srv/firmware", "file:///srv", "http://", " "} {
		_, err := fetcherFor(t, mirrorURL).URLOf(stockOf(sticker))
		mustSay(t, err, "FWKIT_MIRROR is not a URL")
	}
}

func TestOnlyTheVendorsWorkIsKept(t *testing.T) {
	for want, change := range map[string]func(*testimage.Spec){
		"no table":     func(s *testimage.Spec) { s.Tables = nil },
		"a sample":     func(s *testimage.Spec) { s.Hardware[0].ID = testimage.SampleHardwareID },
		"of a card":    func(s *testimage.Spec) { s.Identity.MACs[0] = 0xf45214aa0071 },
		"code is not ": func(*testimage.Spec) {},
	} {
		server := mirror.Start(t)
		spec := mirror.Spec(sticker)
		change(&spec)
		server.Put(sticker, mirror.Zip(spec.Build()))
		fetcher := library.Fetcher{Library: library.Library{Dir: t.TempDir()}, Mirror: server.URL}
		fetcher.Vendor.ShippedCode = library.Vendor().ShippedCode
		if _, err := fetcher.Fetch(stockOf(sticker)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestATokenIsNotStored(t *testing.T) {
	host := strings.TrimPrefix(mirror.Start(t).URL, "http://")
	for _, address := range []string{"secret@" + host, host + "/secret/", host + "/?token=secret"} {
		fetcher := library.Fetcher{Library: library.Library{Dir: t.TempDir()}, Mirror: "http://" + address}
		record := judge.Must(os.ReadFile(judge.Must(fetcher.Fetch(stockOf(sticker))).Path + ".json"))
		if bytes.Contains(record, []byte("secret")) {
			t.Errorf("%s", record)
		}
	}
}
