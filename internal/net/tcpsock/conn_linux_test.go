package tcpsock

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"
)

func pair(t *testing.T) (*conn, net.Conn) {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	far, err := net.Dial("tcp", l.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	near, err := l.Accept()
	if err != nil {
		t.Fatal(err)
	}
	c := Adopt(near.(*net.TCPConn)).(*conn)
	t.Cleanup(func() { _, _ = c.Close(), far.Close() })
	return c, far
}

func TestBytesKeepTheirOrderWhileTheWatchComesAndGoes(t *testing.T) {
	c, far := pair(t)
	sent := make([]byte, 8<<20) // more than the system buffers, so some calls wait
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		_, _ = io.Copy(far, io.LimitReader(far, int64(len(sent))))
		_ = far.Close()
	}()
	go func() {
		for d, rest := rand.New(rand.NewPCG(1, 2)), sent; len(rest) > 0; c.Unwatch() {
			chunk := rest[:min(len(rest), 1<<d.IntN(22))]
			if _, err := c.Write(chunk[c.TryWrite(chunk):]); err != nil {
				return
			}
			rest = rest[len(chunk):]
		}
	}()
	var got []byte
	var err error
	for d, buf := rand.New(rand.NewPCG(3, 4)), make([]byte, 4096); err == nil; c.Unwatch() {
		var n int
		if d.IntN(2) == 0 {
			n, err = c.Read(buf)
		} else {
			n, _, err = c.TryRead(buf)
		}
		got = append(got, buf[:n]...)
	}
	if !errors.Is(err, io.EOF) || !bytes.Equal(got, sent) {
		t.Errorf("%d of %d bytes came back, and then %v", len(got), len(sent), err)
	}
}

func TestOnlyWhatHasToWaitIsWatched(t *testing.T) {
	c, far := pair(t)
	n, _, err := c.TryRead(make([]byte, 1))
	_, _ = c.Write([]byte("a"))
	if n != 0 || err != nil || !c.unwatched() {
		t.Errorf("an empty read gave %d bytes and %v; unwatched: %v", n, err, c.unwatched())
	}
	_, _ = far.Write([]byte("b"))
	_, _ = c.Read(make([]byte, 1))
	if c.unwatched() {
		t.Error("a Read was not watched")
	}
	c.Unwatch()
	if !c.unwatched() {
		t.Error("Unwatch did nothing")
	}
}

func TestADeadlineOutlastsUnwatch(t *testing.T) {
	c, _ := pair(t)
	_ = c.SetDeadline(time.Unix(1, 0))
	c.Unwatch()
	if _, err := c.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("Read gave %v", err)
	}
}

func TestCloseEndsEverything(t *testing.T) {
	for _, reading := range []bool{false, true} {
		c, far := pair(t)
		read := make(chan error, 1)
		if reading {
			go func() {
				_, err := c.Read(make([]byte, 1))
				read <- err
			}()
		}
		if err := c.Close(); err != nil || reading && !errors.Is(<-read, os.ErrClosed) {
			t.Errorf("Close gave %v, or the Read was not told", err)
		}
		other, _ := pair(t) // which may get the same descriptor
		c.Unwatch()
		if _, _, err := c.TryRead(make([]byte, 1)); err == nil || c.TryWrite([]byte("a")) != 0 || c.Close() == nil || other.TryWrite([]byte("a")) != 1 {
			t.Error("a closed connection is still in use")
		}
		if _, err := far.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("the other end read %v", err)
		}
	}
}
