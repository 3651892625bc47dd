// Package record writes replays and plays them back. A replay holds each tick's
// turn, from which the rules make the match again; a hash of each state, to show
// that they did; and now and then a key frame, to start from.
//
// A file is "ENTRPLAY", the format's version in 32 bits, and then records. Each is
// a varint that holds its length above three bits of kind, and that many bytes.
// docs/formats.md specifies them. They share no code with the wire, which is free
// to change.
package record

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/history"
	"github.com/entrain/entrain/internal/wire"
)

const (
	magic   = "ENTRPLAY"
	version = 2
	// farewell closes the last record, so that a damaged file is not taken for a cut one.
	farewell = "ENTRDONE"
)

// The kinds of record. None is 0, since a crash may leave zeros at the end of a file.
const (
	headerRecord = iota + 1
	playerRecord // a player and an identity, which rosters refer to by number
	tickRecord
	keyRecord    // a whole state, which starts a key frame
	sequelRecord // the state at a later tick that Seen may need, which extends that key frame
	checkRecord  // a checksum of the bytes since the last
	endRecord    // the same, and the farewell

	kindBits = 3
)

// What is wrong with a replay.
var (
	ErrFormat     = errors.New("replay: the file cannot be read")
	ErrOtherRules = errors.New("replay: recorded with other rules")
	ErrMismatch   = errors.New("replay: the rules do not repeat the recording")
)

func formatError(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrFormat, fmt.Sprintf(format, args...))
}

// Header is what a server tells a recorder about its match.
type Header struct {
	Timing wire.Timing
	Seed   uint64
	Setup  []byte
}

// shapes describes the types that a replay holds values of.
type shapes struct{ world, input, commands *stored.Shape }

func shapesOf(plan *schema.Plan) shapes {
	return shapes{stored.WorldShape(plan), stored.InputShape(plan), stored.CommandShapes(plan)}
}

// Preamble is what a file says before its first tick.
type Preamble struct {
	Game, Version string
	Mode          wire.Mode
	pace.Cadence
	Seed  uint64
	Setup []byte

	depth uint64 // how many snapshots back Seen may look
	shapes
}

func (p *Preamble) encode() []byte {
	b := stored.AppendBlob(stored.AppendBlob(nil, p.Game), p.Version)
	for _, n := range [...]uint64{uint64(p.Mode), uint64(p.Rate), uint64(p.SendRate), p.depth, p.Seed} {
		b = stored.AppendUint(b, n)
	}
	return p.commands.Append(p.input.Append(p.world.Append(stored.AppendBlob(b, p.Setup))))
}

func (p *Preamble) read(r *stored.Reader) {
	p.Game, p.Version, p.Mode = r.Text(), r.Text(), wire.Mode(r.UpTo(uint64(wire.Rollback)))
	p.Rate = pace.Rate(r.UpTo(schema.MaxTickRate))
	p.SendRate = int(r.UpTo(uint64(p.Rate)))
	if p.SendRate == 0 {
		r.Fail()
	}
	p.depth, p.Seed, p.Setup = r.UpTo(history.Window), r.Uint(), r.Blob(wire.MaxSetup)
	p.shapes = shapes{r.Shape(), r.Shape(), r.Shape()}
}

// check returns an error that names a way in which a game is not the recorded one.
func (p *Preamble) check(plan *schema.Plan, now shapes) error {
	var change string
	switch {
	case p.Game != plan.Name:
		change = fmt.Sprintf("it is of the game %q, not %q", p.Game, plan.Name)
	case p.Version != plan.Version:
		change = fmt.Sprintf("it is of version %q, and this is %q", p.Version, plan.Version)
	case int(p.Rate) != plan.TickRate:
		change = fmt.Sprintf("TickRate was %d and is now %d", p.Rate, plan.TickRate)
	default:
		change = cmp.Or(now.world.Change(p.world), now.input.Change(p.input), now.commands.Change(p.commands))
	}
	if change != "" {
		return fmt.Errorf("%w: %s", ErrOtherRules, change)
	}
	return nil
}
