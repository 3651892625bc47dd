package schema

import "encoding/binary"

// Append appends the value at r in an encoding that is the same on every
// platform and holds no padding: each scalar in little-endian order at its
// kind's width, then each sequence, with a four-byte count unless it is an array.
func (f *Form) Append(b []byte, r Ref) []byte {
	for _, run := range f.runs {
		b = append(b, r.add(run.offset).bytes(run.size)...)
	}
	for i := 0; f.runs == nil && i < len(f.Fields); i++ {
		field := &f.Fields[i]
		end := len(b) + field.width
		b = binary.LittleEndian.AppendUint64(b, uint64(field.bits(field.get(r))))[:end]
	}
	for _, q := range f.seqs {
		b = q.append(b, r)
	}
	return b
}

// bits maps a word to what Append writes for it, and back: floats are written
// as they are in memory.
func (f *Field) bits(word int64) int64 {
	switch {
	case f.rounded:
		return word
	case f.kind == Float32:
		return int64(order32(int32(word)))
	case f.kind == Float64:
		return order64(word)
	}
	return word
}

// appendAll appends n values that lie size bytes apart.
func (f *Form) appendAll(b []byte, first Ref, n int, size uintptr) []byte {
	if f.dense {
		return append(b, first.bytes(uintptr(n)*size)...)
	}
	for i := range n {
		b = f.Append(b, first.add(uintptr(i)*size))
	}
	return b
}

func (q formSeq) append(b []byte, r Ref) []byte {
	n := q.Len(r)
	if q.Kind != Array {
		b = binary.LittleEndian.AppendUint32(b, uint32(n))
	}
	if q.Kind == String {
		return append(b, *q.Text(r)...)
	}
	return q.elem.appendAll(b, q.Index(r, 0), n, q.Elem.size)
}

// Read undoes Append for bytes from anywhere, and returns what follows. It clamps
// numbers, and fails on a length that is above its max or that b cannot hold.
func (f *Form) Read(b []byte, r Ref) (rest []byte, ok bool) {
	if len(b) < f.minBytes {
		return nil, false
	}
	for i := range f.Fields {
		field := &f.Fields[i]
		var padded [8]byte
		copy(padded[:], b[:field.width])
		word, spare := int64(binary.LittleEndian.Uint64(padded[:])), 64-8*field.width
		if field.rounded || kinds[field.kind].lo < 0 {
			word = word << spare >> spare
		}
		field.set(r, field.bits(word))
		b = b[field.width:]
	}
	for _, q := range f.seqs {
		b, ok = q.read(b, r)
		if !ok {
			return nil, false
		}
	}
	f.omit(r)
	return b, true
}

func (q formSeq) read(b []byte, r Ref) (rest []byte, ok bool) {
	n := q.Max
	if q.Kind != Array {
		if len(b) < 4 || binary.LittleEndian.Uint32(b) > uint32(q.Max) {
			return nil, false
		}
		n, b = int(binary.LittleEndian.Uint32(b)), b[4:]
	}
	size := n * q.elem.minBytes
	if size > len(b) {
		return nil, false
	}
	if q.Kind == String {
		if text := q.Text(r); *text != string(b[:n]) {
			*text = string(b[:n])
		}
		return b[n:], true
	}
	q.Resize(r, n)
	if q.elem.dense && q.Elem.clean {
		copy(q.Index(r, 0).bytes(uintptr(size)), b)
		return b[size:], true
	}
	for i := range n {
		b, ok = q.elem.Read(b, q.Index(r, i))
		if !ok {
			q.Resize(r, i)
			return nil, false
		}
	}
	return b, true
}
