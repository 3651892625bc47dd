// Package depot is a library of rules for tests. It brings its own tables, hooks, rides and Scratch, and knows no world.
package depot

import "github.com/entrain/entrain/sim"

// A Depot has a cart that moves by 1 in each tick, and crates that ride it.
type Depot struct {
	Crates sim.Table[Crate]
	Carts  sim.Table[Cart]
	Weight int32 // of all crates
	Locked bool  // only its owner sees a crate

	Work  sim.Scratch[work] // exported, so that the bindings must leave it out
	steps uint32
}

// A Crate has the name of a type of the game's.
type Crate struct {
	X     float32 `net:"position"`
	Cart  sim.ID  `net:"rides=Carts"`
	wear  int32
	Trail []int16 `net:"max=3"` // the last places of its cart
}

// A Cart carries crates.
type Cart struct {
	X float32 `net:"position"`
}

// VisibleTo asks the crate's own depot.
func (*Crate) VisibleTo(d *Depot, _ sim.Player) bool { return !d.Locked }

type work struct {
	home  *Depot
	loads map[sim.ID][]*Crate // by cart
}

// Open adds the cart, which has the ID 1 if this is called in Init.
func (d *Depot) Open(x float32) { d.Carts.Add(Cart{x}) }

// Deliver puts a player's crate on the cart.
func (d *Depot) Deliver(p sim.Player) {
	d.Crates.AddFor(p, Crate{X: d.Carts.Get(1).X, Cart: 1})
}

// Loads returns the crates on each cart. It panics if another copy of the world has used the same Scratch.
func (d *Depot) Loads() map[sim.ID][]*Crate {
	w := d.Work.Get()
	if w.home == nil {
		*w = work{d, map[sim.ID][]*Crate{}}
	}
	if w.home != d {
		panic("two depots share a Scratch")
	}
	clear(w.loads)
	for _, c := range d.Crates.All() {
		w.loads[c.Cart] = append(w.loads[c.Cart], c)
	}
	return w.loads
}

// Step advances the depot by a tick.
func (d *Depot) Step() {
	d.steps, d.Weight = d.steps+1, 0
	loads := d.Loads()
	for id, cart := range d.Carts.All() {
		cart.X++
		for _, c := range loads[id] {
			c.X, c.wear = c.X+1, c.wear+1
			c.Trail = append(c.Trail[max(0, len(c.Trail)-2):], int16(cart.X))
			d.Weight += 10
		}
	}
}
