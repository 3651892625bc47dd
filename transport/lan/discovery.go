package lan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/udp"
)

const roundTime = 100 * time.Millisecond

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// A beacon answers queries for a candidate, and then for its match.
type beacon struct {
	conn      *net.UDPConn
	matchPort int
	self      atomic.Pointer[answer]
}

// newBeacon takes the first free slot.
func newBeacon(firstPort int, self answer) (*beacon, error) {
	var err error
	for port := firstPort; port < firstPort+slots; port++ {
		b := &beacon{matchPort: port + slots}
		b.conn, err = net.ListenUDP("udp4", &net.UDPAddr{Port: port})
		if err == nil {
			b.self.Store(&self)
			go b.serve(query(self.game))
			return b, nil
		}
	}
	return nil, fmt.Errorf("lan: none of the ports %d to %d is free: %w", firstPort, firstPort+slots-1, err)
}

func (b *beacon) serve(query []byte) {
	var near localNetworks
	buf := make([]byte, querySize+1)
	for {
		n, from, err := b.conn.ReadFromUDPAddrPort(buf)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil && bytes.Equal(buf[:n], query) && near.holds(from.Addr()) {
			_, _ = b.conn.WriteToUDPAddrPort(b.self.Load().encode(), from) // the seeker asks again
		}
	}
}

// host opens the match. The listener then owns the beacon; an error closes it.
func (b *beacon) host() (transport.Listener, error) {
	l, err := udp.Listen(fmt.Sprint(":", b.matchPort), udp.ListenConfig{})
	if err != nil { // any port will do, unless there is a firewall
		l, err = udp.Listen(":0", udp.ListenConfig{})
	}
	if err != nil {
		b.close()
		return nil, fmt.Errorf("lan: %w", err)
	}
	self := *b.self.Load()
	self.port, self.key = l.Addr().Port(), l.Key()
	b.self.Store(&self)
	return listener{l, b}, nil
}

// close does nothing to a nil or closed beacon.
func (b *beacon) close() {
	if b != nil {
		_ = b.conn.Close()
	}
}

// A seeker sends queries and gathers answers.
type seeker struct {
	conn      *net.UDPConn
	game      gameID
	firstPort int
	near      localNetworks
}

func newSeeker(game gameID, firstPort int) (*seeker, error) {
	conn, err := net.ListenUDP("udp4", nil)
	if err != nil {
		return nil, fmt.Errorf("lan: %w", err)
	}
	return &seeker{conn: conn, game: game, firstPort: firstPort}, nil
}

func (s *seeker) close() { _ = s.conn.Close() }

// round asks every slot of every machine once, and adds what it hears.
func (s *seeker) round(ctx context.Context, heard *answers) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	q := query(s.game)
	for _, addr := range s.near.everyone() {
		for slot := range slots {
			// A card that cannot send must not hide the matches on the others.
			_, _ = s.conn.WriteToUDPAddrPort(q, netip.AddrPortFrom(addr, uint16(s.firstPort+slot)))
		}
	}
	if err := s.conn.SetReadDeadline(time.Now().Add(roundTime)); err != nil {
		return fmt.Errorf("lan: %w", err)
	}
	for buf := make([]byte, querySize); ; {
		n, from, err := s.conn.ReadFromUDPAddrPort(buf)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return ctx.Err()
		}
		if a, ok := parseAnswer(buf[:n]); err == nil && ok && a.game == s.game && s.near.holds(from.Addr()) {
			a.from = from.Addr()
			heard.add(a)
		}
	}
}

// localNetworks are the IPv4 networks that this machine is on, as of the last
// second. The zero value is ready.
type localNetworks struct {
	networks   []netip.Prefix
	broadcasts []netip.Addr
	read       time.Time
}

// holds reports whether addr is on this machine or one of its networks.
func (n *localNetworks) holds(addr netip.Addr) bool {
	n.refresh()
	return addr.IsLoopback() || slices.ContainsFunc(n.networks, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// everyone returns the addresses that reach this machine and its neighbours.
func (n *localNetworks) everyone() []netip.Addr {
	n.refresh()
	return append([]netip.Addr{loopback}, n.broadcasts...)
}

func (n *localNetworks) refresh() {
	if time.Since(n.read) < time.Second {
		return
	}
	*n = localNetworks{read: time.Now()}
	cards, _ := net.Interfaces() // without them there is still loopback
	for _, card := range cards {
		addrs, _ := card.Addrs()
		for _, addr := range addrs {
			p, err := netip.ParsePrefix(addr.String())
			if err != nil || !p.Addr().Is4() || card.Flags&net.FlagUp == 0 {
				continue
			}
			n.networks = append(n.networks, p)
			if card.Flags&net.FlagBroadcast != 0 && p.Bits() < 31 {
				n.broadcasts = append(n.broadcasts, lastAddr(p))
			}
		}
	}
}

func lastAddr(p netip.Prefix) netip.Addr {
	a := p.Addr().As4()
	for bit := p.Bits(); bit < 32; bit++ {
		a[bit/8] |= 0x80 >> (bit % 8)
	}
	return netip.AddrFrom4(a)
}
