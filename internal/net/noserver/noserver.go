// Package noserver marks a refusal that came from something other than a game server. That may be
// a proxy whose server is restarting, so a client that has played dials again. The mark is in the
// reason's text, which also crosses the bindings.
package noserver

import (
	"errors"
	"strings"

	"github.com/entrain/entrain/transport"
)

const prefix = "no game server there: "

// Refusal returns such a refusal, given what answered and how.
func Refusal(what string) error { return &transport.RefusedError{Reason: prefix + what} }

// Is reports whether err is such a refusal.
func Is(err error) bool {
	refused, ok := errors.AsType[*transport.RefusedError](err)
	return ok && strings.HasPrefix(refused.Reason, prefix)
}
