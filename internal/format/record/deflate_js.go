package record

import (
	"encoding/binary"
	"math"
	"slices"
)

// appendDeflated appends data as a DEFLATE stream of uncompressed blocks. Every
// browser client links this package, and would pay for importing compress/flate.
func appendDeflated(to, data []byte) []byte {
	for block := range slices.Chunk(data, math.MaxUint16) {
		to = binary.LittleEndian.AppendUint16(append(to, 0), uint16(len(block)))
		to = binary.LittleEndian.AppendUint16(to, ^uint16(len(block)))
		to = append(to, block...)
	}
	return append(to, 1, 0, 0, 0xff, 0xff) // an empty last block
}
