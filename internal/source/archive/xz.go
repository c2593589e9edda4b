package archive

import (
	"errors"
	"io"

	"github.com/mikelolasagasti/xz"
)

// maxXZDictionary is what xz -9 uses. A stream may ask for up to 4 GiB, and this library can refuse that.
const maxXZDictionary = 64 << 20

// xzReader explains the decoder's refusal of a dictionary, which is not damage.
type xzReader struct{ decoder *xz.Reader }

func newXZReader(compressed io.Reader) (io.Reader, error) {
	decoder, err := xz.NewReader(compressed, maxXZDictionary)
	return xzReader{decoder}, damaged(explainXZ(err))
}

func (r xzReader) Read(p []byte) (int, error) {
	n, err := r.decoder.Read(p)
	return n, explainXZ(err)
}

func explainXZ(err error) error {
	if errors.Is(err, xz.ErrMemlimit) {
		return pastLimit("needs an xz dictionary past", maxXZDictionary>>20, "MiB")
	}
	return err
}
