package wasm

import (
	"bytes"
	"encoding/binary"
	"maps"
	"strings"
	"testing"
)

const (
	start = "\x00asm\x01\x00\x00\x00" + "\x05\x03\x01\x00\x01" // one page of memory
	notes = "\x00\x02\x01n"                                    // a custom section
)

func module(count byte, segments ...string) string {
	contents := string([]byte{count}) + strings.Join(segments, "")
	return start + "\x0b" + string([]byte{byte(len(contents))}) + contents + notes
}

func at(address, data string) string {
	return "\x00\x41" + address + "\x0b" + string([]byte{byte(len(data))}) + data
}

var joins = map[string]struct{ from, to string }{
	"neighbours": {
		module(3, at("\x02", "ab"), at("\x07", "c"), at("\x08", "d")),
		module(1, at("\x02", "ab\x00\x00\x00cd")),
	},
	"out of order": {
		module(2, at("\x82\x01", "b"), at("\x80\x01", "a")),
		module(1, at("\x80\x01", "a\x00b")),
	},
	"a gap of 64, and one of 65": {
		module(3, at("\x00", "a"), at("\xc1\x00", "b"), at("\x83\x01", "c")),
		module(2, at("\x00", "a"+strings.Repeat("\x00", 64)+"b"), at("\x83\x01", "c")),
	},
}

var otherForms = map[string]string{
	"no module":          "game",
	"no data":            start + notes,
	"overlap":            module(2, at("\x02", "abc"), at("\x04", "d")),
	"a negative address": module(2, at("\x3f", "a"), at("\x41", "b")),
	"a passive segment":  module(3, at("\x02", "a"), at("\x04", "b"), "\x01\x01c"),
	"numbered segments":  strings.Replace(joins["neighbours"].from, start, start+"\x0c\x01\x03", 1),
	"a wrong count":      module(3, at("\x02", "a"), at("\x04", "b")),
	"cut short":          joins["neighbours"].from[:len(start)+16],
}

func TestSegmentsThatLieCloseAreJoined(t *testing.T) {
	for name, c := range joins {
		if got := string(JoinData([]byte(c.from))); got != c.to {
			t.Errorf("%s: got %q, want %q", name, got, c.to)
		}
	}
}

func TestOtherFormsAreLeftAlone(t *testing.T) {
	for name, from := range otherForms {
		if got := string(JoinData([]byte(from))); got != from {
			t.Errorf("%s: got %q, want %q", name, got, from)
		}
	}
}

// load returns the bytes of a module's initial memory that are not zero, and the
// module without its data section.
func load(module []byte) (memory map[uint64]byte, others []byte) {
	r := bytes.NewBuffer(module[8:])
	number := func() uint64 {
		n, _ := binary.ReadUvarint(r)
		return n
	}
	for id := r.Next(1)[0]; id != 11; id = r.Next(1)[0] {
		r.Next(int(number()))
	}
	others = bytes.Clone(module[:len(module)-r.Len()])
	number()
	memory = map[uint64]byte{}
	for range number() {
		r.Next(2)
		address := number()
		r.Next(1)
		for i, b := range r.Next(int(number())) {
			memory[address+uint64(i)] = b
		}
	}
	maps.DeleteFunc(memory, func(_ uint64, b byte) bool { return b == 0 })
	return memory, append(others, r.Bytes()...)
}

func FuzzJoinData(f *testing.F) {
	for _, c := range joins {
		f.Add([]byte(c.from))
	}
	for _, from := range otherForms {
		f.Add([]byte(from))
	}
	f.Fuzz(func(t *testing.T, from []byte) {
		to := JoinData(bytes.Clone(from))
		if bytes.Equal(from, to) {
			return
		}
		wantMemory, wantOthers := load(from)
		memory, others := load(to)
		if !maps.Equal(memory, wantMemory) || !bytes.Equal(others, wantOthers) {
			t.Errorf("%q became %q", from, to)
		}
	})
}
