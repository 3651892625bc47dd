package session

import "time"

// A Policy is all that a session does differently for one engine than for the other. Each
// engine declares its own, and nothing in this package asks for the mode.
type Policy struct {
	// ClientsSimulate says that every client runs whole steps. A client then gets the match's
	// random key, and makes the announcements itself. Sight hides nothing from it.
	ClientsSimulate bool
	// ViewTimes says that an input carries its view time, if the match allows a rewind.
	ViewTimes bool
	// ReserveBudget keeps half of a peer's burst from the reliable stream, so that a backlog
	// there does not starve the engine's own packets.
	ReserveBudget bool
	// UpdateOnPacket says that a packet should be read as it arrives, and not at the next tick.
	UpdateOnPacket bool

	// SkipIdleInputs lets a client stop sending while its input does not change.
	SkipIdleInputs bool
	// InputLife is how long after its tick an input is still repeated, or 0 for no limit.
	InputLife time.Duration
	// AckDelay is how long a client with no input to send may put off an acknowledgement.
	AckDelay time.Duration
}
