// Package directory knows which node holds each room, and decides where a
// joining player goes. Only the node that holds a room can say whether it has a
// seat, so a [Placer] finds that node, or picks one, and asks it.
package directory

import (
	"context"
	"errors"
	"net/netip"
	"time"

	"github.com/entrain/entrain/host/internal/store"
	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/queue"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
)

// How a node turns a Request down, besides with a *transport.RefusedError.
var (
	ErrAbsent     = errors.New("no such room is open")
	ErrTaken      = errors.New("another node holds the room")
	ErrUnsuitable = errors.New("the room does not meet the request")
	ErrNoCapacity = errors.New("no node can open another room")
)

// ErrUnavailable is matched by failures that time will mend.
var ErrUnavailable = errors.New("unavailable for now")

// A Node is what a server process says of itself.
type Node struct {
	ID       string // new in each process
	Report   uint64 // grows with each description
	Address  join.Node
	Store    string // the ID of its store, if it has one
	Build    string // tells which clients can play there; empty if that is not known
	Started  time.Time
	Ready    bool // it can open rooms
	Draining bool
	Load     int       // rooms, players, bots and spectators
	Rooms    []Listing // the public ones that take players
}

// A Listing describes a public room. Its JSON is the public list's.
type Listing struct {
	Name       string `json:"name"`
	Kind       string `json:"kind"`
	Players    int    `json:"players"`
	Bots       int    `json:"bots"`
	Seats      int    `json:"seats"`
	Spectators int    `json:"spectators"`
}

// A Request asks a node to expect a client in a room.
type Request struct {
	Room      string
	From      netip.Addr
	Spectator bool
	Returning bool   // the client says that it has a seat
	Account   string // from its ticket, if it has one
	Build     string // the client's
	Hello     []byte // if it is too long for a handshake, for the node to keep until the client dials
	// Seat, if set, is all that the client has to show: a room that is not open wakes only if its save has that seat.
	Seat *wire.Secret

	// At most one of these is set, when the request is a node's own.
	Invitee *session.Invitee // a player who is transferred to the room
	Move    *Move
	Release *Release
	Lineup  *Lineup
	// Member, if set, is a client that a queue has sent. A room that does not expect it is ErrUnsuitable.
	Member *Member

	// Open allows a new room, which is then as described. A room that has a
	// save is opened regardless, as it was before.
	Open    bool
	Kind    string
	Options string
	Private bool

	// Conditions on a room that exists. One that fails is ErrUnsuitable.
	OnlyNew      bool
	OnlyWithSeat bool
	OnlyOfKind   bool
	OnlyPublic   bool
}

// A Move asks a node to take over a room.
type Move struct {
	ID, From string // of the move, and of the node that has the room
	Transit  bool   // the room's record is in the directory's store, not the node's
}

// A Release asks a room that is open to give up a profile.
type Release struct{ Account, Stay string }

// A Lineup asks a room to keep seats for players from a queue.
type Lineup struct {
	Queue string
	queue.Booking
}

// A Member is a client of a lineup, by its key and any secret that the room has given it.
type Member struct {
	Key    string
	Secret wire.Secret
}

// A Host is the node in this process.
type Host interface {
	// Describe tells of the node as it is now.
	Describe() Node
	// Enter returns nil once the room is open here and expects the client.
	Enter(context.Context, Request) error
	// Queue answers a request as the leader of its queue, or returns ErrTaken if another node is that.
	Queue(context.Context, queue.Request) (queue.Status, error)
	// Saved lists the rooms in the node's data folder.
	Saved() ([]string, error)
	// Lose closes a room or a queue whose name went to another node while this one was cut off.
	Lose(room string)
}

// A Location is where a room is.
type Location struct {
	Holder *Node  // nil if the room is not open
	Store  string // if it is not, the store that has its save, if any
	Shared bool   // that store is the whole cluster's, and may have no save
}

// A Directory is one node's access to the names of all rooms. It is safe from
// any goroutine, but the calls that change one name come one at a time.
type Directory interface {
	// Nodes lists the nodes that were alive a moment ago, this one included.
	Nodes() []Node
	// Silent tells, by URL, for how long other nodes have not been heard from, of those that have lately stopped without a word.
	Silent() map[string]time.Duration
	// Pages lists the URLs that nodes have had of late.
	Pages() []string
	// Locate finds a room.
	Locate(ctx context.Context, room string) (Location, error)
	// Ask calls a node's Enter.
	Ask(ctx context.Context, node string, r Request) error
	// Queue calls a node's Queue.
	Queue(ctx context.Context, node string, r queue.Request) (queue.Status, error)

	// Claim makes this node the room's only holder, or returns ErrTaken. It may take the name from the node from.
	Claim(ctx context.Context, room, from string) error
	// Release gives up a name, if this node has it.
	Release(ctx context.Context, room string)
	// Pin says that a claimed room is saved in this node's data folder, or with
	// false that it no longer is. A pin outlasts the node.
	Pin(ctx context.Context, room string, pinned bool) error

	// Predecessor returns a cluster of another build of this game that has the room in a folder which is not here, or "".
	Predecessor(ctx context.Context, room string) (cluster string, err error)
	// Transit returns a store that all nodes share, for rooms that are moving and have no other.
	Transit(ctx context.Context) (store.Store, error)

	// Connected reports whether rooms can be opened now.
	Connected() bool
	// Close takes this node out of the directory.
	Close()
}

// Memory returns the directory of a node that is alone. The node's own table of
// rooms is then the whole truth, so every name leads to it.
func Memory(h Host) Directory { return memory{h} }

type memory struct{ host Host }

func (m memory) Nodes() []Node { return []Node{m.host.Describe()} }

func (memory) Locate(context.Context, string) (Location, error) {
	return Location{Holder: &Node{}}, nil
}

func (m memory) Ask(ctx context.Context, _ string, r Request) error { return m.host.Enter(ctx, r) }

func (m memory) Queue(ctx context.Context, _ string, r queue.Request) (queue.Status, error) {
	return m.host.Queue(ctx, r)
}

func (memory) Transit(context.Context) (store.Store, error)        { return nil, ErrNoCapacity }
func (memory) Predecessor(context.Context, string) (string, error) { return "", nil }

func (memory) Silent() map[string]time.Duration            { return nil }
func (memory) Pages() []string                             { return nil }
func (memory) Claim(context.Context, string, string) error { return nil }
func (memory) Release(context.Context, string)             {}
func (memory) Pin(context.Context, string, bool) error     { return nil }
func (memory) Connected() bool                             { return true }
func (memory) Close()                                      {}
