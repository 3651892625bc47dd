package tcpsock

import (
	"io"
	"net"
	"os"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The runtime lets go of a descriptor only by closing it. So a conn has one that belongs
// to an os.File, which the runtime watches, or else a duplicate of its own.
type conn struct {
	mu      sync.Mutex // never held while waiting
	fd      int        // -1 once closed
	watched *os.File   // nil while fd is c's own
	users   int        // of watched; a deadline is one for ever

	// The arguments of recvmsg.
	header unix.Msghdr
	buffer unix.Iovec
	stamp  struct {
		unix.Cmsghdr
		time unix.Timespec
	}

	local, remote net.Addr
}

// Adopt moves tcp's socket to a Conn, and closes tcp. If it cannot, it returns nil and
// leaves tcp alone.
func Adopt(tcp *net.TCPConn) Conn {
	c := &conn{local: tcp.LocalAddr(), remote: tcp.RemoteAddr()}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil
	}
	var dupErr error
	err = raw.Control(func(fd uintptr) { c.fd, dupErr = duplicate(fd) })
	if err != nil || dupErr != nil {
		return nil
	}
	_ = tcp.Close()
	_ = unix.SetsockoptInt(c.fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1) // or else ages are unknown
	c.header.Iov, c.header.Control = &c.buffer, (*byte)(unsafe.Pointer(&c.stamp))
	c.header.SetIovlen(1)
	return c
}

func duplicate(fd uintptr) (int, error) {
	return unix.FcntlInt(fd, unix.F_DUPFD_CLOEXEC, unix.Stderr+1)
}

func (c *conn) Unwatch() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fd < 0 || c.watched == nil || c.users > 0 {
		return
	}
	if fd, err := duplicate(uintptr(c.fd)); err == nil { // or else it only costs more
		_ = c.watched.Close()
		c.fd, c.watched = fd, nil
	}
}

// acquire has the runtime watch the socket, at least until release.
func (c *conn) acquire() *os.File {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.users++
	return c.watch()
}

func (c *conn) watch() *os.File {
	if c.watched == nil {
		c.watched = os.NewFile(uintptr(c.fd), "tcp")
	}
	return c.watched
}

func (c *conn) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.users--
}

// TryRead and TryWrite cannot block, so the scheduler is not told of their system calls:
// it would hand the processor to another thread.

func (c *conn) TryRead(p []byte) (n int, age time.Duration, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.buffer.Base = unsafe.SliceData(p)
	c.buffer.SetLen(len(p))
	c.header.SetControllen(int(unsafe.Sizeof(c.stamp)))
	got, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, uintptr(c.fd), uintptr(unsafe.Pointer(&c.header)), unix.MSG_DONTWAIT)
	switch {
	case errno == unix.EAGAIN || errno == unix.EINTR || len(p) == 0:
		return 0, 0, nil
	case errno != 0:
		return 0, 0, os.NewSyscallError("recvmsg", errno)
	case got == 0:
		return 0, 0, io.EOF
	case c.header.Controllen > 0 && c.stamp.Level == unix.SOL_SOCKET && c.stamp.Type == unix.SCM_TIMESTAMPNS:
		age = time.Duration(time.Now().UnixNano() - c.stamp.time.Nano())
	}
	return int(got), age, nil
}

func (c *conn) TryWrite(p []byte) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(c.fd), uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)),
		unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL, 0, 0)
	if errno != 0 {
		return 0
	}
	return int(n)
}

func (c *conn) Read(p []byte) (int, error) {
	defer c.release()
	return c.acquire().Read(p)
}

func (c *conn) Write(p []byte) (int, error) {
	sent := 0
	if c.unwatched() {
		sent = c.TryWrite(p)
		if sent == len(p) {
			return sent, nil
		}
	}
	defer c.release()
	n, err := c.acquire().Write(p[sent:])
	return sent + n, err
}

func (c *conn) unwatched() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.watched == nil
}

func (c *conn) Close() error {
	c.mu.Lock()
	w := c.watch()
	c.fd = -1
	c.mu.Unlock()
	return w.Close()
}

func (c *conn) SetDeadline(t time.Time) error      { return c.acquire().SetDeadline(t) }
func (c *conn) SetReadDeadline(t time.Time) error  { return c.acquire().SetReadDeadline(t) }
func (c *conn) SetWriteDeadline(t time.Time) error { return c.acquire().SetWriteDeadline(t) }
func (c *conn) LocalAddr() net.Addr                { return c.local }
func (c *conn) RemoteAddr() net.Addr               { return c.remote }
