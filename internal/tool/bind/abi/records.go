package abi

import "github.com/entrain/entrain/sim"

// Types has a value of each type of the ABI.
var Types = []any{
	Call(0), Section(0), Code(0), Status(0), Mode(0),
	Header{}, Options{}, Server{}, Local{}, QueueStatus{}, State{}, Ending{}, Table{}, Event{}, Stats{}, Seat{}, Link{},
}

// A Header begins a section.
type Header struct {
	Size    uint32 // of the body, without its padding
	Section Section
	Index   uint16
}

// Options configure a client. Zero is a good default for each.
type Options struct {
	Ticket    string  // Proves to the server who the player is, in at most 8 KiB.
	Resume    string  // Takes a seat back. If that is no longer held, the client joins as a new player.
	Data      []byte  // For the server's Admit, or else the player's identity: a name, a loadout. At most 768 bytes.
	HistoryMs float64 // How much of the past can be viewed, from 1 to 60,000 milliseconds. 0 is none.
	SendRate  int32   // Input packets a second. 0 is one a tick, and fewer while the player is idle.
	Spectator bool    // Asks to watch without a seat.
}

// A Server is where a native library connects by itself.
type Server struct {
	URL       string // The address of the game's page. Its query chooses the room.
	Transport string // The only transport to use, "udp" or "ws". If empty, it is the URL's parameter "transport", or else UDP if that works.
	RootCAs   string // Certificates in PEM that replace the system's roots for https://, unless it is empty.
	Insecure  bool   // Allows http:// to addresses on the internet, which exposes the ticket.
}

// Local asks for a match inside the library, which runs while its one client is updated. Zero is a good default for each field.
type Local struct {
	Name  string // The player's name.
	Setup []byte // For the game's Prepare.
	Seed  uint64 // Decides the rules' random streams. 0 draws one.
	Bots  int32  // Further players, for whom the rules must export func Bot(w *World, p sim.Player) Input.
	Mode  Mode   // The match's netcode. 0 is the predicted mode.
}

// A QueueStatus describes a client's wait in a server's queue, during which it is connecting. Closing the client cancels the wait.
type QueueStatus struct {
	Waiting   int32 // The number of players in the queue, this one included. It is 0 unless the client is in a queue.
	Party     int32 // How many of the client's party have come. It is 1 for a player who is alone.
	PartySize int32 // How many the party has in all.
}

// State is what a client says of itself in each frame.
type State struct {
	Tick     float64     // The time, in ticks, at which the view shows the local player.
	Progress float64     // How much of the world or the new level has arrived while loading, from 0 to 1.
	Player   sim.Player  // The local player: 0 while connecting, and for a spectator.
	Status   Status      // The stage that the client has reached.
	Mode     Mode        // The match's mode. It means nothing while connecting.
	Queue    QueueStatus // The wait in the queue that the URL names.
}

// An Ending is why a client or a connection stopped.
type Ending struct {
	Message string // All that is known.
	Reason  string // The part that was written for the player.
	Code    Code
}

// Table counts the rows that have changed in a table.
type Table struct {
	Removed, Added, Changed uint32
	Len                     uint32 // The rows that it has now.
}

// An Event is what every event has beside its value.
type Event struct {
	ID    uint64     // The same on every machine, and in a retraction.
	Tick  int        // The tick in which it happened.
	Cause sim.Player // The player that the rules gave as its cause.
}

// Stats describe a client's connection and the quality of play. Counters are totals, and bytes are those of Entrain's packets.
type Stats struct {
	Transport    string  // The connection's transport: "udp", "webrtc", "ws" or the like. It is empty while there is no connection.
	Desync       string  // The report of the last desync, with its first tick and field. It is empty if there was none.
	RttMs        float64 // The smoothed round trip, in milliseconds.
	JitterMs     float64 // How far samples stray from that round trip, in milliseconds.
	ViewDelayMs  float64 // How far the view of other players is behind the server, in milliseconds.
	InputDelayMs float64 // The milliseconds from an input to its effect on the view, beyond the next tick.
	Loss         float64 // The recent share of the server's packets that did not arrive, from 0 to 1.
	Speed        float64 // The speed of the match's clock: 1, or less while its server is overloaded.

	BytesIn        int // Bytes from the server.
	BytesOut       int // Bytes to the server.
	PacketsIn      int // Packets from the server.
	PacketsOut     int // Packets to the server.
	Snapshots      int // Snapshots received, or under input sync, sealed ticks.
	Frames         int // Updates while playing.
	DryFrames      int // Updates in which the view had run out of data.
	LateInputs     int // Inputs that reached the server after their tick, or never.
	ClampedRewinds int // Ticks in which the server's Seen gave a later moment than the view showed.
	Corrections    int // Times that a prediction was wrong and was run again.
	Rollbacks      int // Times that a guessed input was wrong.
	Replayed       int // Ticks run again for corrections and rollbacks.
	Desyncs        int // Times that a sealed tick made a world other than the server's.
}

// A Seat is the way back into a match.
type Seat struct {
	Resume string // The secret that takes this seat back, or empty if there is no seat. Whoever holds it can play as this player.
	Room   string // The name of the room. It is empty until the server has chosen one, and in a local match.
	// The ticket that a server with guest accounts has issued to this client, or empty if it has issued none.
	// Keep it, and give it as the ticket from then on: whoever holds it has the account.
	GuestTicket string
}

// A Link describes a connection that the caller carries.
type Link struct {
	Transport string // Its name, for Stats.
	MaxPacket int32  // The size in bytes above which a packet would take several datagrams, or 0.
	Reliable  bool   // Packets arrive once and in order.
}
