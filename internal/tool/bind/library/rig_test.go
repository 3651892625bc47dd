package library

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/sim"
)

// A caller is the other language. It plays a local match on a clock of its own.
type caller struct {
	t       testing.TB
	library *Library
	handle  int32
	out     []byte
	clock   []byte
	ms      float64
}

func body(kind abi.Section, index int, b []byte) []byte {
	header := le.AppendUint16(le.AppendUint16(le.AppendUint32(nil, uint32(len(b))), uint16(kind)), uint16(index))
	return slices.Concat(header, b, make([]byte, -len(b)&7))
}

func record[T any](kind abi.Section, index int, value T) []byte {
	return body(kind, index, flat.Of[T]().Append(nil, schema.RefOf(&value)))
}

func newCaller[W, I any](t testing.TB, g sim.Game[W, I]) *caller {
	c := &caller{t: t, library: New(g), out: make([]byte, 1<<16), clock: record(abi.SectionClock, 0, 0.0)}
	c.library.Host = Host[W, I](nil)
	return c
}

func (c *caller) opening(sections ...[]byte) []byte {
	return slices.Concat(record(abi.SectionBuild, 0, c.library.shape.Build), slices.Concat(sections...))
}

// play opens a local match, and runs it for a second.
func (c *caller) play(mode abi.Mode) *caller {
	c.handle = c.library.Call(abi.CallOpen, 0, c.opening(record(abi.SectionLocal, 0, abi.Local{Mode: mode, Seed: 1})), c.out)
	for range 60 {
		c.frame()
	}
	return c
}

func (c *caller) why() string { return string(c.out[:bytes.IndexByte(c.out, 0)]) }

func (c *caller) must(call abi.Call, in []byte) []byte {
	size := c.library.Call(call, c.handle, in, c.out)
	if size < 0 {
		c.t.Fatalf("call %d failed with %d: %s", call, size, c.why())
	}
	return c.out[:size]
}

func (c *caller) fails(call abi.Call, in []byte, code abi.Code, why string) {
	c.t.Helper()
	if got := c.library.Call(call, c.handle, in, c.out); got != -int32(code) || !strings.Contains(c.why(), why) {
		c.t.Errorf("call %d gave %d, %q; want %d, %q", call, got, c.why(), -int32(code), why)
	}
}

func (c *caller) tick() []byte {
	c.ms += 1000.0 / 60
	le.PutUint64(c.clock[8:], math.Float64bits(c.ms))
	return c.clock
}

func (c *caller) frame() []byte { return c.must(abi.CallUpdate, c.tick()) }

// bodies returns those of a reply's sections of a kind.
func bodies(reply []byte, kind abi.Section) (all [][]byte) {
	for len(reply) > 0 {
		size := int(le.Uint32(reply))
		if abi.Section(le.Uint16(reply[4:])) == kind {
			all = append(all, reply[8:8+size])
		}
		reply = reply[8+(size+7)/8*8:]
	}
	return all
}
