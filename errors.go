package entrain

import "github.com/entrain/entrain/internal/wire"

// Why a client or a match came to an end. The errors that Update and Serve
// return match one of these with errors.Is, and their text says more.
var (
	// ErrEnded means that the rules called End. The view holds the last state,
	// unless Reason says that it did not arrive in time.
	ErrEnded error = wire.Ended
	// ErrClosed means that this client or server was closed by its own program.
	ErrClosed error = wire.Closed
	// ErrShutdown means that the server was closed.
	ErrShutdown error = wire.Shutdown
	// ErrKicked means that the server called Kick.
	ErrKicked error = wire.Kicked
	// ErrRefused means that Admit, or whatever hosts the match, said no.
	ErrRefused error = wire.Refused
	// ErrFull means that no seat was free.
	ErrFull error = wire.Full
	// ErrIncompatible means that client and server are different builds.
	ErrIncompatible error = wire.Incompatible
	// ErrPing means that the round trip stayed above MaxPing.
	ErrPing error = wire.Ping
	// ErrReplaced means that another client resumed this one's seat, or signed in with its account.
	ErrReplaced error = wire.Replaced
	// ErrConnection means that the server could not be reached, or not again
	// before the seat was given up; or that the client fell so far behind that it
	// would miss an announcement, which Reason then says.
	ErrConnection error = wire.Connection
	// ErrProtocol means that the other end sent something that makes no sense.
	ErrProtocol error = wire.Protocol
	// ErrRules means that the rules panicked or Prepare failed, here or on the server.
	ErrRules error = wire.Rules
)

// ErrBusy is returned by Send while too many commands are waiting, or a match is
// moving. The command was not taken; a later one may be.
var ErrBusy = wire.ErrBusy

// Reason returns the part of a final error that was written for the player: what
// was given to Kick, what Admit returned, or what differs between two builds.
// For any other error it returns the error's text.
func Reason(err error) string { return wire.Reason(err) }
