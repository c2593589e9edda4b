package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

// Limits of one download. The vendor's files are smaller than 1 MiB.
const (
	maxDownloadSize = 16 << 20
	maxSilence      = 30 * time.Second
	maxDuration     = 10 * time.Minute
	maxRedirects    = 10
)

var (
	errNotFound = errors.New("the server does not have the file (HTTP 404)")
	errTooLarge = fmt.Errorf("the server sends more than %d MiB, which is too much for an image", maxDownloadSize>>20)
)

// downloader gets a file into memory, so that a failure leaves nothing on the disk.
// Only tests set its fields.
type downloader struct {
	// transport is by default that of net/http, which uses the proxy from the environment.
	transport   http.RoundTripper
	maxSilence  time.Duration
	maxDuration time.Duration
}

func (d downloader) get(address *url.URL, progress func(percent int)) ([]byte, error) {
	silence := cmp.Or(d.maxSilence, maxSilence)
	duration := cmp.Or(d.maxDuration, maxDuration)
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	stalled := time.AfterFunc(silence, func() { cancel(fmt.Errorf("the server sent nothing for %s", silence)) })
	defer stalled.Stop()
	overdue := time.AfterFunc(duration, func() { cancel(fmt.Errorf("it was not finished after %s", duration)) })
	defer overdue.Stop()

	data, err := d.receive(ctx, address, func(received, total int64) {
		stalled.Reset(silence)
		if total > 0 {
			progress(int(100 * received / total))
		}
	})
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	return data, nil
}

func (d downloader) receive(ctx context.Context, address *url.URL, arrived arrivalFunc) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "fwkit")
	client := http.Client{Transport: d.transport, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, withURL.Err // The caller names the URL.
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode == http.StatusNotFound:
		return nil, errNotFound
	case response.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("the server answered HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	case response.ContentLength > maxDownloadSize:
		return nil, errTooLarge
	}
	body := &countingReader{reader: response.Body, total: response.ContentLength, arrived: arrived}
	data, err := io.ReadAll(io.LimitReader(body, maxDownloadSize+1))
	if err != nil {
		return nil, fmt.Errorf("the transfer was cut after %d bytes (%w)", len(data), err)
	}
	if len(data) > maxDownloadSize {
		return nil, errTooLarge
	}
	return data, nil
}

// checkRedirect keeps a download encrypted. TLS is the only proof of where an image came from.
func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("the server redirected more than %d times", maxRedirects)
	}
	previous := earlier[len(earlier)-1]
	if previous.URL.Scheme == "https" && next.URL.Scheme != "https" {
		return fmt.Errorf("the server redirected from https to %s, which is not encrypted", withoutSecrets(next.URL))
	}
	return nil
}

// arrivalFunc is told how much of a body has arrived. total is -1 if the server did not say.
type arrivalFunc func(received, total int64)

// countingReader reports each read to an arrivalFunc.
type countingReader struct {
	reader          io.Reader
	received, total int64
	arrived         arrivalFunc
}

func (r *countingReader) Read(buffer []byte) (int, error) {
	n, err := r.reader.Read(buffer)
	r.received += int64(n)
	r.arrived(r.received, r.total)
	return n, err
}
