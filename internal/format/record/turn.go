package record

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/schema"
)

// A turn starts with a byte that says which of these parts follow: the setup first, so
// that a file can be indexed without the game, and then the others in this order.
const (
	hasHash = 1 << iota
	hasRoster
	hasInputs
	hasCommands
	hasViewTimes
	hasSetup
	hasProfiles
)

// A view time's gaps are written as one number.
const (
	dryBit      = 1
	behindShift = 1
	aheadShift  = 4
	gapMask     = 7
	nextBit     = 1 << 7
)

// A turnCoder writes or reads each turn as its change from the one before.
type turnCoder struct {
	plan     *schema.Plan
	commands *stored.Shape
	turn     core.Turn // the last one
	before   core.Turn // scratch
}

// coast makes the turn what the next would be if nothing were written for it.
func (c *turnCoder) coast() {
	c.turn.Next()
	for i := range c.turn.Members {
		c.turn.Members[i].ViewTime = core.ViewTime{}
		c.plan.Input.Release(c.turn.Input(i))
	}
}

// reseat replaces the members. Those who stay keep their input, and others' words are 0.
func (c *turnCoder) reseat(members []core.Member) {
	c.before.Set(&c.turn)
	t := &c.turn
	t.Members, t.Inputs = append(t.Members[:0], members...), t.Inputs[:0]
	for _, m := range members {
		if i, ok := c.before.Find(m.Player); ok {
			t.Inputs = append(t.Inputs, c.before.Input(i)...)
		} else {
			t.Inputs = append(t.Inputs, make([]int64, len(c.plan.Input.Neutral))...)
		}
	}
}

func sameIdentity(a, b core.Identity) bool {
	return a.Account == b.Account && a.Name == b.Name && a.Team == b.Team && bytes.Equal(a.Data, b.Data)
}

func sameMember(a, b core.Member) bool {
	return a.Player == b.Player && a.Connected == b.Connected && sameIdentity(a.Identity, b.Identity)
}

// Step is what a tick did beside changing the world.
type Step struct {
	// Rewound lists, in order, the members whose view time Seen used.
	Rewound []core.Player
	// Loads says that the rules gave Setup to Load.
	Loads bool
	Setup []byte
}

// append appends t and its step, with its state's hash if there is one. playerNumber returns
// the number of a member's player record.
func (c *turnCoder) append(b []byte, t *core.Turn, step Step, hash []byte, playerNumber func(core.Member) int) []byte {
	c.coast()
	parts := len(b)
	b = append(b, 0)
	has := func(part byte, there bool) bool {
		if there {
			b[parts] |= part
		}
		return there
	}
	if has(hasSetup, step.Loads) {
		b = stored.AppendBlob(b, step.Setup)
	}
	if has(hasHash, len(hash) > 0) {
		b = append(b, hash...)
	}
	if has(hasRoster, len(t.Joined)+len(t.Left) > 0 || !slices.EqualFunc(c.turn.Members, t.Members, sameMember)) {
		b = appendMembers(appendMembers(b, t.Members, playerNumber), t.Left, playerNumber)
		b = stored.AppendUint(b, len(t.Joined))
		for _, p := range t.Joined {
			b = stored.AppendUint(b, p)
		}
		c.reseat(t.Members)
	}
	if has(hasInputs, !slices.Equal(c.turn.Inputs, t.Inputs)) {
		b = c.appendInputs(b, t.Inputs)
	}
	if has(hasCommands, len(t.Commands) > 0) {
		b = c.appendCommands(b, t.Commands)
	}
	if has(hasViewTimes, len(step.Rewound) > 0) {
		b = appendViewTimes(b, t, step.Rewound)
	}
	if has(hasProfiles, len(t.Profiles) > 0) {
		b = stored.AppendUint(b, len(t.Profiles))
		for _, f := range t.Profiles {
			b = stored.AppendProfile(stored.AppendUint(b, f.Player), c.plan.Profile, f.Data)
		}
	}
	return b
}

func appendMembers(b []byte, members []core.Member, playerNumber func(core.Member) int) []byte {
	b = stored.AppendUint(b, len(members))
	for _, m := range members {
		b = stored.AppendBool(stored.AppendUint(b, playerNumber(m)), m.Connected)
	}
	return b
}

// appendInputs appends, for each word that changes, its distance from the last
// such word and its change; and then 0.
func (c *turnCoder) appendInputs(b []byte, words []int64) []byte {
	last := -1
	for i, w := range words {
		if d := w - c.turn.Inputs[i]; d != 0 {
			b = binary.AppendVarint(stored.AppendUint(b, i-last), d)
			c.turn.Inputs[i], last = w, i
		}
	}
	return append(b, 0)
}

func (c *turnCoder) appendCommands(b []byte, commands []core.Command) []byte {
	b = stored.AppendUint(b, len(commands))
	for _, command := range commands {
		m, value := c.plan.Decode(command.Data, schema.Command|schema.AdminCommand)
		typ := slices.Index(c.plan.Messages, m)
		b = c.commands.Part(typ).AppendValue(stored.AppendUint(stored.AppendUint(b, command.Player), typ), value)
	}
	return b
}

func appendViewTimes(b []byte, t *core.Turn, rewound []core.Player) []byte {
	b = stored.AppendUint(b, len(rewound))
	for _, p := range rewound {
		i, _ := t.Find(p)
		vt := t.Members[i].ViewTime
		gaps := vt.Behind<<behindShift | vt.Ahead<<aheadShift
		if vt.Dry {
			gaps |= dryBit
		}
		if vt.Next {
			gaps |= nextBit
		}
		b = stored.AppendUint(stored.AppendUint(stored.AppendUint(b, i), t.Tick*core.Subticks-vt.At), uint64(gaps))
	}
	return b
}

// read moves on to the turn that r holds, whose members are among players, and
// returns its hash if it has one. If r fails, the turn is of no use.
func (c *turnCoder) read(r *stored.Reader, tick uint64, players []Player) (hash []byte) {
	c.coast()
	c.turn.Tick = tick
	parts := r.UpTo(2*hasProfiles - 1)
	if parts&hasSetup != 0 {
		r.Blob(core.MaxSetup) // the file's index has it
	}
	if parts&hasHash != 0 {
		hash = r.Bytes(hashBytes)
	}
	if parts&hasRoster != 0 {
		c.readRoster(r, players)
	}
	if parts&hasInputs != 0 {
		c.readInputs(r)
	}
	if parts&hasCommands != 0 {
		c.readCommands(r)
	}
	if parts&hasViewTimes != 0 {
		c.readViewTimes(r)
	}
	if parts&hasProfiles != 0 {
		c.readProfiles(r)
	}
	return hash
}

func (c *turnCoder) readProfiles(r *stored.Reader) {
	if c.plan.Profile == nil {
		r.Fail()
	}
	for n := r.Count(len(c.turn.Joined)); n > 0 && !r.Failed(); n-- {
		p := r.Player()
		data, _, _ := r.Profile(c.plan.Profile) // an error fails r
		c.turn.Profiles = append(c.turn.Profiles, core.Profile{Player: p, Data: data})
	}
}

func (c *turnCoder) readRoster(r *stored.Reader, players []Player) {
	members := readMembers(r, players)
	for i := 1; i < len(members); i++ {
		if members[i-1].Player >= members[i].Player {
			r.Fail()
		}
	}
	c.reseat(members)
	c.turn.Left = readMembers(r, players)
	for range r.Count(core.MaxSeats) {
		c.turn.Joined = append(c.turn.Joined, r.Player())
	}
}

// place reads a position in a list of n things, and reports whether it is one.
func place(r *stored.Reader, n int) (int, bool) {
	i := r.Uint()
	if i >= uint64(n) {
		r.Fail()
	}
	return int(i), !r.Failed()
}

func readMembers(r *stored.Reader, players []Player) (members []core.Member) {
	for range r.Count(core.MaxSeats) {
		if i, ok := place(r, len(players)); ok {
			members = append(members, core.Member{Player: players[i].Player, Identity: players[i].Identity, Connected: r.UpTo(1) == 1})
		}
	}
	return members
}

func (c *turnCoder) readInputs(r *stored.Reader) {
	for words := c.turn.Inputs; ; {
		gap := r.UpTo(uint64(len(words)))
		if gap == 0 {
			return
		}
		words[gap-1] += r.Int()
		words = words[gap:]
	}
}

func (c *turnCoder) readCommands(r *stored.Reader) {
	for range r.Count(r.Left()) {
		sender := r.Player()
		typ, ok := place(r, c.commands.Len())
		if !ok {
			return
		}
		m := c.plan.Messages[typ]
		value := m.New()
		if c.commands.Part(typ).ReadValue(value, r) != nil {
			return
		}
		data, err := c.plan.Encode(reflect.ValueOf(m.Pointer(value)).Elem().Interface(), m.Use)
		if err != nil {
			r.Fail()
		}
		c.turn.Commands = append(c.turn.Commands, core.Command{Player: sender, Data: data})
	}
}

func (c *turnCoder) readViewTimes(r *stored.Reader) {
	now := c.turn.Tick * core.Subticks
	for range r.Count(len(c.turn.Members)) {
		if i, ok := place(r, len(c.turn.Members)); ok {
			age, gaps := r.UpTo(now), uint8(r.UpTo(2*nextBit-1))
			c.turn.Members[i].ViewTime = core.ViewTime{
				At: now - age, Behind: gaps >> behindShift & gapMask, Ahead: gaps >> aheadShift & gapMask,
				Dry: gaps&dryBit != 0, Next: gaps&nextBit != 0,
			}
		}
	}
}
