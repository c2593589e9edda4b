// Package mirror stands in for the vendor's download folder, on loopback. Start runs one
// that has a made-up image for every stock board, and Spec describes those images.
package mirror

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"path"
	"sync"
	"testing"
	"time"

	"fwkit/internal/library"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/testimage"
)

// Mirror is a running server.
type Mirror struct {
	// URL is the value for FWKIT_MIRROR.
	URL string

	mutex    sync.Mutex
	files    map[string][]byte
	requests int
}

// Start runs a mirror until the test ends.
func Start(t testing.TB) *Mirror {
	mirror := &Mirror{files: map[string][]byte{}}
	server := httptest.NewServer(http.HandlerFunc(mirror.serve))
	t.Cleanup(server.Close)
	mirror.URL = server.URL
	return mirror
}

// Put serves a file, such as Zip returns, in place of a board's made-up image.
func (m *Mirror) Put(board string, file []byte) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.files[judge.Must(library.Resolve(board)).ArchiveName()] = file
}

// Requests counts the requests so far.
func (m *Mirror) Requests() int {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.requests
}

// Zip packs an image as the vendor does.
func Zip(image []byte) []byte { return testimage.Zip(testimage.File{Name: "fw.bin", Data: image}) }

func (m *Mirror) serve(w http.ResponseWriter, request *http.Request) {
	name := path.Base(request.URL.Path)
	file := m.fileFor(name)
	if file == nil {
		http.NotFound(w, request)
		return
	}
	http.ServeContent(w, request, name, time.Time{}, bytes.NewReader(file))
}

// fileFor counts a request, and returns nil if there is no such file.
func (m *Mirror) fileFor(name string) []byte {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.requests++
	if file, ok := m.files[name]; ok {
		return file
	}
	if stock, ok := stocksByFile()[name]; ok {
		return Zip(Spec(stock.Board.Part).Build())
	}
	return nil
}

var stocksByFile = sync.OnceValue(func() map[string]library.Stock {
	stocks := map[string]library.Stock{}
	for _, stock := range library.Stocks() {
		stocks[stock.ArchiveName()] = stock
	}
	return stocks
})
