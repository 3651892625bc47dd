package schema

import (
	"encoding/binary"
	"errors"

	"github.com/entrain/entrain/internal/core"
)

// rowHeader is the bytes that an encoded state spends on a row's ID and meta.
const rowHeader = 8 + 4 + 1

// AppendState appends all of w's state, exactly. Each table is a four-byte count;
// then each row's ID as its distance from the last, its owner and its teleport
// count; then the rows as Form.Append writes them.
func (w *World) AppendState(b []byte) []byte {
	for k := range w.Tables {
		t := &w.Tables[k]
		b = binary.LittleEndian.AppendUint32(b, uint32(len(t.IDs)))
		var last core.ID
		for i, id := range t.IDs {
			b = binary.LittleEndian.AppendUint64(b, uint64(id-last))
			b = append(binary.LittleEndian.AppendUint32(b, uint32(t.Metas[i].Owner)), t.Metas[i].Warps)
			last = id
		}
		b = t.All.appendAll(b, t.Row(0), len(t.IDs), t.size)
	}
	return b
}

var errState = errors.New("the state is malformed")

// ReadState undoes AppendState, for bytes from anywhere that hold the state after
// the given tick. After an error, w is of no use.
func (w *World) ReadState(b []byte, tick uint64) error {
	for k := range w.Tables {
		var ok bool
		b, ok = w.Tables[k].readState(b, tick)
		if !ok {
			return errState
		}
	}
	if len(b) > 0 {
		return errState
	}
	return nil
}

func (t *Rows) readState(b []byte, tick uint64) (rest []byte, ok bool) {
	if len(b) < 4 {
		return nil, false
	}
	count, b := uint64(binary.LittleEndian.Uint32(b)), b[4:]
	if count > core.MaxRows || count*uint64(rowHeader+t.All.minBytes) > uint64(len(b)) || t.Single && count != 1 {
		return nil, false
	}
	var ids []core.ID
	var last core.ID
	for i := range int(count) {
		id := last + core.ID(binary.LittleEndian.Uint64(b[i*rowHeader:]))
		if birth, _, _ := id.Split(); id <= last || birth > tick {
			return nil, false
		}
		ids, last = append(ids, id), id
	}
	headers, b := b[:len(ids)*rowHeader], b[len(ids)*rowHeader:]
	for i, id := range ids {
		t.Store.Resize(i + 1) // row by row, so that memory follows the bytes that are really there
		h := headers[i*rowHeader:]
		t.IDs[i], t.Metas[i] = id, core.Meta{Owner: core.Player(binary.LittleEndian.Uint32(h[8:])), Warps: h[12]}
		b, ok = t.All.Read(b, t.Row(i))
		if !ok {
			return nil, false
		}
	}
	t.Store.Resize(len(ids))
	t.Commit()
	return b, true
}
