package udp

import (
	"bytes"
	"context"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

const oneWay = 20 * time.Millisecond

var (
	serverAddr   = netip.MustParseAddrPort("192.0.2.1:7777")
	movedAddr    = netip.MustParseAddrPort("[2001:db8::2]:4000")
	strangerAddr = netip.MustParseAddrPort("203.0.113.9:9000")
)

// A flight is a datagram on its way.
type flight struct {
	from, to netip.AddrPort
	data     []byte
	delay    time.Duration // negative loses it
	err      error         // in place of data, for the reader
}

// A network is in memory and on the virtual clock.
type network struct {
	*testing.T

	mu     sync.Mutex
	ports  map[netip.AddrPort]*port
	bound  uint16
	log    []flight
	meddle func(*flight)
}

// simulate runs f on an empty network, and checks that no goroutine outlives it.
func simulate(t *testing.T, f func(n *network)) {
	synctest.Test(t, func(t *testing.T) { f(&network{T: t, ports: map[netip.AddrPort]*port{}}) })
}

// pass lets virtual time go by.
func (n *network) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (n *network) setMeddler(f func(*flight)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.meddle = f
}

// sent returns the datagrams so far that match.
func (n *network) sent(match func(flight) bool) (found []flight) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, f := range n.log {
		if match(f) {
			found = append(found, f)
		}
	}
	return found
}

func sentTo(a netip.AddrPort) func(flight) bool   { return func(f flight) bool { return f.to == a } }
func sentFrom(a netip.AddrPort) func(flight) bool { return func(f flight) bool { return f.from == a } }

// inject delivers a datagram at once, past the log and the meddler.
func (n *network) inject(f flight) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.ports[f.to]; p != nil {
		select {
		case p.in <- f:
		default:
		}
	}
}

// A port is a udpsock.PacketConn.
type port struct {
	n       *network
	addr    netip.AddrPort // guarded by n.mu
	refuses bool           // likewise
	in      chan flight
	closed  chan struct{}
}

func (n *network) open(addr netip.AddrPort) *port {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !addr.IsValid() {
		n.bound++
		addr = netip.AddrPortFrom(netip.MustParseAddr("198.51.100.1"), n.bound)
	}
	n.ports[addr] = &port{n: n, addr: addr, in: make(chan flight, 2048), closed: make(chan struct{})}
	return n.ports[addr]
}

func (n *network) bind(address string, _ udpsock.Size) (udpsock.Socket, error) {
	addr, _ := netip.ParseAddrPort(address) // ":0" picks one
	return udpsock.Wrap(n.open(addr)), nil
}

// move gives the socket at one address another, as a NAT or a new Wi-Fi does.
func (n *network) move(from, to netip.AddrPort) {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := n.ports[from]
	delete(n.ports, from)
	n.ports[to], p.addr = p, to
}

func (n *network) refuseSends(at netip.AddrPort, refuses bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.ports[at].refuses = refuses
}

func (p *port) ReadFromUDPAddrPort(b []byte) (int, netip.AddrPort, error) {
	select {
	case f := <-p.in:
		return copy(b, f.data), f.from, f.err
	case <-p.closed:
		return 0, netip.AddrPort{}, net.ErrClosed
	}
}

func (p *port) WriteToUDPAddrPort(b []byte, to netip.AddrPort) (int, error) {
	n := p.n
	n.mu.Lock()
	defer n.mu.Unlock()
	if p.refuses || n.ports[p.addr] != p {
		return 0, syscall.ENETUNREACH
	}
	if len(b) > 1200 {
		n.Errorf("a datagram has %d bytes", len(b))
	}
	// The extra nanoseconds keep datagrams of one instant in order.
	f := flight{from: p.addr, to: to, data: bytes.Clone(b), delay: oneWay + time.Duration(len(n.log))}
	if n.meddle != nil {
		n.meddle(&f)
	}
	n.log = append(n.log, f)
	if f.delay >= 0 {
		time.AfterFunc(f.delay, func() { n.inject(f) })
	}
	return len(b), nil
}

func (p *port) SetWriteDeadline(time.Time) error { return nil }

func (p *port) LocalAddr() net.Addr {
	p.n.mu.Lock()
	defer p.n.mu.Unlock()
	return net.UDPAddrFromAddrPort(p.addr)
}

func (p *port) Close() error {
	p.n.mu.Lock()
	defer p.n.mu.Unlock()
	if p.n.ports[p.addr] != p {
		return net.ErrClosed
	}
	delete(p.n.ports, p.addr)
	close(p.closed)
	return nil
}

func (n *network) listen(addr netip.AddrPort, c ListenConfig) *Listener {
	l, err := c.listen(addr.String(), n.bind)
	if err != nil {
		n.Fatal(err)
	}
	n.Cleanup(func() { _ = l.Close() })
	return l
}

// dial dials a host name that has the given addresses.
func (n *network) dial(c DialConfig, hello string, addrs ...netip.Addr) *client {
	d := c.Dialer("server.test:7777").(*dialer)
	d.bind = n.bind
	d.lookUp = func(context.Context, string) ([]netip.Addr, error) { return addrs, nil }
	conn := d.Dial([]byte(hello))
	n.Cleanup(func() { _ = conn.Close() })
	return conn.(*client)
}

// accept returns nil if no connection comes in time.
func (n *network) accept(l *Listener, within time.Duration) transport.Conn {
	ctx, cancel := context.WithTimeout(n.Context(), within)
	defer cancel()
	c, _ := l.Accept(ctx)
	return c
}

func (n *network) connect(l *Listener) (client, server transport.Conn) {
	n.Helper()
	client = n.dial(DialConfig{Key: l.Key()}, "hello", serverAddr.Addr())
	server = n.accept(l, time.Second)
	if server == nil {
		n.Fatal("no connection within 1 s")
	}
	n.pass(2 * oneWay)
	return client, server
}

func send(t testing.TB, c transport.Conn, packets ...string) {
	t.Helper()
	for _, p := range packets {
		if err := c.Send(time.Now(), [][]byte{[]byte(p)}); err != nil {
			t.Fatalf("Send: %v", err)
		}
	}
	if err := c.Flush(); err != nil {
		t.Fatalf("Flush: %v", err)
	}
}

// receive returns all that is waiting.
func receive(c transport.Conn) (packets []string, err error) {
	into := []transport.Packet{{Data: make([]byte, transport.MaxPacket)}}
	for {
		n, err := c.Receive(time.Now(), into)
		if n == 0 {
			return packets, err
		}
		packets = append(packets, string(into[0].Data))
	}
}
