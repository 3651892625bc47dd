package promise

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/entrain/entrain/transport"
)

// A tape is all that crossed a match's connections. Each entry is four varints (its
// connection, its kind, its frame and its length) and so many bytes.
type tape struct{ bytes.Buffer }

// The kinds of entry.
const (
	hello = iota
	fromClient
	fromServer
	outcome // the world and events that the server and the first client had in the end, as text
)

const frameTime = time.Second/60 + 1

var epoch = time.Unix(1e9, 0)

func frameOf(now time.Time) uint64 { return uint64(now.Sub(epoch) / frameTime) }

func (t *tape) note(conn, kind, frame uint64, data []byte) {
	for _, n := range []uint64{conn, kind, frame, uint64(len(data))} {
		t.Write(binary.AppendUvarint(nil, n))
	}
	t.Write(data)
}

type entry struct {
	frame uint64
	data  []byte
}

func entries(tape []byte, conn, kind uint64) (found []entry) {
	for r := bytes.NewBuffer(tape); r.Len() > 0; {
		var head [4]uint64
		for i := range head {
			head[i], _ = binary.ReadUvarint(r) // the file's digest is checked
		}
		if data := r.Next(int(head[3])); head[0] == conn && head[1] == kind {
			found = append(found, entry{head[2], data})
		}
	}
	return found
}

// A taper is a dialer, and the client's connection, that writes a tape.
type taper struct {
	transport.Conn
	dialer transport.Dialer
	tape   *tape
	number uint64
}

func (t *taper) Dial(h []byte) transport.Conn {
	t.tape.note(t.number, hello, 0, h)
	t.Conn = t.dialer.Dial(h)
	return t
}

func (t *taper) Send(now time.Time, packets [][]byte) error {
	for _, p := range packets {
		t.tape.note(t.number, fromClient, frameOf(now)+1, p) // the server's turn comes first in a frame
	}
	return t.Conn.Send(now, packets)
}

func (t *taper) Receive(now time.Time, into []transport.Packet) (int, error) {
	n, err := t.Conn.Receive(now, into)
	for _, p := range into[:n] {
		t.tape.note(t.number, fromServer, frameOf(now), p.Data)
	}
	return n, err
}

// A ghost is a dialer, and a connection, whose other end says what a tape has.
type ghost struct {
	hello   []byte
	packets []entry
}

func (g *ghost) Dial([]byte) transport.Conn     { return g }
func (g *ghost) Send(time.Time, [][]byte) error { return nil }
func (g *ghost) Flush() error                   { return nil }
func (g *ghost) Notify(chan<- struct{})         {}
func (g *ghost) Close() error                   { return nil }
func (g *ghost) Info() transport.Info           { return transport.Info{Hello: g.hello, Reliable: true} }

func (g *ghost) Receive(now time.Time, into []transport.Packet) (n int, err error) {
	for ; n < len(into) && len(g.packets) > 0 && g.packets[0].frame <= frameOf(now); n++ {
		into[n].Data, into[n].At = append(into[n].Data[:0], g.packets[0].data...), now
		g.packets = g.packets[1:]
	}
	return n, nil
}
