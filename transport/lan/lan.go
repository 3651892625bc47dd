// Package lan finds and hosts matches on the local network, with no set-up.
//
// With [HostOrJoin], the first copy of a game to be launched hosts and the others
// join it:
//
//	listener, dialer, err := lan.HostOrJoin(ctx, game.Name, lan.Config{})
//	if listener != nil {
//		server, err := entrain.NewServer(game, entrain.ServerConfig{})
//		go server.Serve(ctx, listener)
//		dialer = server.Local()
//	}
//	client, err := entrain.NewClient(game, dialer, entrain.ClientConfig{})
//
// For a list to choose from, use [Host] and [Find]. Matches are found by IPv4
// broadcast, and on this machine even with no network. They are played over
// package udp.
//
// Anyone on the network can see a match, or offer one. Play is encrypted, but
// nothing proves who the host is, so a client that has a ticket is refused
// unless [Config.InsecureSendTicket] is set.
package lan

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"os"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/udp"
)

const (
	defaultPort = 28770
	// slots is how many programs on one machine can answer queries. Each has a
	// port of its own, since systems differ in how they share one.
	slots = 8
	// findRounds of queries make up for lost broadcasts.
	findRounds = 5
)

// A Config configures hosting and finding. The zero value is a good default.
type Config struct {
	_ [0]func()

	// Name is what others see of a hosted match: up to 64 bytes of printable
	// text. Empty means this machine's name.
	Name string
	// Port is the first of the 16 UDP ports that hosts use, which is enough for
	// eight matches on a machine. All players need the same; 0 means 28770.
	Port int
	// InsecureSendTicket lets a client give its ticket to a match that was found,
	// which anyone on the network may have offered.
	InsecureSendTicket bool
}

// complete checks c and fills in its defaults.
func (c *Config) complete() error {
	if c.Name == "" {
		if host, _ := os.Hostname(); validName(host) { // a match can do without a name
			c.Name = host
		}
	}
	c.Port = cmp.Or(c.Port, defaultPort)
	switch {
	case !validName(c.Name):
		return fmt.Errorf("lan: the name %q is not printable text of at most %d bytes", c.Name, maxName)
	case c.Port < 0 || c.Port+2*slots > 1<<16:
		return fmt.Errorf("lan: the port %d is not the first of %d ports", c.Port, 2*slots)
	}
	return nil
}

// A Match is one that [Find] has heard of. Nothing in it is proven.
type Match struct {
	_ [0]func()

	Name string         // printable text, chosen by the host
	Addr netip.AddrPort // where it is played, over UDP
	Key  udp.PublicKey  // as the host announced it

	sendTicket bool
}

// Dialer returns a dialer for the match.
func (m Match) Dialer() transport.Dialer {
	d := udp.DialConfig{Key: m.Key}.Dialer(m.Addr.String())
	if m.sendTicket {
		return d
	}
	return ticketless{d}
}

// ticketless is a dialer that keeps tickets from an unproven host.
type ticketless struct{ transport.Dialer }

func (d ticketless) Dial(hello []byte) transport.Conn {
	if h, _ := wire.ParseHello(hello); h.Ticket == "" { // another program's hello has none
		return d.Dialer.Dial(hello)
	}
	c := pump.New(transport.Info{Name: "udp"})
	c.Fail(&transport.RefusedError{Reason: "nothing proves who hosts a match on the local network: leave out the ticket, or set lan.Config.InsecureSendTicket"})
	return c
}

// Host returns a listener that [Find] and [HostOrJoin] can find until it is
// closed. Only programs that give the same game find each other; put a version
// in it to keep builds apart.
func Host(game string, c Config) (transport.Listener, error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	b, err := newBeacon(c.Port, newCandidate(game, c.Name))
	if err != nil {
		return nil, err
	}
	return b.host()
}

// Find asks for half a second, and returns the matches of a game, oldest first.
// Finding none is not an error.
func Find(ctx context.Context, game string, c Config) ([]Match, error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	s, err := newSeeker(gameIDOf(game), c.Port)
	if err != nil {
		return nil, err
	}
	defer s.close()
	var heard answers
	for range findRounds {
		if err := s.round(ctx, &heard); err != nil {
			return nil, err
		}
	}
	return heard.matches(c), nil
}

// HostOrJoin returns a dialer for the oldest match of a game. If there is none,
// after about a second it returns a listener instead, as [Host] does. Of copies
// that call it at the same moment, one gets the listener and the rest dialers.
func HostOrJoin(ctx context.Context, game string, c Config) (transport.Listener, transport.Dialer, error) {
	if err := c.complete(); err != nil {
		return nil, nil, err
	}
	self := newCandidate(game, c.Name)
	s, err := newSeeker(self.game, c.Port)
	if err != nil {
		return nil, nil, err
	}
	defer s.close()
	var b *beacon
	var noSlot error
	for e := (election{rank: self.rank}); !e.won(); {
		if b == nil { // other candidates may hold every slot for now
			b, noSlot = newBeacon(c.Port, self)
		}
		var heard answers
		if err := s.round(ctx, &heard); err != nil {
			b.close()
			return nil, nil, err
		}
		if found := heard.matches(c); len(found) > 0 {
			b.close()
			return nil, found[0].Dialer(), nil
		}
		e.count(heard, b != nil)
	}
	if b == nil {
		return nil, nil, noSlot
	}
	l, err := b.host()
	return l, nil, err
}

// A listener is a hosted match and the beacon that answers for it.
type listener struct {
	*udp.Listener
	beacon *beacon
}

func (l listener) Close() error {
	l.beacon.close()
	return l.Listener.Close()
}
