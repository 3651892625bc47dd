package record

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session/pace"
	"github.com/entrain/entrain/internal/view/present"
)

// What a recorder spends. A reader assumes none of it.
const (
	// Key frames are as frequent as two rates allow, in the file and before compression, within these bounds.
	minKeySeconds, maxKeySeconds = 5, 60
	keyBytesPerSecond            = 4 << 10
	rawKeyBytesPerSecond         = 16 << 10
	// From so many bytes on, a whole state is kept, and later key frames hold only the rows that differ from it.
	largeState = 64 << 10
	// After hashing n times hashedPerTick numbers, it hashes again in the nth tick.
	hashedPerTick = 256 << 10
)

const hashBytes = 2

// A Recorder writes a replay, with one Write for each tick, so that a crash loses
// nothing that was recorded. After a failed write it does nothing.
//
// A tick that calls Seen needs the snapshots before it as well as the state. So
// once the rules have looked back, each key frame goes on for as many snapshots as
// they can reach, with the ticks between in which rows came or went.
type Recorder struct {
	to  io.Writer
	err error
	Preamble
	turns   turnCoder
	players map[core.Player]recordedPlayer
	count   int // of player records

	out       []byte       // records that are still to be written
	unchecked *xxh3.Hasher // of those written since the last check
	body      []byte       // scratch
	state     []byte       // scratch

	live     *schema.World // as Tick last had it; nil once closed
	hasher   *stored.WorldHasher
	hash     uint64 // of its state, at hashed
	hashed   uint64
	nextHash uint64

	looksBack bool          // the rules have called Seen with effect
	base      *schema.World // the key frame's last state
	sequels   uint64        // that it still needs
	keyBytes  int           // that it has taken
	rawBytes  int           // likewise, before compression
	keyed     uint64        // its last tick

	whole      *schema.World // the last whole state, if the next key frame is to be coded against it
	wholeBytes int           // that it took before compression
}

// A recordedPlayer is a player's latest player record.
type recordedPlayer struct {
	number   int
	identity core.Identity
}

// NewRecorder starts a replay from the state after turn.Tick.
func NewRecorder(w io.Writer, h Header, world *schema.World, turn *core.Turn) *Recorder {
	plan := world.Plan
	r := &Recorder{to: w, live: world, unchecked: xxh3.New(), players: map[core.Player]recordedPlayer{}}
	r.Preamble = Preamble{
		Game: plan.Name, Version: plan.Version, Mode: h.Timing.Mode, Seed: h.Seed, Setup: h.Setup, shapes: shapesOf(plan),
		Cadence: pace.Cadence{Rate: pace.Rate(plan.TickRate), SendRate: min(max(h.Timing.SendRate, 1), plan.TickRate)},
	}
	r.hasher = stored.NewWorldHasher(plan, r.world)
	r.hasher.Sum(world)
	r.depth = present.RewindDepth(r.Cadence, max(h.Timing.MaxRewind, 0))
	r.turns = turnCoder{plan: plan, commands: r.commands}
	r.out = binary.LittleEndian.AppendUint32([]byte(magic), version)
	r.put(headerRecord, r.encode())
	r.turns.append(nil, turn, Step{}, nil, r.playerNumber)
	r.turns.turn.Tick = turn.Tick
	r.putKey()
	r.check(checkRecord, "")
	return r
}

// Tick records the step that has just made world.
func (r *Recorder) Tick(world *schema.World, turn *core.Turn, step Step) {
	if r.err != nil || r.live == nil {
		return
	}
	r.live, r.looksBack = world, r.looksBack || len(step.Rewound) > 0
	var hash []byte
	if turn.Tick >= r.nextHash {
		r.hash, r.hashed = r.hasher.Sum(world), turn.Tick
		r.nextHash = turn.Tick + 1 + uint64(r.hasher.Numbers/hashedPerTick)
		hash = binary.LittleEndian.AppendUint16(make([]byte, 0, hashBytes), uint16(r.hash))
	}
	r.body = r.turns.append(r.body[:0], turn, step, hash, r.playerNumber)
	r.put(tickRecord, r.body)
	for _, m := range turn.Left {
		delete(r.players, m.Player)
	}
	if _, due := r.Due(turn.Tick); due {
		r.keep(turn.Tick)
	} else if r.sequels > 0 && rowsCameOrWent(world, turn.Tick) {
		r.putState(sequelRecord, r.base)
		r.base.Set(r.live)
	}
	if r.keyed == turn.Tick || turn.Tick%uint64(r.Rate) == 0 {
		r.check(checkRecord, "")
	} else {
		_, _ = r.unchecked.Write(r.out) // a hash takes everything
		r.flush()
	}
}

// Close ends the replay and returns the first error in writing it. It does not
// close the writer, and may be called again. It reads the world that Tick last had.
func (r *Recorder) Close() error {
	if r.err == nil && r.live != nil {
		// A last key frame lets a mismatch near the end be named, but the world may
		// have been left halfway through a step that panicked.
		if tick := r.turns.turn.Tick; r.keyed != tick && r.hashed == tick && r.hash == r.hasher.Sum(r.live) {
			r.putKey()
		}
		r.check(endRecord, farewell)
	}
	r.live = nil
	return r.err
}

// keep writes the state at a snapshot, if a key frame needs it or is due.
func (r *Recorder) keep(tick uint64) {
	switch seconds := min(max(r.keyBytes/keyBytesPerSecond, r.rawBytes/rawKeyBytesPerSecond, minKeySeconds), maxKeySeconds); {
	case r.sequels > 0:
		r.sequels--
		r.putState(sequelRecord, r.base)
	case tick-r.keyed >= uint64(seconds)*uint64(r.Rate):
		r.putKey()
		if r.looksBack {
			r.sequels = r.depth
		}
	}
	if r.sequels > 0 {
		if r.base == nil {
			r.base = r.live.Plan.NewWorld()
		}
		r.base.Set(r.live)
	}
}

func rowsCameOrWent(w *schema.World, tick uint64) bool {
	return slices.ContainsFunc(w.Tables, func(t schema.Rows) bool { return len(t.Removed) > 0 || t.BornSince(tick) < len(t.IDs) })
}

// putKey starts a key frame. The next one is whole again once this one has taken half as much as a whole one.
func (r *Recorder) putKey() {
	r.keyBytes, r.rawBytes = 0, 0
	r.putState(keyRecord, r.whole)
	switch {
	case r.whole == nil && r.rawBytes >= largeState:
		r.whole, r.wholeBytes = r.live.Plan.NewWorld(), r.rawBytes
		r.whole.Set(r.live)
	case 2*r.rawBytes > r.wholeBytes:
		r.whole = nil
	}
}

// putState adds a record of the tick and, compressed, the members with their
// inputs and the state.
func (r *Recorder) putState(kind uint64, base *schema.World) {
	last := &r.turns.turn
	whole := turnCoder{plan: r.turns.plan}
	r.state = whole.append(r.state[:0], &core.Turn{Members: last.Members, Inputs: last.Inputs}, Step{}, nil, r.playerNumber)
	r.state = r.world.AppendWorld(r.state, r.live, base)

	r.body = stored.AppendUint(r.body[:0], last.Tick)
	if kind == keyRecord && base != nil {
		r.body = append(r.body, 1)
	} else if kind == keyRecord {
		r.body = append(r.body, 0)
	}
	r.body = appendDeflated(r.body, r.state)
	r.put(kind, r.body)
	r.keyed, r.keyBytes, r.rawBytes = last.Tick, r.keyBytes+len(r.body), r.rawBytes+len(r.state)
}

// playerNumber returns the number of m's player record, which it adds if need be.
func (r *Recorder) playerNumber(m core.Member) int {
	e, ok := r.players[m.Player]
	if !ok || !sameIdentity(e.identity, m.Identity) {
		e = recordedPlayer{r.count, m.Identity}
		r.players[m.Player] = e
		r.count++
		r.put(playerRecord, stored.AppendIdentity(stored.AppendUint(nil, m.Player), m.Identity))
	}
	return e.number
}

func (r *Recorder) put(kind uint64, body []byte) {
	r.out = append(binary.AppendUvarint(r.out, uint64(len(body))<<kindBits|kind), body...)
}

// check adds a record with the checksum of all since the last such, and flushes.
func (r *Recorder) check(kind uint64, suffix string) {
	_, _ = r.unchecked.Write(r.out)
	r.body = append(binary.LittleEndian.AppendUint32(r.body[:0], uint32(r.unchecked.Sum64())), suffix...)
	r.put(kind, r.body)
	r.unchecked.Reset()
	r.flush()
}

func (r *Recorder) flush() {
	if _, err := r.to.Write(r.out); err != nil {
		r.err = fmt.Errorf("entrain: writing the replay: %w", err)
	}
	r.out = r.out[:0]
}
