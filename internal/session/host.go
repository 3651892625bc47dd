package session

import (
	"sync/atomic"

	"github.com/entrain/entrain/internal/wire"
)

// A Host is what a match has around it: other rooms, and a place for profiles. Its
// methods must not block. Each sees to it that done is called, from any goroutine. An
// error that is a [wire.Ending] is told to the player; after any other, its client dials again.
type Host interface {
	// Fetch takes an account's profile for a stay in this match, and frees it from any other.
	// With polite set it leaves a profile that another room has, and fails.
	Fetch(account, stay string, polite bool, done func(profile []byte, err error))
	// Direct has another room expect an invitee, and gives that room's exact name.
	Direct(room string, who Invitee, done func(room string, err error))
	// Changed asks for a save soon: a stay is over, or an invitee has joined.
	Changed()
}

// An answer is the outcome of work that is done outside the match. It is nil until then.
type answer[T any] struct{ atomic.Pointer[outcome[T]] }

type outcome[T any] struct {
	value T
	err   error
}

func (a *answer[T]) give(value T, err error) { a.Store(&outcome[T]{value, err}) }

// endingOf returns what to tell a player of a host's error.
func endingOf(err error) *wire.Ending {
	if e, ok := err.(*wire.Ending); ok { //nolint:errorlint // a wrapped one is not meant for the player
		return e
	}
	return &wire.Ending{Code: wire.Moved}
}
