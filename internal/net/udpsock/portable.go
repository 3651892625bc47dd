package udpsock

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"
)

const (
	// writePatience bounds how long a Write waits on a full system buffer.
	writePatience = 20 * time.Millisecond
	// errorsPerPause keeps a socket that gives only errors from taking a core.
	errorsPerPause = 100
)

// A PacketConn is the part of *net.UDPConn that a portable socket uses.
type PacketConn interface {
	ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error)
	WriteToUDPAddrPort(b []byte, addr netip.AddrPort) (int, error)
	SetWriteDeadline(t time.Time) error
	LocalAddr() net.Addr // a *net.UDPAddr
	Close() error
}

// portable is a Socket for any system. Its paths have no local address.
type portable struct {
	conn  PacketConn
	ready chan struct{} // a datagram arrived, or Wake was called
	done  chan struct{} // the reader has ended
	timer *time.Timer
	taken batch

	mu      sync.Mutex
	arrived batch
}

// Wrap returns a socket that owns conn.
func Wrap(conn PacketConn) Socket {
	p := &portable{conn: conn, ready: make(chan struct{}, 1), done: make(chan struct{}), timer: time.NewTimer(0)}
	go p.readAll()
	return p
}

func (p *portable) readAll() {
	defer close(p.done)
	buf := make([]byte, MaxDatagram+1)
	for failures := 0; ; {
		n, from, err := p.conn.ReadFromUDPAddrPort(buf)
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			failures++
			if failures%errorsPerPause == 0 {
				time.Sleep(time.Millisecond)
			}
		case n <= MaxDatagram:
			failures = 0
			p.mu.Lock()
			p.arrived.add(Path{Remote: unmap(from)}, time.Now(), func(b []byte) []byte { return append(b, buf[:n]...) })
			p.mu.Unlock()
			p.Wake()
		}
	}
}

func (p *portable) Read() ([]Datagram, bool) {
	p.taken.reset()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.arrived, p.taken = p.taken, p.arrived
	return p.taken.datagrams, false
}

func (p *portable) Write(batch []Datagram) int {
	_ = p.conn.SetWriteDeadline(time.Now().Add(writePatience)) // fails only once closed
	for i, d := range batch {
		if _, err := p.conn.WriteToUDPAddrPort(d.Data, d.Path.Remote); errors.Is(err, os.ErrDeadlineExceeded) {
			return i
		}
	}
	return len(batch)
}

func (p *portable) Wait(deadline time.Time) {
	p.timer.Stop()
	if !deadline.IsZero() {
		p.timer.Reset(time.Until(deadline))
	}
	select {
	case <-p.ready:
	case <-p.timer.C:
	case <-p.done:
	}
}

func (p *portable) Wake() {
	select {
	case p.ready <- struct{}{}:
	default:
	}
}

func (p *portable) Addr() netip.AddrPort { return localAddr(p.conn) }

func (p *portable) Capacity() int { return maxBacklog }

func (p *portable) Close() error {
	if err := p.conn.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func localAddr(conn PacketConn) netip.AddrPort {
	return unmap(conn.LocalAddr().(*net.UDPAddr).AddrPort())
}
