package directory

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"
	"time"
)

// A cluster is a directory whose nodes' reports never change, as in a burst of
// joins between two of them. Every room has two seats.
type cluster struct {
	Directory
	nodes   []Node
	holders map[string]string
	players map[string]int
	pins    map[string]string
	full    string // a node that opens no room
}

func newCluster(nodes ...Node) *cluster {
	return &cluster{nodes: nodes, holders: map[string]string{}, players: map[string]int{}}
}

func (c *cluster) Nodes() []Node { return slices.Clone(c.nodes) }

func (c *cluster) Locate(_ context.Context, room string) (Location, error) {
	if id := c.holders[room]; id != "" {
		return Location{Holder: &Node{ID: id}}, nil
	}
	return Location{Store: c.pins[room]}, nil
}

func (c *cluster) Ask(_ context.Context, node string, r Request) error {
	switch {
	case c.holders[r.Room] == "" && node == c.full:
		return ErrNoCapacity
	case r.OnlyWithSeat && c.players[r.Room] >= 2:
		return ErrUnsuitable
	}
	c.holders[r.Room] = node
	c.players[r.Room]++
	return nil
}

func TestABurstOfNewRoomsEvensOutTheLoad(t *testing.T) {
	c := newCluster(Node{ID: "a", Load: 20}, Node{ID: "b"}, Node{ID: "c"}, Node{ID: "draining", Draining: true}, Node{ID: "full"})
	c.full = "full"
	p, rooms := NewPlacer(c), map[string]int{}
	for i := range 50 {
		at, err := p.Named(t.Context(), Request{Room: strconv.Itoa(i), Open: true})
		if err != nil {
			t.Fatal(err)
		}
		rooms[at.Node.ID]++
	}
	if want := map[string]int{"a": 10, "b": 20, "c": 20}; !maps.Equal(rooms, want) {
		t.Errorf("got %v, want %v", rooms, want)
	}
}

func TestASavedRoomOpensOnlyWhereItsSaveIs(t *testing.T) {
	c := newCluster(Node{ID: "idle"}, Node{ID: "home", Store: "disk", Load: 99})
	c.pins = map[string]string{"world": "disk", "lost": "other disk"}
	p := NewPlacer(c)
	if at, err := p.Named(t.Context(), Request{Room: "world"}); err != nil || at.Node.ID != "home" {
		t.Errorf("got %+v, %v", at, err)
	}
	if _, err := p.Named(t.Context(), Request{Room: "lost", Open: true}); !errors.Is(err, ErrHomeAway) {
		t.Errorf("with its node away: %v", err)
	}
	if _, err := p.Named(t.Context(), Request{Room: "unknown"}); !errors.Is(err, ErrAbsent) {
		t.Errorf("with no save: %v", err)
	}
}

func TestQuickMatchesThroughDifferentNodesMeet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCluster(Node{ID: "a"}, Node{ID: "b"}, Node{ID: "c"})
		placers := []*Placer{NewPlacer(c), NewPlacer(c), NewPlacer(c)}
		for i := range 600 {
			if _, err := placers[i%3].Quick(t.Context(), Request{Kind: "duel"}); err != nil {
				t.Fatal(i, err)
			}
		}
		if len(c.players) != 300 {
			t.Errorf("600 players are in %d rooms", len(c.players))
		}
		c.players["duel-7"]--
		time.Sleep(passFor)
		if at, err := placers[0].Quick(t.Context(), Request{Kind: "duel"}); at.Room != "duel-7" {
			t.Errorf("a freed seat was passed over for %q, %v", at.Room, err)
		}
	})
}

func TestQuickMatchTakesTheFullestRoomOfItsKindThatIsStillThere(t *testing.T) {
	c := newCluster(Node{ID: "a", Rooms: []Listing{
		{Name: "quiet", Kind: "k", Players: 1, Seats: 8},
		{Name: "busy", Kind: "k", Players: 3, Seats: 8},
		{Name: "closed", Kind: "k", Players: 4, Seats: 8},
		{Name: "full", Kind: "k", Players: 5, Bots: 3, Seats: 8},
		{Name: "other", Kind: "x", Players: 6, Seats: 8},
	}})
	c.holders = map[string]string{"quiet": "a", "busy": "a", "full": "a", "other": "a"}
	if at, err := NewPlacer(c).Quick(t.Context(), Request{Kind: "k"}); at.Room != "busy" {
		t.Errorf("got %q, %v", at.Room, err)
	}
}

// stale is a cluster in which a node that opens no room still has every name.
type stale struct{ *cluster }

func (stale) Ask(context.Context, string, Request) error { return ErrNoCapacity }

func TestAJoinWaitsForANodeThatHasTheNameWithoutTheRoom(t *testing.T) {
	c := newCluster(Node{ID: "stopping"}, Node{ID: "idle"})
	c.holders["world"] = "stopping"
	if _, err := NewPlacer(stale{c}).Named(t.Context(), Request{Room: "world", Open: true}); !errors.Is(err, ErrUnavailable) {
		t.Errorf("got %v", err)
	}
}
