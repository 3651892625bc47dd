package rerun

import (
	"fmt"
	"slices"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
)

// A partialCheck runs steps as a predicting client would, without an engine.
type partialCheck struct {
	key    core.Key
	clears clearing
	known  *schema.World
	worlds [2]*schema.World
}

func newPartialCheck(like *schema.World, key core.Key, clears clearing) *partialCheck {
	return &partialCheck{key, clears, like.Sibling(), [2]*schema.World{like.Sibling(), like.Sibling()}}
}

// run steps twice from what the ith member of a turn knows of the world before it.
func (c *partialCheck) run(w *schema.World, whole *core.Turn, i int) error {
	p := whole.Members[i].Player
	what := fmt.Sprintf("tick %d, as a partial step of player %d, in which hidden fields are zero and unseen rows absent", whole.Tick, p)
	if err := c.learn(w, p); err != nil {
		return fmt.Errorf("tick %d: in Sight or VisibleTo: %w", whole.Tick, err)
	}
	turn := c.narrow(whole, p)
	var outcomes [2]outcome
	for k, world := range c.worlds {
		m := machine{world, rules.NewPartialRunner(w.Plan, p, c.key.For(p))}
		world.Set(c.known)
		c.clears.before(run(k), world)
		if err := m.runner.Step(world, turn); err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		outcomes[k] = m.outcome()
	}
	return compareOutcomes(what, outcomes[0], outcomes[1])
}

// learn makes known the part of w that p is sent.
func (c *partialCheck) learn(w *schema.World, p core.Player) (err error) {
	defer rules.Catch(&err)
	c.known.Set(w)
	for k := range c.known.Tables {
		t, sent := &c.known.Tables[k], []core.ID(nil)
		for i, id := range t.IDs {
			if isSent(w, &w.Tables[k], i, p) {
				sent = append(sent, id)
			}
		}
		t.NoteAll()
		t.Store.Align(&core.RowSet{All: true}, sent)
		for i, m := range t.Metas {
			t.Conceal(t.Row(i), m.Owner == p)
		}
	}
	return nil
}

// isSent reports whether p is sent the ith row of a table of w.
func isSent(w *schema.World, t *schema.Rows, i int, p core.Player) bool {
	switch {
	case t.Single:
		return true
	case t.Tag.Has(schema.Server):
		return false
	case t.Metas[i].Owner == p:
		return true
	case t.Tag.Has(schema.Owner), w.Plan.Sight != nil && t.Dimensions() > 0 && !rules.InSight(w, p, t.Place(t.Row(i)), t.Dimensions()):
		return false
	}
	return t.VisibleTo == nil || t.VisibleTo(t.Store.At(i), w, p)
}

// narrow returns the turn as p's client has it: p's own input and commands, and the
// inputs of those who own rows that every client predicts.
func (c *partialCheck) narrow(whole *core.Turn, p core.Player) *core.Turn {
	turn, in := &core.Turn{Tick: whole.Tick}, c.known.Plan.Input
	for i, m := range whole.Members {
		words := slices.Clone(whole.Input(i))
		if m.Player == p {
			turn.Seat(core.Member{Player: p, Identity: m.Identity, Connected: true}, words)
		} else if c.ownsPredicted(m.Player) {
			in.Censor(words)
			in.Release(words)
			turn.Seat(core.Member{Player: m.Player, Connected: true}, words)
		}
	}
	turn.Commands = slices.DeleteFunc(slices.Clone(whole.Commands), func(c core.Command) bool { return c.Player != p })
	return turn
}

func (c *partialCheck) ownsPredicted(p core.Player) bool {
	return slices.ContainsFunc(c.known.Tables, func(t schema.Rows) bool {
		return t.Tag.Has(schema.Predict) && slices.ContainsFunc(t.Metas, func(m core.Meta) bool { return m.Owner == p })
	})
}
