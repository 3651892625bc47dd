package vet

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

type (
	// A Position is a place in a source file.
	Position = flow.Position
	// A Call is a place on the way to a finding, and the function that it is in.
	Call = flow.Link
	// A Kind is a class of finding, as a word for scripts.
	Kind = flow.Kind
)

// The kinds of finding beyond those of package flow.
const (
	badState Kind = "schema"
	noReason Kind = "allow"
)

// A Finding is one fault, at the place where it is committed.
type Finding struct {
	Position
	Kind    Kind   `json:"kind"`
	Message string `json:"message"`
	Fix     string `json:"fix"`
	// Chain starts where the game is given its hook, and lists each call from
	// there to the fault.
	Chain []Call `json:"chain,omitempty"`
}

// String returns the finding as lines for a terminal, without a final newline.
func (f Finding) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s\n\tfix: %s", f.Position, f.Message, f.Fix)
	for _, call := range slices.Backward(f.Chain[min(1, len(f.Chain)):]) {
		fmt.Fprintf(&b, "\n\tfrom %s at %s", call.Function, call.Position)
	}
	return b.String()
}

// Relative returns the finding with the files under dir named relative to it.
func (f Finding) Relative(dir string) Finding {
	shorten := func(p *Position) {
		if rel, err := filepath.Rel(dir, p.File); err == nil && filepath.IsLocal(rel) {
			p.File = rel
		}
	}
	shorten(&f.Position)
	f.Chain = slices.Clone(f.Chain)
	for i := range f.Chain {
		shorten(&f.Chain[i].Position)
	}
	return f
}

// IsFault is false for a finding that only says what was not checked.
func (f Finding) IsFault() bool { return f.Kind != flow.Unfollowed }

// key is equal for two reports of one fault.
func (f Finding) key() string {
	return f.Position.String() + " " + string(f.Kind)
}

const unfollowedFix = "check the rules with gametest.CheckDeterminism, and then excuse this line with //" + allowDirective

var advice = map[Kind]struct{ harm, fix string }{
	flow.MapOrder:    {", whose order differs on every run", "range over slices.Sorted(maps.Keys(m)), or keep the items in a slice or a sim.Table"},
	flow.Clock:       {", which depends on the clock", "count time in ticks, with Tick.Number and Tick.Rate"},
	flow.Random:      {", which gives other numbers on every machine", "draw from Tick.Rand, or Tick.RandFor where a player's client should predict it; in Prepare, seed a generator from setup"},
	flow.Concurrency: {", whose timing differs on every run", "do the work in order within the step, or outside the rules and hand in the result with Server.Send"},
	flow.IO:          {", which reaches outside the match and repeats when a tick is run again", "bring data in through ServerConfig.Setup, embed or a command, and send it out with Tick.Announce and Server.OnTick"},
	flow.SharedWrite: {", which all matches share and no rollback restores", "keep it in the world, or in a local variable; copy a shared slice or map before changing it"},
	flow.SeenWrite:   {", whose world is read only", "look the row up by its ID in the present world, and change that"},
	flow.Fused:       {", which some processors fuse into one operation and others do not", "round the product with a conversion, as in float64(x*y) + z, or use package fixed"},
	flow.Unportable:  {", whose result differs between processors", "use package fixed, or Tick.Rand for random numbers"},
	flow.Unfollowed:  {", whose package was not followed: it exceeds vet's limit of work", unfollowedFix},
}

// explain puts a fault into words.
func explain(f flow.Fault) Finding {
	last := len(f.Chain) - 1
	a := advice[f.Kind]
	what := f.What
	if f.Kind == flow.MapOrder && strings.HasPrefix(what, "calls ") {
		what += " to range over a map"
	}
	return Finding{Position: f.Chain[last].Position, Kind: f.Kind, Message: f.Hook + " " + what + a.harm, Fix: a.fix, Chain: f.Chain[:last]}
}
