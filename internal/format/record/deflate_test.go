package record

import (
	"bytes"
	"compress/flate"
	"io"
	"testing"
)

// This also runs with GOOS=js, which has a deflater of its own.
func TestPortableDeflatedStateInflates(t *testing.T) {
	for _, n := range []int{0, 1, 21845, 50000} {
		state := bytes.Repeat([]byte("abc"), n)
		got, err := io.ReadAll(flate.NewReader(bytes.NewReader(appendDeflated([]byte{7}, state)[1:])))
		if err != nil || !bytes.Equal(got, state) {
			t.Errorf("%d bytes came back as %d, with error %v", len(state), len(got), err)
		}
	}
}
