package schema

import (
	"unsafe"

	"github.com/entrain/entrain/internal/core"
)

// PackRows is Pack, with the meta as a last word, for consecutive rows of a table from
// the ith on, as many as words has room for. It writes no tails. It goes field by field,
// so that it decides how to read each once and not for every row.
func (f *Form) PackRows(words []int64, t *Rows, i int) {
	width := len(f.Fields) + 1
	for k := range f.Fields {
		field, column := &f.Fields[k], words[k:]
		switch p := t.Row(i).add(field.offset).p; field.kind {
		case Bool, Uint8:
			loadColumn[uint8](column, width, p, t.size)
		case Int8:
			loadColumn[int8](column, width, p, t.size)
		case Uint16:
			loadColumn[uint16](column, width, p, t.size)
		case Int16:
			loadColumn[int16](column, width, p, t.size)
		case Int32:
			loadColumn[int32](column, width, p, t.size)
		case Int64, Uint64, Fixed:
			loadColumn[int64](column, width, p, t.size)
		default:
			for at, offset := 0, uintptr(0); at < len(column); at, offset = at+width, offset+t.size {
				column[at] = load(field.kind, unsafe.Add(p, offset))
			}
		}
		for at := 0; field.rounded && at < len(column); at += width {
			column[at] = field.round(column[at])
		}
	}
	metaColumn(words[width-1:], uint(width), t.Metas[i:])
}

//go:noinline
func metaColumn(column []int64, width uint, metas []core.Meta) {
	for i, at := 0, uint(0); at < uint(len(column)) && i < len(metas); i, at = i+1, at+width {
		column[at] = metas[i].Word()
	}
}

// loadColumn is not inlined, so that its loop has the registers to itself.
//
//go:noinline
func loadColumn[T int8 | uint8 | int16 | uint16 | int32 | int64](column []int64, width int, first unsafe.Pointer, size uintptr) {
	for at, offset := uint(0), uintptr(0); at < uint(len(column)); at, offset = at+uint(width), offset+size {
		column[at] = int64(*(*T)(unsafe.Add(first, offset)))
	}
}
