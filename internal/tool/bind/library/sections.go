package library

import (
	"encoding/binary"
	"math"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/tool/bind/abi"
)

var le = binary.LittleEndian

const headerSize = 8

// A section is one part of a request.
type section struct {
	kind  abi.Section
	index uint16
	body  []byte
}

// cut splits the first section off a request. The last one need not be padded.
func cut(in []byte) (s section, rest []byte, err error) {
	if len(in) < headerSize || uint64(le.Uint32(in)) > uint64(len(in)-headerSize) {
		return s, nil, fail(abi.CodeInvalid, "the request is cut short: a section does not fit in its last %d bytes", len(in))
	}
	end := headerSize + int(le.Uint32(in))
	return section{abi.Section(le.Uint16(in[4:])), le.Uint16(in[6:]), in[headerSize:end]}, in[min(len(in), end+-end&7):], nil
}

// only returns the one section of a request, which must be of a kind.
func only(in []byte, kind abi.Section) (section, error) {
	s, rest, err := cut(in)
	if err == nil && (s.kind != kind || len(rest) > 0) {
		err = fail(abi.CodeInvalid, "this call takes one section, of kind %d", kind)
	}
	return s, err
}

func (s section) misplaced() error {
	return fail(abi.CodeInvalid, "this call takes no section of kind %d", s.kind)
}

// read decodes the body.
func (s section) read(t *flat.Type, into schema.Ref) error {
	if err := t.Read(s.body, into); err != nil {
		return fail(abi.CodeInvalid, "%v", err)
	}
	return nil
}

// number returns the float64 that the body starts with, which must be from 0 to a limit, and the rest.
func (s section) number(what string, limit float64) (float64, []byte, error) {
	if len(s.body) < 8 {
		return 0, nil, fail(abi.CodeInvalid, "%s takes 8 bytes, and %d were given", what, len(s.body))
	}
	v := math.Float64frombits(le.Uint64(s.body))
	if !(v >= 0 && v <= limit) {
		return 0, nil, fail(abi.CodeInvalid, "%s is %v: give a number from 0 to %v", what, v, limit)
	}
	return v, s.body[8:], nil
}

// The layouts of the records.
var (
	optionsType = flat.Of[abi.Options]()
	serverType  = flat.Of[abi.Server]()
	localType   = flat.Of[abi.Local]()
	stateType   = flat.Of[abi.State]()
	endingType  = flat.Of[abi.Ending]()
	eventType   = flat.Of[abi.Event]()
	statsType   = flat.Of[abi.Stats]()
	seatType    = flat.Of[abi.Seat]()
	linkType    = flat.Of[abi.Link]()
	floatType   = flat.Of[float64]()
)

// A reply is a list of sections.
type reply []byte

// begin appends a section's header. Append its body, and then call end with what this returned.
func (r *reply) begin(kind abi.Section, index int) (start int) {
	*r = le.AppendUint64(*r, uint64(kind)<<32|uint64(index)<<48)
	return len(*r)
}

func (r *reply) end(start int) {
	le.PutUint32((*r)[start-headerSize:], uint32(len(*r)-start))
	*r = flat.Pad(*r)
}

func (r *reply) bytes(kind abi.Section, index int, body []byte) {
	start := r.begin(kind, index)
	*r = append(*r, body...)
	r.end(start)
}

func (r *reply) value(kind abi.Section, index int, t *flat.Type, v schema.Ref) {
	start := r.begin(kind, index)
	*r = t.Append(*r, v)
	r.end(start)
}
