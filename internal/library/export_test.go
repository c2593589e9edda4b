package library

import (
	"net/http"
	"time"
)

// UseTransport lets a test trust its own TLS server.
func (f *Fetcher) UseTransport(transport http.RoundTripper) { f.client.transport = transport }

// UseTimeLimits lets a test wait less than a user would. A limit of 0 keeps the usual one.
func (f *Fetcher) UseTimeLimits(silence, duration time.Duration) {
	f.client.maxSilence = silence
	f.client.maxDuration = duration
}

// URLOf builds a URL without asking for it.
func (f *Fetcher) URLOf(stock Stock) (string, error) {
	address, err := f.urlOf(stock)
	if err != nil {
		return "", err
	}
	return address.String(), nil
}
