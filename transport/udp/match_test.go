//go:build e2e

package udp_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/udp"
)

// A ledger records what its players did.
type ledger struct {
	Joins, Leaves int
	Notes         []note `net:"max=4096"`
}

type note struct{ Number int32 }

type idle struct{ Key bool }

var ledgerGame = sim.Game[ledger, idle]{
	Name:     "ledger",
	Commands: []any{note{}},
	Step: func(w *ledger, t *sim.Tick[ledger, idle]) {
		for range t.Joined() {
			w.Joins++
		}
		for range t.Left() {
			w.Leaves++
		}
		for _, command := range t.Commands() {
			w.Notes = append(w.Notes, command.(note))
		}
	},
}

func serveLedger(t *testing.T, mode entrain.Mode) *udp.Listener {
	l := loopback(t).Listener.(*udp.Listener)
	server, err := entrain.NewServer(ledgerGame, entrain.ServerConfig{Mode: mode})
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		_ = server.Serve(context.Background(), l) // the clients report an early end
	}()
	t.Cleanup(func() {
		_ = server.Close()
		<-done
		_ = l.Close()
	})
	return l
}

// A player is a client that counts its connections and its notes.
type player struct {
	*entrain.Client[ledger, idle]
	t      *testing.T
	dialer transport.Dialer
	dials  atomic.Int32
	sent   []note
}

func (p *player) Dial(hello []byte) transport.Conn {
	p.dials.Add(1)
	return p.dialer.Dial(hello)
}

func join(t *testing.T, key udp.PublicKey, address string) *player {
	p := &player{t: t, dialer: udp.DialConfig{Key: key}.Dialer(address)}
	var err error
	p.Client, err = entrain.NewClient(ledgerGame, p, entrain.ClientConfig{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	p.playUntil("joining", func() bool { return p.Status() == entrain.Playing && p.View().Joins > 0 })
	return p
}

func (p *player) playUntil(what string, done func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(time.Second / 60) {
		if err := p.Update(time.Now()); err != nil || time.Now().After(deadline) {
			p.t.Fatalf("%s: %v; status %v, view %+v", what, err, p.Status(), p.View())
		}
		if done() {
			return
		}
	}
}

func (p *player) sendNotes(count int) {
	for range count {
		p.sent = append(p.sent, note{int32(len(p.sent))})
		if err := p.Send(p.sent[len(p.sent)-1]); err != nil {
			p.t.Fatal(err)
		}
	}
}

// settle plays until the server has every note, and checks that it has each
// once, all from one seat on one connection.
func (p *player) settle() {
	p.t.Helper()
	p.playUntil("waiting for notes", func() bool { return len(p.View().Notes) >= len(p.sent) })
	if w := p.View(); !slices.Equal(w.Notes, p.sent) || w.Joins != 1 || w.Leaves != 0 || p.dials.Load() != 1 {
		p.t.Fatalf("after %d notes and %d dials, the world is %+v", len(p.sent), p.dials.Load(), w)
	}
}

// These modes predict nothing, so a view holds only what the server did.
var unpredicted = []entrain.Mode{entrain.Delayed, entrain.Lockstep}

func TestE2EAnAddressChangeKeepsTheSeatAndEachCommandComesOnce(t *testing.T) {
	for _, mode := range unpredicted {
		l := serveLedger(t, mode)
		nat := newRelay(t, l.Addr().String(), "127.0.0.1")
		p := join(t, l.Key(), nat.addr())
		for range 3 {
			p.sendNotes(20)
			p.playUntil("sending", func() bool { return true })
			nat.rebind("127.0.0.1")
			p.settle()
		}
		p.sendNotes(1) // a late repeat would come before it
		p.settle()
	}
}

func TestE2EAMatchPlaysOnThroughAFloodOfHandshakes(t *testing.T) {
	l := serveLedger(t, entrain.Delayed)
	p := join(t, l.Key(), l.Addr().String())
	done := startFlood(t, l.Addr())
	for flooding := true; flooding; {
		p.sendNotes(1)
		p.settle()
		select {
		case <-done:
			flooding = false
		default:
		}
	}
	t.Logf("%d commands made the round trip; %+v", len(p.sent), p.Stats())
	if len(p.sent) < 2 {
		t.Error("no command came back during the flood")
	}
	join(t, l.Key(), l.Addr().String()) // and the server is still open
}
