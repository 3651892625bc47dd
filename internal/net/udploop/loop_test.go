package udploop

import (
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/udpsock"
)

// A slowSocket's first Read lasts until it is released.
type slowSocket struct {
	udpsock.Socket
	reading, release chan struct{}
	done             atomic.Bool
}

func (s *slowSocket) Read() ([]udpsock.Datagram, bool) {
	if !s.done.Load() {
		close(s.reading)
		<-s.release
		s.done.Store(true)
	}
	return nil, false
}

// midRead returns a loop that has not been read for a second, and is being read now.
func midRead() (*Loop, *slowSocket) {
	s := &slowSocket{reading: make(chan struct{}), release: make(chan struct{})}
	l := New(s, nil)
	l.start = l.start.Add(-time.Second)
	go l.Poll()
	<-s.reading
	return l, s
}

func TestAMatchDoesNotTickWhileAnotherIsReadingItsPackets(t *testing.T) {
	l, s := midRead()
	go func() {
		for range 100 {
			runtime.Gosched()
		}
		close(s.release)
	}()
	l.Poll()
	if !s.done.Load() {
		t.Error("the poll returned before the read was over")
	}
}

func TestAMatchDoesNotWaitForAFloodToBeRead(t *testing.T) {
	l, s := midRead()
	defer close(s.release)
	l.swamped.Store(true)
	l.Poll()
	if s.done.Load() {
		t.Error("the read was over")
	}
}
