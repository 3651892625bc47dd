package udpsock

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mmsghdr is the kernel's struct of that name.
type mmsghdr struct {
	unix.Msghdr
	length uint32
}

// An envelope holds what a message's header points to, other than data.
type envelope struct {
	_       [0]uint64 // aligns control
	control [80]byte  // packet info, and a time stamp or a segment size
	name    [unix.SizeofSockaddrInet6]byte
}

// messages are the arguments of one recvmmsg or sendmmsg call.
type messages struct {
	headers   []mmsghdr
	envelopes []envelope
	buffers   []unix.Iovec
}

func newMessages(n int) messages {
	m := messages{make([]mmsghdr, n), make([]envelope, n), make([]unix.Iovec, n)}
	for i := range n {
		h, e := &m.headers[i], &m.envelopes[i]
		h.Name, h.Control, h.Iov = &e.name[0], &e.control[0], &m.buffers[i]
		h.SetIovlen(1)
	}
	return m
}

func (m *messages) setBuffer(i int, b []byte) {
	m.buffers[i].Base = unsafe.SliceData(b)
	m.buffers[i].SetLen(len(b))
}

// expect readies message i to be received.
func (m *messages) expect(i int) {
	m.headers[i].Namelen = unix.SizeofSockaddrInet6
	m.headers[i].SetControllen(len(envelope{}.control))
}

// source returns a received message's path, and its time stamp or 0.
func (m *messages) source(i int) (path Path, stampNanos int64) {
	e := &m.envelopes[i]
	path.Remote = e.remote()
	for at, end := 0, int(m.headers[i].Controllen); at+unix.SizeofCmsghdr < end; {
		h := (*unix.Cmsghdr)(unsafe.Pointer(&e.control[at]))
		data := unsafe.Pointer(&e.control[at+unix.CmsgLen(0)])
		switch {
		case h.Level == unix.SOL_SOCKET && h.Type == unix.SCM_TIMESTAMPNS:
			stampNanos = (*unix.Timespec)(data).Nano()
		case h.Level == unix.IPPROTO_IPV6 && h.Type == unix.IPV6_PKTINFO:
			path.Local = netip.AddrFrom16((*unix.Inet6Pktinfo)(data).Addr).Unmap()
		case h.Level == unix.IPPROTO_IP && h.Type == unix.IP_PKTINFO:
			path.Local = netip.AddrFrom4((*unix.Inet4Pktinfo)(data).Spec_dst)
		}
		at += unix.CmsgSpace(int(h.Len) - unix.CmsgLen(0))
	}
	return path, stampNanos
}

// address readies message i to send count buffers, from first on, each as a
// datagram. ipv6 is the socket's family.
func (m *messages) address(i, first, count int, path *Path, ipv6 bool) {
	h, e := &m.headers[i], &m.envelopes[i]
	h.Iov = &m.buffers[first]
	h.SetIovlen(count)
	h.Namelen = e.setRemote(path.Remote, ipv6)
	used := 0
	switch {
	case !path.Local.IsValid():
	case path.Local.Is4(): // an IPv6 socket takes this form too
		used = putControl(e, used, unix.IPPROTO_IP, unix.IP_PKTINFO, unix.Inet4Pktinfo{Spec_dst: path.Local.As4()})
	default:
		used = putControl(e, used, unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, unix.Inet6Pktinfo{Addr: path.Local.As16()})
	}
	if count > 1 {
		used = putControl(e, used, unix.IPPROTO_UDP, unix.UDP_SEGMENT, uint16(h.Iov.Len))
	}
	h.SetControllen(used)
}

// putControl writes a control message at an offset, and returns the next offset.
func putControl[T unix.Inet4Pktinfo | unix.Inet6Pktinfo | uint16](e *envelope, at int, level, kind int32, value T) int {
	size := int(unsafe.Sizeof(value))
	h := (*unix.Cmsghdr)(unsafe.Pointer(&e.control[at]))
	h.Level, h.Type = level, kind
	h.SetLen(unix.CmsgLen(size))
	*(*T)(unsafe.Pointer(&e.control[at+unix.CmsgLen(0)])) = value
	return at + unix.CmsgSpace(size)
}

// Offsets in sockaddr_in and sockaddr_in6, which start with their family.
const (
	portAt  = 2
	ipv4At  = 4
	ipv6At  = 8
	scopeAt = 24
)

func (e *envelope) remote() netip.AddrPort {
	port := binary.BigEndian.Uint16(e.name[portAt:])
	if binary.NativeEndian.Uint16(e.name[:]) == unix.AF_INET {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(e.name[ipv4At:])), port)
	}
	addr := netip.AddrFrom16([16]byte(e.name[ipv6At:])).Unmap()
	if scope := binary.NativeEndian.Uint32(e.name[scopeAt:]); scope != 0 {
		addr = addr.WithZone(strconv.Itoa(int(scope)))
	}
	return netip.AddrPortFrom(addr, port)
}

// setRemote returns the length of the address that it wrote.
func (e *envelope) setRemote(to netip.AddrPort, ipv6 bool) uint32 {
	clear(e.name[:])
	binary.BigEndian.PutUint16(e.name[portAt:], to.Port())
	if !ipv6 && to.Addr().Is4() {
		binary.NativeEndian.PutUint16(e.name[:], unix.AF_INET)
		*(*[4]byte)(e.name[ipv4At:]) = to.Addr().As4()
		return unix.SizeofSockaddrInet4
	}
	binary.NativeEndian.PutUint16(e.name[:], unix.AF_INET6)
	*(*[16]byte)(e.name[ipv6At:]) = to.Addr().As16()
	if zone := to.Addr().Zone(); zone != "" {
		binary.NativeEndian.PutUint32(e.name[scopeAt:], scopeOf(zone))
	}
	return unix.SizeofSockaddrInet6
}

// scopeOf returns the index of the card that a zone names, or 0.
func scopeOf(zone string) uint32 {
	if index, err := strconv.ParseUint(zone, 10, 32); err == nil {
		return uint32(index)
	}
	if card, err := net.InterfaceByName(zone); err == nil {
		return uint32(card.Index)
	}
	return 0
}
