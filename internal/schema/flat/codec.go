package flat

import (
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/entrain/entrain/internal/schema"
)

var le = binary.LittleEndian

// Extend appends n zero bytes.
func Extend(b []byte, n int) []byte {
	b = slices.Grow(b, n)[:len(b)+n]
	clear(b[len(b)-n:])
	return b
}

// Pad appends zero bytes up to a multiple of 8.
func Pad(b []byte) []byte { return Extend(b, -len(b)&7) }

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

// Deref returns what the pointer at r points to, which may be nothing.
func Deref(r schema.Ref) schema.Ref { return schema.RefOf(*schema.At[*byte](r)) }

// Append appends the value at r, or the zero value for nothing, to a multiple of 8 bytes.
func (t *Type) Append(b []byte, r schema.Ref) []byte {
	if r.Nil() {
		return t.write(Extend(b, t.Size), len(b), len(b), reflect.New(t.goType).UnsafePointer())
	}
	return t.write(Extend(b, t.Size), len(b), len(b), r.Pointer())
}

// AppendRows appends some of the elements of the Go array that starts at first, end to end. t must have no tail.
func (t *Type) AppendRows(b []byte, first schema.Ref, positions []int) []byte {
	at, size, stride := len(b), t.Size, int(t.goType.Size())
	if !t.verbatim {
		b = Extend(b, size*len(positions))
		for k, i := range positions {
			t.write(b, 0, at+k*size, unsafe.Add(first.Pointer(), i*stride))
		}
		return b
	}
	for k := 0; k < len(positions); {
		run := 1
		for k+run < len(positions) && positions[k+run] == positions[k]+run {
			run++
		}
		b = append(b, bytesAt(unsafe.Add(first.Pointer(), positions[k]*stride), run*size)...)
		k += run
	}
	return b
}

// write fills in b[at:] from p, for a value that begins at start, and appends to that value's tail.
func (t *Type) write(b []byte, start, at int, p unsafe.Pointer) []byte {
	switch {
	case t.verbatim:
		copy(b[at:], bytesAt(p, t.Size))
	case t.Kind == Struct:
		for i := range t.Fields {
			f := &t.Fields[i]
			b = f.Type.write(b, start, at+f.Offset, unsafe.Add(p, f.goOffset))
		}
	case t.Kind == Array:
		return t.Elem.writeEach(b, start, at, p, t.Len)
	case t.Kind == String:
		text := *(*string)(p)
		return append(append(link(b, start, at, len(text)), text...), 0)
	case t.Kind == Slice:
		elements := *(*[]struct{})(p)
		b = link(b, start, at, len(elements))
		return t.Elem.writeEach(Extend(b, len(elements)*t.Elem.Size), start, len(b), unsafe.Pointer(unsafe.SliceData(elements)), len(elements))
	case t.Kind == Int: // on a 32-bit processor
		le.PutUint64(b[at:], uint64(*(*int)(p)))
	default:
		le.PutUint64(b[at:], uint64(*(*uint)(p)))
	}
	return b
}

func (t *Type) writeEach(b []byte, start, at int, p unsafe.Pointer, n int) []byte {
	if t.verbatim {
		copy(b[at:], bytesAt(p, n*t.Size))
		return b
	}
	for i := range n {
		b = t.write(b, start, at+i*t.Size, unsafe.Add(p, uintptr(i)*t.goType.Size()))
	}
	return b
}

// link points the string or slice at b[at:] to the end of b, once that is padded.
func link(b []byte, start, at, n int) []byte {
	b = Pad(b)
	le.PutUint64(b[at:], uint64(len(b)-start))
	le.PutUint64(b[at+8:], uint64(n))
	return b
}

// Read overwrites the exported fields of the value at r from data, which may come from anywhere.
// Its error names the field that is wrong.
func (t *Type) Read(data []byte, r schema.Ref) error {
	if len(data) < t.Size || !t.Tail && len(data) != t.Size {
		return fmt.Errorf("%s takes %d bytes, and %d were given", t.goType, t.Size, len(data))
	}
	in := reader{data: data, unclaimed: uint64(len(data) - t.Size)}
	if err := in.read(t, 0, r.Pointer()); err != nil {
		return fmt.Errorf("%s%w", t.goType, err)
	}
	return nil
}

var (
	errBool = errors.New(" is a bool, which must be 0 or 1")
	errTail = errors.New(" has elements that lie outside the bytes that were given")
)

type reader struct {
	data      []byte
	unclaimed uint64 // of the tail; lists that shared elements could ask for any amount of memory
}

func (in *reader) read(t *Type, at int, p unsafe.Pointer) error {
	switch t.Kind {
	case Struct:
		for i := range t.Fields {
			f := &t.Fields[i]
			if err := in.read(f.Type, at+f.Offset, unsafe.Add(p, f.goOffset)); err != nil {
				return fmt.Errorf(".%s%w", f.Name, err)
			}
		}
	case Array:
		return in.readEach(t.Elem, at, p, t.Len)
	case String:
		first, n, err := in.claim(at, 1)
		*(*string)(p) = string(in.data[first : first+n])
		return err
	case Slice:
		first, n, err := in.claim(at, t.Elem.Size)
		if err != nil {
			return err
		}
		elements := reflect.MakeSlice(t.goType, n, n)
		reflect.NewAt(t.goType, p).Elem().Set(elements)
		return in.readEach(t.Elem, first, elements.UnsafePointer(), n)
	default:
		if t.Kind == Bool && in.data[at] > 1 {
			return errBool
		}
		copy(bytesAt(p, int(t.goType.Size())), in.data[at:])
	}
	return nil
}

func (in *reader) readEach(t *Type, at int, p unsafe.Pointer, n int) error {
	for i := range n {
		if err := in.read(t, at+i*t.Size, unsafe.Add(p, uintptr(i)*t.goType.Size())); err != nil {
			return fmt.Errorf("[%d]%w", i, err)
		}
	}
	return nil
}

// claim returns where the elements of a string or slice are, and how many.
func (in *reader) claim(at, size int) (first, n int, err error) {
	offset, count, end := le.Uint64(in.data[at:]), le.Uint64(in.data[at+8:]), uint64(len(in.data))
	if count == 0 {
		return 0, 0, nil
	}
	if offset > end || count > min(end-offset, in.unclaimed)/uint64(size) {
		return 0, 0, errTail
	}
	in.unclaimed -= count * uint64(size)
	return int(offset), int(count), nil
}
