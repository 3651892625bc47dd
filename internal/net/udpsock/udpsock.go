// Package udpsock moves UDP datagrams in batches, with no allocation and no
// goroutine wake-up for each one.
//
// On Linux a socket reads and writes with recvmmsg and sendmmsg, lets the kernel
// split runs of datagrams for one peer, takes arrival times from the kernel, and
// answers from the address that was dialled. Elsewhere it is a net.UDPConn and a
// goroutine that reads it.
package udpsock

import (
	"net"
	"net/netip"
	"time"
)

// MaxDatagram is the greatest size of a datagram that is read. It is Ethernet's MTU.
const MaxDatagram = 1500

// A Path is the two ends of a datagram. IPv4 addresses are never IPv6-mapped.
type Path struct {
	Remote netip.AddrPort
	Local  netip.Addr // zero lets the system choose
}

// A Datagram is one message, read or to be written.
type Datagram struct {
	Data []byte
	Path Path
	At   time.Time // when it arrived
}

// A Socket is a bound UDP socket. Read, Write and Wait may each be in use by one
// goroutine at a time; the other methods are safe from any.
//
// An error in reading or writing, such as a reset or an unreachable network,
// concerns one datagram, and counts as its loss.
type Socket interface {
	// Read returns a batch of waiting datagrams, which hold until the next Read,
	// and whether more may be waiting. It does not block.
	Read() (batch []Datagram, more bool)
	// Write sends or loses a prefix of batch and returns its length, which is
	// short only if the system's buffer is full.
	Write(batch []Datagram) int
	// Wait blocks until a datagram is waiting, the deadline (if not zero) has
	// come, or Wake or Close is called. It may return sooner.
	Wait(deadline time.Time)
	// Wake ends the current or the next Wait.
	Wake()
	// Addr returns the bound address.
	Addr() netip.AddrPort
	// Capacity returns about how many small datagrams can wait to be read.
	Capacity() int
	// Close releases the socket. Closing twice is harmless.
	Close() error
}

// A Size says how much memory a socket is worth.
type Size struct {
	batch       int // datagrams in one system call
	bufferBytes int // asked of the system in each direction; it may give less
}

// The sizes for a socket with many peers, and with one.
var (
	Server = Size{batch: 64, bufferBytes: 8 << 20}
	Client = Size{batch: 8, bufferBytes: 1 << 20}
)

// Listen binds a socket to a host and port. An empty host means every address,
// IPv4 and IPv6.
func Listen(address string, size Size) (Socket, error) {
	conn, err := bind(address, size)
	if err != nil {
		return nil, err
	}
	return adopt(conn, size)
}

func bind(address string, size Size) (*net.UDPConn, error) {
	addr, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	conn, err := net.ListenUDP("udp", addr)
	if err != nil {
		return nil, err
	}
	for _, set := range []func(int) error{conn.SetReadBuffer, conn.SetWriteBuffer} {
		// Linux caps what is too large; the BSDs refuse it.
		for n := size.bufferBytes; n >= 64<<10 && set(n) != nil; {
			n /= 2
		}
	}
	return conn, nil
}

// unmap returns a with its address in the form that a Path has.
func unmap(a netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(a.Addr().Unmap(), a.Port())
}

// maxBacklog is the most datagrams that a batch holds.
const maxBacklog = 4096

// A batch is a list of datagrams that share one buffer.
type batch struct {
	datagrams []Datagram
	buf       []byte
}

// add adds the datagram that fill appends to its argument, unless that is empty.
// A full batch first drops what it has, which is stale by then.
func (b *batch) add(path Path, at time.Time, fill func([]byte) []byte) {
	if len(b.datagrams) == maxBacklog {
		b.reset()
	}
	start := len(b.buf)
	b.buf = fill(b.buf)
	if len(b.buf) > start {
		b.datagrams = append(b.datagrams, Datagram{b.buf[start:len(b.buf):len(b.buf)], path, at})
	}
}

func (b *batch) reset() { b.datagrams, b.buf = b.datagrams[:0], b.buf[:0] }
