package directory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/roomname"
)

const (
	// maxRaces bounds how often one join may lose a name to another node.
	maxRaces = 8
	// maxCandidates bounds the rooms that one quick-match asks.
	maxCandidates = 256
	// passFor is how long quick-match avoids a room that turned it down: about
	// as long as the listing takes to say the same.
	passFor = 2 * time.Second
)

// ErrHomeAway means that a room's save is with no node that can open it now.
var ErrHomeAway = fmt.Errorf("the node that keeps the room is away: %w", ErrUnavailable)

// A Placement is a room that expects a client, and its node.
type Placement struct {
	Room string
	Node Node
}

// A Placer finds rooms for clients. It is safe from any goroutine.
type Placer struct {
	dir Directory

	mu     sync.Mutex
	sent   map[string]tally
	passed map[pass]time.Time
}

// A tally is the load given to a node since one of its reports.
type tally struct {
	report uint64
	load   int
}

// A pass is a room that turned down a quick-match for a kind.
type pass struct{ room, kind string }

// NewPlacer returns a Placer for the rooms of d.
func NewPlacer(d Directory) *Placer { return &Placer{dir: d, passed: map[pass]time.Time{}} }

// Named places a client in r.Room. A new room goes to the least loaded node, of the client's build if there is one.
func (p *Placer) Named(ctx context.Context, r Request) (Placement, error) {
	var full []string
	for races := 0; races < maxRaces; {
		node, err := p.choose(ctx, r, full)
		if err != nil {
			return Placement{}, err
		}
		err = p.dir.Ask(ctx, node.ID, r)
		switch {
		case errors.Is(err, ErrTaken):
			races++
		case errors.Is(err, ErrNoCapacity) && !slices.Contains(full, node.ID):
			full = append(full, node.ID)
		case errors.Is(err, ErrNoCapacity) && node.ID != "": // a node of a cluster has the name without the room, though not for long
			return Placement{}, fmt.Errorf("the room's node is giving it up: %w", ErrUnavailable)
		default:
			return Placement{Room: r.Room, Node: node}, err
		}
	}
	return Placement{}, fmt.Errorf("the room keeps moving: %w", ErrUnavailable)
}

func (p *Placer) choose(ctx context.Context, r Request, full []string) (Node, error) {
	at, err := p.dir.Locate(ctx, r.Room)
	switch {
	case err != nil:
		return Node{}, err
	case at.Holder != nil:
		return *at.Holder, nil
	case at.Store == "" && !r.Open:
		return Node{}, ErrAbsent
	}
	nodes := slices.DeleteFunc(p.dir.Nodes(), func(n Node) bool {
		return n.Draining || slices.Contains(full, n.ID) || at.Store != "" && n.Store != at.Store
	})
	switch {
	case len(nodes) > 0:
		const roomAndPlayer = 2
		return p.leastLoaded(prefer(prefer(nodes, ofBuild(r.Build)), isReady), roomAndPlayer), nil
	case at.Store != "" && !at.Shared:
		return Node{}, ErrHomeAway
	}
	return Node{}, ErrNoCapacity
}

// leastLoaded counts what it has sent to each node since that node's report, so
// that a burst of new rooms is spread.
func (p *Placer) leastLoaded(nodes []Node, load int) Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	sent := make(map[string]tally, len(nodes))
	for _, n := range nodes {
		if t := p.sent[n.ID]; t.report == n.Report {
			sent[n.ID] = t
		}
	}
	best := slices.MinFunc(nodes, func(a, b Node) int {
		return cmp.Or(cmp.Compare(a.Load+sent[a.ID].load, b.Load+sent[b.ID].load), cmp.Compare(a.ID, b.ID))
	})
	sent[best.ID] = tally{best.Report, sent[best.ID].load + load}
	p.sent = sent
	return best
}

// Coded opens a room with a new code.
func (p *Placer) Coded(ctx context.Context, r Request) (at Placement, err error) {
	r.Open, r.OnlyNew = true, true
	for range maxRaces {
		r.Room = roomname.NewCode()
		at, err = p.Named(ctx, r)
		if !errors.Is(err, ErrUnsuitable) {
			break
		}
	}
	return at, err
}

// Quick places a client in the fullest public room of r.Kind that has a seat.
// Failing that it tries the names KIND-1, KIND-2 and so on. Every node tries
// them in that order, so players who arrive at once through different nodes
// meet, with no lock between the nodes.
func (p *Placer) Quick(ctx context.Context, r Request) (Placement, error) {
	r.OnlyOfKind, r.OnlyPublic, r.OnlyWithSeat = true, true, !r.Spectator
	r.Private, r.Returning = false, false
	nodes, listed := p.dir.Nodes(), map[string]bool{}
	for _, n := range nodes {
		for _, l := range n.Rooms {
			listed[l.Name] = true
		}
	}
	var open []string
	for _, l := range list(prefer(nodes, func(n Node) bool { return n.Build == r.Build && !n.Draining })) {
		if l.Kind == r.Kind && (r.Spectator || l.Players+l.Bots < l.Seats) {
			open = append(open, l.Name)
		}
	}
	for asked, number := 0, 0; asked < maxCandidates; {
		r.Open = len(open) == 0
		if !r.Open {
			r.Room, open = open[0], open[1:]
		} else {
			number++
			r.Room = cmp.Or(r.Kind, "room") + "-" + strconv.Itoa(number)
		}
		if r.Open && listed[r.Room] || p.avoids(r) {
			continue
		}
		asked++
		at, err := p.Named(ctx, r)
		stale := !r.Open && (errors.Is(err, ErrAbsent) || errors.Is(err, ErrUnavailable))
		if !stale && !errors.Is(err, ErrUnsuitable) && !errors.Is(err, ErrHomeAway) {
			return at, err
		}
		p.avoid(r)
	}
	return Placement{}, fmt.Errorf("rooms are filling too fast: %w", ErrUnavailable)
}

func (p *Placer) avoids(r Request) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return !r.Spectator && time.Since(p.passed[pass{r.Room, r.Kind}]) < passFor
}

func (p *Placer) avoid(r Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(p.passed, func(_ pass, at time.Time) bool { return now.Sub(at) >= passFor })
	p.passed[pass{r.Room, r.Kind}] = now
}

// List returns the public rooms of all nodes, fullest first.
func (p *Placer) List() []Listing { return list(p.dir.Nodes()) }

func list(nodes []Node) []Listing {
	rooms := []Listing{}
	for _, n := range nodes {
		rooms = append(rooms, n.Rooms...)
	}
	slices.SortFunc(rooms, func(a, b Listing) int {
		return cmp.Or(cmp.Compare(b.Players, a.Players), cmp.Compare(a.Name, b.Name))
	})
	return rooms
}
