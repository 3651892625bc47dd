package dtls

import (
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/transport/v5/packetio"
)

// maxHandshakeBytes bounds all that one handshake is given, and so what Pion holds for it.
// A browser's flights come to about 1 KB, before they are repeated.
const maxHandshakeBytes = 32 << 10

// A pipe is the net.PacketConn on which Pion runs one handshake.
type pipe struct {
	*packetio.Buffer
	delivered atomic.Int64

	mu   sync.Mutex // held while sending
	send func(datagram []byte)
}

func newPipe(send func(datagram []byte)) *pipe {
	return &pipe{Buffer: packetio.NewBuffer(), send: send}
}

func (p *pipe) deliver(datagram []byte) {
	if p.delivered.Add(int64(len(datagram))) <= maxHandshakeBytes {
		_, _ = p.Write(datagram, nil) // it fails only once closed
	}
}

// mute drops whatever is written from now on.
func (p *pipe) mute() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send = func([]byte) {}
}

func (p *pipe) ReadFrom(b []byte) (int, net.Addr, error) {
	n, _, err := p.Read(b, nil)
	return n, p.LocalAddr(), err
}

func (p *pipe) WriteTo(b []byte, _ net.Addr) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send(b)
	return len(b), nil
}

func (p *pipe) LocalAddr() net.Addr              { return &net.UDPAddr{} }
func (p *pipe) SetDeadline(t time.Time) error    { return p.SetReadDeadline(t) }
func (p *pipe) SetWriteDeadline(time.Time) error { return nil }
