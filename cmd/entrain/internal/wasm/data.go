// Package wasm makes the WebAssembly modules of Go's linker smaller to download.
//
// A module is a header and then sections, and its numbers are LEB128:
//
//	section       id (1 byte), size, contents
//	data section  count, segments
//	segment       0x00 (memory 0), 0x41 (i32.const), address, 0x0b (end), size, bytes
package wasm

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
)

const (
	header           = "\x00asm\x01\x00\x00\x00"
	dataSection      = 11
	dataCountSection = 12 // present if code refers to segments by number
	beforeAddress    = "\x00\x41"
	afterAddress     = "\x0b"

	// maxGap is the longest run of zeros to fill in. Longer runs are few, and filling
	// them saves nothing.
	maxGap = 64
)

// A segment is bytes that memory starts with.
type segment struct {
	address uint64
	head    []byte // the encoding up to the size
	data    []byte
}

// JoinData returns a module with the same code and initial memory, in fewer data
// segments. The linker starts a segment after every eight zeros, which makes tens of
// thousands, and their addresses compress far worse than the zeros do.
//
// A module in any form other than the linker's is returned as it is.
func JoinData(module []byte) []byte {
	sections, ok := bytes.CutPrefix(module, []byte(header))
	for ok && len(sections) > 0 && sections[0] != dataCountSection {
		var contents, after []byte
		contents, after, ok = cutSized(sections[1:])
		if ok && sections[0] == dataSection {
			segments, ok := readSegments(contents)
			if !ok {
				break
			}
			before := module[:len(module)-len(sections)]
			return slices.Concat(before, appendSized([]byte{dataSection}, writeSegments(join(segments))), after)
		}
		sections = after
	}
	return module
}

// readSegments returns a data section's segments by address, if none overlap.
func readSegments(b []byte) ([]segment, bool) {
	count, b, ok := cutNumber(b)
	var segments []segment
	for ok && len(b) > 0 {
		var s segment
		s, b, ok = cutSegment(b)
		segments = append(segments, s)
	}
	slices.SortFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	for i := 1; ok && i < len(segments); i++ {
		ok = segments[i-1].end() <= segments[i].address
	}
	return segments, ok && count == uint64(len(segments))
}

func (s segment) end() uint64 { return s.address + uint64(len(s.data)) }

func join(segments []segment) []segment {
	var joined []segment
	for _, s := range segments {
		if len(joined) == 0 || s.address-joined[len(joined)-1].end() > maxGap {
			joined = append(joined, segment{address: s.address, head: s.head})
		}
		last := &joined[len(joined)-1]
		last.data = append(last.data, make([]byte, s.address-last.end())...)
		last.data = append(last.data, s.data...)
	}
	return joined
}

func writeSegments(segments []segment) []byte {
	b := binary.AppendUvarint(nil, uint64(len(segments)))
	for _, s := range segments {
		b = appendSized(append(b, s.head...), s.data)
	}
	return b
}

func cutSegment(b []byte) (s segment, rest []byte, ok bool) {
	rest, ok = bytes.CutPrefix(b, []byte(beforeAddress))
	if !ok {
		return s, nil, false
	}
	s.address, rest, ok = cutNumber(rest)
	const sign = 0x40 // in the last byte of a signed number, as an address is
	if !ok || b[len(b)-len(rest)-1]&sign != 0 || !bytes.HasPrefix(rest, []byte(afterAddress)) {
		return s, nil, false
	}
	rest = rest[len(afterAddress):]
	s.head = b[:len(b)-len(rest)]
	s.data, rest, ok = cutSized(rest)
	return s, rest, ok
}

// cutNumber reads an unsigned number of up to 32 bits.
func cutNumber(b []byte) (n uint64, rest []byte, ok bool) {
	n, size := binary.Uvarint(b)
	if size <= 0 || n>>32 != 0 {
		return 0, nil, false
	}
	return n, b[size:], true
}

// cutSized reads a size and that many bytes.
func cutSized(b []byte) (contents, rest []byte, ok bool) {
	size, rest, ok := cutNumber(b)
	if !ok || size > uint64(len(rest)) {
		return nil, nil, false
	}
	return rest[:size], rest[size:], true
}

func appendSized(b, contents []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(contents))), contents...)
}
