package core

// MaxSetup is the most bytes that a level's setup may take.
const MaxSetup = 1 << 20

// Tick is what the rules are handed. It exports nothing, so that sim.Tick,
// which is defined from it, shows only its own methods.
type Tick struct{ step Step }

// StepOf returns the data behind t.
func StepOf(t *Tick) *Step { return &t.step }

// Step is the data of the step that is running.
type Step struct {
	*Turn
	Rate   int
	Own    Player // whose partial step this is, or 0 in a whole step
	Ended  bool   // the rules asked for the match to end
	Loads  bool   // they asked for a new level
	Setup  []byte // of that level
	Values []any  // the decoded Commands
	Engine Engine

	Transfers []Transfer // that they asked for
}

// A Transfer sends a player to another room.
type Transfer struct {
	Player Player
	Room   string
}

// Engine is what the rules can ask of whoever is running them.
type Engine interface {
	// Input returns a pointer to the ith member's input, valid until the next call.
	Input(i int) any
	// Emit records an event, which is shown only once certain if final is set.
	Emit(cause Player, event any, final bool)
	// Profile returns the profile that p joins with, as a value of the game's type.
	Profile(p Player) any
	// Seen returns a pointer to the world as p saw it.
	Seen(p Player) any
	// Rand returns p's stream for this tick; the server's is the match's own.
	Rand(p Player) *Rand
}
