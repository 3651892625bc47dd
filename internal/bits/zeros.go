package bits

import "encoding/binary"

// DropZeros appends src without its zero bytes, of which fixed-width encodings are
// mostly made: the length as a varint, then for each eight bytes a mask of those
// that are not zero, and those bytes.
func DropZeros(dst, src []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(src)))
	var mask int
	for i, b := range src {
		if i%8 == 0 {
			mask, dst = len(dst), append(dst, 0)
		}
		if b != 0 {
			dst[mask] |= 1 << (i % 8)
			dst = append(dst, b)
		}
	}
	return dst
}

// RestoreZeros appends what DropZeros was given. It fails unless src is exactly that
// for at most limit bytes, and never appends more than eight times src.
func RestoreZeros(dst, src []byte, limit int) (out []byte, ok bool) {
	length, n := binary.Uvarint(src)
	if n <= 0 || length > uint64(limit) {
		return dst, false
	}
	src = src[n:]
	var mask byte
	for i := range int(length) {
		if i%8 == 0 {
			if len(src) == 0 {
				return dst, false
			}
			mask, src = src[0], src[1:]
		}
		switch {
		case mask&(1<<(i%8)) == 0:
			dst = append(dst, 0)
		case len(src) == 0:
			return dst, false
		default:
			dst, src = append(dst, src[0]), src[1:]
		}
	}
	return dst, len(src) == 0
}
