package abi_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/internal/tool/bind/library"
	"github.com/entrain/entrain/internal/tool/bind/shape"
	"github.com/entrain/entrain/sim"
)

// These have no padding, whose bytes are not promised.
type (
	world struct {
		Coins sim.Table[coin]
		Notes sim.Table[note]
		Motto string `net:"max=8"`
	}
	coin struct{ Worth int32 }
	note struct {
		Text  string    `net:"max=8"`
		Lines [][]int16 `net:"max=2"`
	}
	input struct{ Write bool }
)

var ragged = note{"new", [][]int16{{1, 2}, {-3}}}

// ledger fills its tables, and in one later tick removes, changes and adds a row of each.
var ledger = sim.Game[world, input]{
	Name: "ledger", Commands: []any{note{}}, Events: []any{note{}},
	Prepare: func(*world, []byte) error { return nil },
	Init: func(w *world, _ *sim.Tick[world, input]) {
		for worth := range int32(2) {
			w.Coins.Add(coin{worth + 1})
			w.Notes.Add(note{Text: "old"})
		}
		w.Motto = "go"
	},
	Step: func(w *world, t *sim.Tick[world, input]) {
		if t.Number() != 30 {
			return
		}
		const p = sim.Player(1)
		w.Coins.Remove(1)
		w.Coins.Get(2).Worth = -1
		w.Coins.AddFor(p, coin{3})
		w.Notes.Remove(1)
		w.Notes.Get(2).Text = "changed"
		w.Notes.AddFor(p, ragged)
		t.Announce(p, ragged)
	},
}

var le = binary.LittleEndian

func section[T any](kind abi.Section, value T) []byte {
	body := flat.Of[T]().Append(nil, schema.RefOf(&value))
	return flat.Pad(slices.Concat(le.AppendUint64(nil, uint64(kind)<<32|uint64(len(body))), body))
}

// replies lists the bytes of the sections whose bodies are more than a record, in groups of 8.
func replies(t *testing.T) (lines []string) {
	plan, err := schema.Compile(ledger)
	if err != nil {
		t.Fatal(err)
	}
	l, out, handle := library.New(ledger), make([]byte, 1<<12), int32(0)
	l.Host = library.Host[world, input](nil)
	call := func(call abi.Call, request ...[]byte) int32 {
		result := l.Call(call, handle, slices.Concat(request...), out)
		if result < 0 {
			t.Fatalf("call %d failed: %s", call, out[:slices.Index(out, 0)])
		}
		return result
	}
	local := abi.Local{Setup: []byte("map"), Seed: 1, Mode: abi.ModeLockstep}
	handle = call(abi.CallOpen, section(abi.SectionBuild, shape.Of(plan).Build), section(abi.SectionLocal, local))
	lines = describe(out[:call(abi.CallView)])
	for frame := range 120 {
		if frame == 60 {
			call(abi.CallSend, section(abi.SectionCommand, ragged))
			lines = append(lines, describe(out[:call(abi.CallPending)])...)
		}
		lines = append(lines, describe(out[:call(abi.CallUpdate, section(abi.SectionClock, 17*float64(frame)))])...)
	}
	return lines
}

var described = map[abi.Section]string{
	abi.SectionSetup: "Setup", abi.SectionField: "Field", abi.SectionTable: "Table", abi.SectionEvent: "Event", abi.SectionCommand: "Command",
}

func describe(reply []byte) (lines []string) {
	for len(reply) > 0 {
		size, kind, index := int(le.Uint32(reply)), abi.Section(le.Uint16(reply[4:])), le.Uint16(reply[6:])
		body := reply[8:][:size]
		reply = reply[8+(size+7)/8*8:]
		// Rows that only may have changed can come in any frame.
		if described[kind] == "" || kind == abi.SectionTable && le.Uint64(body) == 0 {
			continue
		}
		if kind == abi.SectionEvent {
			clear(body[20:24]) // the padding after Cause
		}
		line := fmt.Sprintf("ledger Section%s %d:", described[kind], index)
		for word := range slices.Chunk(body, 8) {
			line += fmt.Sprintf(" %x", word)
		}
		lines = append(lines, line)
	}
	return lines
}
