// Package entrain makes a game multiplayer. The game is plain structs and one
// Step function, written against package sim. A [Server] runs it and is the
// truth; a [Client] sends input and gets a world to draw.
//
// The same rules run under each [Mode], over any transport, natively and in a
// browser. Package host wraps a server in a process with rooms and a web page,
// and package gametest runs a whole match on a virtual clock.
package entrain

import (
	"fmt"
	"strings"
	"time"

	"github.com/entrain/entrain/sim"
)

// None is the duration that means none at all, in a config where 0 means the
// default.
const None time.Duration = -1

// A Mode is a kind of netcode. The server picks it and clients learn it when
// they join.
type Mode int

const (
	// Predicted sends state. The local player is predicted, everyone else is
	// interpolated, and shots are lag compensated.
	Predicted Mode = iota
	// Delayed sends state and predicts nothing: everyone sees the same world.
	Delayed
	// Lockstep sends inputs. Every client runs every tick on the same ones, so
	// traffic does not grow with the world. Rules must be deterministic.
	Lockstep
	// Rollback is Lockstep in which a client runs ahead on guessed inputs and
	// re-runs the ticks that it guessed wrong.
	Rollback
)

var modeNames = [...]string{"predicted", "delayed", "lockstep", "rollback"}

// String returns the mode's name in lower case.
func (m Mode) String() string {
	if m < 0 || int(m) >= len(modeNames) {
		return fmt.Sprintf("Mode(%d)", int(m))
	}
	return modeNames[m]
}

// MarshalText returns the mode's name.
func (m Mode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText reads a mode's name, in any letter case.
func (m *Mode) UnmarshalText(text []byte) error {
	for i, name := range modeNames {
		if strings.EqualFold(string(text), name) {
			*m = Mode(i)
			return nil
		}
	}
	return fmt.Errorf("entrain: no mode is called %q: use %s", text, strings.Join(modeNames[:], ", "))
}

// A Status is the stage that a client has reached.
type Status int

const (
	// Connecting lasts until the server first admits the client.
	Connecting Status = iota
	// Loading lasts until the match has begun and all that was in sight has
	// arrived. In a large world, view and input already work meanwhile. It comes
	// again after the rules call Load, and lasts until the match goes on with the new level.
	Loading
	// Playing is the normal state.
	Playing
	// Reconnecting means that the connection was lost and the client is trying
	// to get its seat back. The view holds still.
	Reconnecting
	// Closed is final. Update says why.
	Closed
)

var statusNames = [...]string{"connecting", "loading", "playing", "reconnecting", "closed"}

// String returns the status's name in lower case.
func (s Status) String() string {
	if s < 0 || int(s) >= len(statusNames) {
		return fmt.Sprintf("Status(%d)", int(s))
	}
	return statusNames[s]
}

// An Event is something that the rules emitted or announced.
type Event struct {
	_ struct{}

	ID    uint64     // the same on every machine, and in a retraction
	Tick  uint64     // in which it happened
	Cause sim.Player // as given to Emit or Announce
	Value any        // a value of one of the game's event types
}
