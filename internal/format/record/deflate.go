//go:build !js

package record

import (
	"bytes"
	"compress/flate"
	"sync"
)

// deflaters spares each match the megabyte that a compressor takes.
var deflaters sync.Pool

// appendDeflated appends data as a DEFLATE stream.
func appendDeflated(to, data []byte) []byte {
	body := bytes.NewBuffer(to)
	z, ok := deflaters.Get().(*flate.Writer)
	if !ok {
		z, _ = flate.NewWriter(nil, flate.BestSpeed) // only a level can be wrong
	}
	z.Reset(body)
	_, _ = z.Write(data) // a Buffer takes everything
	_ = z.Close()
	deflaters.Put(z)
	return body.Bytes()
}
