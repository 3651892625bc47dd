package udpsock

import (
	"cmp"
	"net"
	"net/netip"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// bytesPerDatagram is about what the kernel charges for a small datagram.
	bytesPerDatagram = 1024
	// maxSegments keeps a segmented write within 64 KB.
	maxSegments = 65000 / MaxDatagram
)

// native is a Socket that the Go runtime does not poll: the runtime would wake a
// thread for every datagram that came or went, even with no goroutine waiting.
// The runtime polls an epoll instance instead, which watches the socket only
// during Wait.
type native struct {
	addr     netip.AddrPort
	capacity int
	ipv6     bool

	fdMu sync.RWMutex // read-locked around each use of fd
	fd   int          // -1 once closed

	epoll     *os.File
	epollConn syscall.RawConn
	epollFD   int // valid while fd is
	woken     atomic.Bool

	in        messages
	inBuf     []byte
	inBatch   []Datagram
	lastEmpty time.Time // nothing that is waiting arrived before this

	out     messages
	segment bool // the kernel can split one write into datagrams
}

// adopt takes conn's socket away from the runtime, and closes conn.
func adopt(conn *net.UDPConn, size Size) (Socket, error) {
	defer conn.Close()
	s := &native{
		addr:      localAddr(conn),
		in:        newMessages(size.batch),
		inBuf:     make([]byte, size.batch*MaxDatagram),
		inBatch:   make([]Datagram, 0, size.batch),
		lastEmpty: time.Now(),
		out:       newMessages(size.batch),
	}
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	var dupErr error
	err = raw.Control(func(fd uintptr) { s.fd, dupErr = unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, 0) })
	err = cmp.Or(err, os.NewSyscallError("fcntl", dupErr))
	if err != nil {
		return nil, err
	}
	s.configure(size)
	if err := s.openEpoll(); err != nil {
		_ = s.Close()
		return nil, err
	}
	for i := range size.batch {
		s.in.setBuffer(i, s.inBuf[i*MaxDatagram:][:MaxDatagram])
		s.in.expect(i)
	}
	return s, nil
}

// configure asks for abilities that the socket can work without.
func (s *native) configure(size Size) {
	set := func(level, option, value int) { _ = unix.SetsockoptInt(s.fd, level, option, value) }
	set(unix.SOL_SOCKET, unix.SO_RCVBUFFORCE, size.bufferBytes) // beyond rmem_max, if privileged
	set(unix.SOL_SOCKET, unix.SO_SNDBUFFORCE, size.bufferBytes)
	set(unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)
	s.ipv6 = s.addr.Addr().Is6()
	switch {
	case size == Client || !s.addr.Addr().IsUnspecified():
	case s.ipv6:
		set(unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
	default:
		set(unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
	}
	_, err := unix.GetsockoptInt(s.fd, unix.IPPROTO_UDP, unix.UDP_SEGMENT)
	s.segment = err == nil
	bytes, _ := unix.GetsockoptInt(s.fd, unix.SOL_SOCKET, unix.SO_RCVBUF)
	s.capacity = max(bytes/bytesPerDatagram, size.batch)
}

func (s *native) openEpoll() (err error) {
	s.epollFD, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return os.NewSyscallError("epoll_create1", err)
	}
	err = unix.SetNonblock(s.epollFD, true) // so that the runtime polls it
	s.epoll = os.NewFile(uintptr(s.epollFD), "epoll")
	if err != nil {
		return os.NewSyscallError("fcntl", err)
	}
	s.epollConn, err = s.epoll.SyscallConn()
	if err != nil {
		return err
	}
	return s.epoll.SetReadDeadline(time.Time{}) // fails if the runtime cannot poll it
}

// transfer makes a recvmmsg or sendmmsg call. It cannot block, so the scheduler
// is not told, which would hand the processor to another thread.
func (s *native) transfer(call uintptr, headers []mmsghdr) (int, unix.Errno) {
	s.fdMu.RLock()
	defer s.fdMu.RUnlock()
	n, _, errno := unix.RawSyscall6(call, uintptr(s.fd), uintptr(unsafe.Pointer(&headers[0])), uintptr(len(headers)), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), 0
}

func (s *native) Read() ([]Datagram, bool) {
	before := time.Now()
	n, _ := s.transfer(unix.SYS_RECVMMSG, s.in.headers)
	batch := s.inBatch
	if n > 0 {
		now := time.Now()
		for i := range n {
			if h := &s.in.headers[i]; h.Flags&unix.MSG_TRUNC == 0 && h.length > 0 {
				path, stamp := s.in.source(i)
				batch = append(batch, Datagram{s.inBuf[i*MaxDatagram:][:h.length], path, s.arrival(now, stamp)})
			}
			s.in.expect(i)
		}
	}
	more := n == len(s.in.headers)
	if !more {
		s.lastEmpty = before
	}
	return batch, more
}

// arrival puts a kernel's wall-clock stamp on the monotonic clock, within what
// is possible even if the wall clock has been set meanwhile.
func (s *native) arrival(now time.Time, stampNanos int64) time.Time {
	if stampNanos == 0 {
		return now
	}
	age := time.Duration(now.UnixNano() - stampNanos)
	return now.Add(-min(max(age, 0), now.Sub(s.lastEmpty)))
}

func (s *native) Write(batch []Datagram) int {
	done, singlyUntil := 0, 0
	for done < len(batch) {
		headers := s.prepare(batch[done:], s.segment && done >= singlyUntil)
		n, errno := s.transfer(unix.SYS_SENDMMSG, headers)
		for i := range n {
			done += int(headers[i].Iovlen)
		}
		switch first := int(headers[0].Iovlen); {
		case errno == 0:
		case errno == unix.EAGAIN:
			return done
		case first > 1: // perhaps this card or path cannot take a segmented write
			singlyUntil = done + first
			s.segment = errno != unix.EIO
		default:
			done++
		}
	}
	return done
}

// prepare describes as much of batch as one call takes.
func (s *native) prepare(batch []Datagram, segment bool) []mmsghdr {
	batch = batch[:min(len(batch), len(s.out.headers))]
	for i := range batch {
		s.out.setBuffer(i, batch[i].Data)
	}
	count := 0
	for first := 0; first < len(batch); count++ {
		run := 1
		if segment {
			run = segmentRun(batch[first:])
		}
		s.out.address(count, first, run, &batch[first].Path, s.ipv6)
		first += run
	}
	return s.out.headers[:count]
}

// segmentRun counts the leading datagrams that can go as one write: they share a
// path and a size, except that the last may be shorter.
func segmentRun(batch []Datagram) int {
	size, n := len(batch[0].Data), 1
	for n < min(len(batch), maxSegments) && len(batch[n-1].Data) == size &&
		len(batch[n].Data) <= size && batch[n].Path == batch[0].Path {
		n++
	}
	return n
}

func (s *native) Wait(deadline time.Time) {
	if s.epoll.SetReadDeadline(deadline) != nil || s.woken.Swap(false) {
		return
	}
	defer s.woken.Store(false)
	if s.watch(unix.EPOLL_CTL_ADD) != nil { // closed, or the system is out of watches
		time.Sleep(time.Millisecond)
		return
	}
	_ = s.epollConn.Read(hasEvent) // an error is the deadline, Wake or Close
	_ = s.watch(unix.EPOLL_CTL_DEL)
}

// watch starts or ends the watch on the socket. Merely disarming it would still
// cost a callback in the kernel for each datagram in or out.
func (s *native) watch(op int) error {
	s.fdMu.RLock()
	defer s.fdMu.RUnlock()
	if s.fd < 0 {
		return net.ErrClosed
	}
	return unix.EpollCtl(s.epollFD, op, s.fd, &unix.EpollEvent{Events: unix.EPOLLIN})
}

func hasEvent(epollFD uintptr) bool {
	var event unix.EpollEvent
	n, _, errno := unix.RawSyscall6(unix.SYS_EPOLL_PWAIT, epollFD, uintptr(unsafe.Pointer(&event)), 1, 0, 0, 0)
	return errno != 0 || n > 0
}

func (s *native) Wake() {
	s.woken.Store(true)
	_ = s.epoll.SetReadDeadline(time.Unix(1, 0)) // fails only once closed
}

func (s *native) Addr() netip.AddrPort { return s.addr }

func (s *native) Capacity() int { return s.capacity }

func (s *native) Close() error {
	s.fdMu.Lock()
	fd := s.fd
	s.fd = -1
	s.fdMu.Unlock()
	if fd < 0 {
		return nil
	}
	return cmp.Or(os.NewSyscallError("close", unix.Close(fd)), s.epoll.Close())
}
