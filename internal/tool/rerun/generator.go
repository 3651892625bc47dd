package rerun

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/inputsync/turns"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/sim"
)

// A Script is a gametest.Script with its types erased.
type Script func(w *schema.World, tick uint64, p core.Player) (input schema.Ref, commands []any)

// How many ticks pass, on average, before a random player does each thing.
const (
	inputEvery   = 8
	commandEvery = 10
	adminEvery   = 60
	dropEvery    = 300
	leaveEvery   = 300
	returnEvery  = 20
)

// A generator makes up the turns of a match. The scripts have the first seats.
type generator struct {
	plan    *schema.Plan
	rng     *rand.Rand
	scripts []Script
	seats   []core.Player // who has each, or had it last
	turn    core.Turn
}

func newGenerator(plan *schema.Plan, rng *rand.Rand, scripts []Script, random int) *generator {
	return &generator{plan: plan, rng: rng, scripts: scripts, seats: make([]core.Player, len(scripts)+random)}
}

func (c *generator) once(in int) bool { return c.rng.IntN(in) == 0 }

// next makes the turn that follows the state w.
func (c *generator) next(w *schema.World) error {
	turns.Predict(c.plan, &c.turn)
	for seat := range c.seats {
		c.joinOrLeave(seat)
	}
	slices.SortFunc(c.turn.Left, func(a, b core.Member) int { return cmp.Compare(a.Player, b.Player) })
	if len(c.seats) > len(c.scripts) && c.once(adminEvery) {
		c.randomCommand(w, 0, schema.AdminCommand)
	}
	for i, m := range c.turn.Members {
		switch seat := m.Player.Seat() - 1; {
		case seat < len(c.scripts):
			if err := c.follow(c.scripts[seat], w, i); err != nil {
				return err
			}
		case !m.Connected:
			c.plan.Input.Relax(c.turn.Input(i))
		default:
			c.act(w, i)
		}
	}
	slices.SortStableFunc(c.turn.Commands, func(a, b core.Command) int { return cmp.Compare(a.Player, b.Player) })
	return nil
}

func (c *generator) joinOrLeave(seat int) {
	last := c.seats[seat]
	i, seated := c.turn.Find(last)
	switch {
	case last == 0:
		c.join(core.NewPlayer(seat+1, 0))
	case seat < len(c.scripts):
	case !seated:
		if c.once(returnEvery) {
			c.join(core.NewPlayer(seat+1, last.Generation()+1))
		}
	case c.once(leaveEvery):
		c.turn.Leave(i)
	case c.turn.Members[i].Connected:
		c.turn.Members[i].Connected = !c.once(dropEvery)
	default:
		c.turn.Members[i].Connected = c.once(returnEvery)
	}
}

func (c *generator) join(p core.Player) {
	c.seats[p.Seat()-1] = p
	id := core.Identity{Account: fmt.Sprint("account", p), Name: fmt.Sprint("Player ", p.Seat())}
	c.turn.Join(core.Member{Player: p, Identity: id, Connected: true}, c.plan.Input.Neutral)
}

// follow has the ith member do what a script says.
func (c *generator) follow(s Script, w *schema.World, i int) error {
	p := c.turn.Members[i].Player
	input, commands := s(w, c.turn.Tick, p)
	c.plan.Input.Pack(c.turn.Input(i), input)
	for _, command := range commands {
		data, err := c.plan.Encode(command, schema.Command|schema.AdminCommand)
		if err != nil {
			return fmt.Errorf("tick %d: the script of player %d: %w", c.turn.Tick, p, err)
		}
		sender := p
		if c.plan.Messages[data[0]].Use == schema.AdminCommand {
			sender = 0
		}
		c.turn.Commands = append(c.turn.Commands, core.Command{Player: sender, Data: data})
	}
	return nil
}

// act has the ith member play at random.
func (c *generator) act(w *schema.World, i int) {
	if in := c.plan.Input; c.once(inputEvery) {
		value := in.New()
		in.Randomize(value, c.rng)
		in.Pack(c.turn.Input(i), value)
	}
	if c.once(commandEvery) {
		c.randomCommand(w, c.turn.Members[i].Player, schema.Command)
	}
}

// randomCommand sends a random command of a use, if the game has any.
func (c *generator) randomCommand(w *schema.World, sender core.Player, use schema.Use) {
	types := slices.DeleteFunc(slices.Clone(c.plan.Messages), func(m *schema.Message) bool { return m.Use != use })
	if len(types) == 0 {
		return
	}
	m := types[c.rng.IntN(len(types))]
	ref := m.New()
	m.Randomize(ref, c.rng)
	value := reflect.ValueOf(m.Pointer(ref)).Elem()
	c.aim(value, w, sender)
	if data, err := c.plan.Encode(value.Interface(), use); err == nil { // no client could send it otherwise
		c.turn.Commands = append(c.turn.Commands, core.Command{Player: sender, Data: data})
	}
}

// aim points most of the exported IDs and players in v at ones that exist, since
// rules ignore a command that names nothing.
func (c *generator) aim(v reflect.Value, w *schema.World, sender core.Player) {
	switch {
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			c.aim(v.Field(i), w, sender)
		}
	case v.Kind() == reflect.Array || v.Kind() == reflect.Slice:
		for i := range v.Len() {
			c.aim(v.Index(i), w, sender)
		}
	case !v.CanSet() || c.once(8):
	case v.Type() == reflect.TypeFor[sim.ID]():
		v.SetUint(uint64(c.pickRow(w, sender)))
	case v.Type() == reflect.TypeFor[sim.Player]():
		v.SetUint(uint64(c.seats[c.rng.IntN(len(c.seats))]))
	}
}

// pickRow returns a row of any table, or 0. Half of the time it is one of p's own, if p has any.
func (c *generator) pickRow(w *schema.World, p core.Player) core.ID {
	var all, own []core.ID
	for _, t := range w.Tables {
		for i := 0; !t.Single && i < len(t.IDs); i++ {
			all = append(all, t.IDs[i])
			if t.Metas[i].Owner == p {
				own = append(own, t.IDs[i])
			}
		}
	}
	if len(own) > 0 && c.once(2) {
		all = own
	}
	if len(all) == 0 {
		return 0
	}
	return all[c.rng.IntN(len(all))]
}
