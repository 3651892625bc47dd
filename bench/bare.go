package main

import (
	"encoding/binary"
	"math"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

// The bare sender is the limit for a server: it only seals, sends, receives and opens
// as many datagrams of the same size, with the UDP transport's batching and cipher.

// A bareLink is one end of a connection with no protocol.
type bareLink struct {
	id   uint32
	path udpsock.Path
	out  *packetcipher.Encrypter
	in   *packetcipher.Decrypter
}

func newBareLink(key packetcipher.Key, id int, server bool) *bareLink {
	binary.BigEndian.PutUint32(key[:], uint32(id))
	in, out := key, key
	if server {
		out[4]++
	} else {
		in[4]++
	}
	return &bareLink{id: uint32(id), out: packetcipher.NewEncrypter(out), in: packetcipher.NewDecrypter(in)}
}

var filler [transport.MaxPacket]byte

func (l *bareLink) send(w *udpsock.Writer, f flow) {
	w.Add(l.path, func(buf []byte) []byte {
		return l.out.Encrypt(buf, packetcipher.Header{ID: l.id}, filler[:int(math.Round(f.MeanBytes))])
	})
}

// receive opens the waiting datagrams, and calls got with the link of each that is genuine.
func receive(sock udpsock.Socket, link func(id uint32) *bareLink, got func(*bareLink, udpsock.Path)) {
	for more := true; more; {
		var batch []udpsock.Datagram
		batch, more = sock.Read()
		for _, d := range batch {
			if h, ok := packetcipher.Peek(d.Data); ok {
				l := link(h.ID)
				if payload, _ := l.in.Decrypt(d.Data); payload != nil {
					got(l, d.Path)
				}
			}
		}
	}
}

// A bareSide is either process of the bare sender.
type bareSide struct {
	address   string
	connected atomic.Int64
}

func (s *bareSide) url() string                 { return s.address }
func (s *bareSide) count(a *answer)             { a.Connected = int(s.connected.Load()) }
func (s *bareSide) rows() [][]entry[placedMote] { return nil }

func startBareServer(b brief) side {
	sock, err := udpsock.Listen(loopback, udpsock.Server)
	die(err)
	s, links := &bareSide{address: sock.Addr().String()}, make([]*bareLink, int(b.Load.seats()))
	for i := range links {
		links[i] = newBareLink(b.Key, i, true)
	}
	go s.serve(sock, links, b.Down)
	return s
}

// serve reads in every tick, and sends in every third.
func (s *bareSide) serve(sock udpsock.Socket, links []*bareLink, down flow) {
	w, tick, owed := udpsock.NewWriter(sock), 0, 0.0
	for range time.Tick(time.Second / 60) {
		receive(sock, func(id uint32) *bareLink { return links[int(id)%len(links)] }, func(l *bareLink, from udpsock.Path) {
			if l.path == (udpsock.Path{}) {
				l.path = from
				s.connected.Add(1)
			}
		})
		tick++
		if tick%3 != 0 {
			continue
		}
		for _, l := range links {
			for owed += down.PerSecond / 20; owed >= 1; owed-- {
				if l.path != (udpsock.Path{}) {
					l.send(w, down)
				}
			}
		}
		w.Flush()
	}
}

func startBareClients(b brief) side {
	server, err := netip.ParseAddrPort(b.URL)
	die(err)
	turns := make([]func(), int(b.Load.seats()))
	for i := range turns {
		sock, err := udpsock.Listen(loopback, udpsock.Client)
		die(err)
		l, w := newBareLink(b.Key, i, false), udpsock.NewWriter(sock)
		l.path.Remote = server
		turns[i] = func() {
			receive(sock, func(uint32) *bareLink { return l }, func(*bareLink, udpsock.Path) {})
			l.send(w, b.Up)
			w.Flush()
		}
	}
	go takeTurns(len(turns), func(i int) { turns[i]() })
	return new(bareSide)
}
