//go:build !js

package ws

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/transport"
)

// A fakeTCP is the receiving half of a tcpsock.Conn.
type fakeTCP struct {
	net.Conn

	changed sync.Cond
	waiting bytes.Buffer
	stamp   time.Time
	ended   bool
	watched bool
}

func (f *fakeTCP) change(do func()) {
	f.changed.L.Lock()
	defer f.changed.L.Unlock()
	do()
	f.changed.Broadcast()
}

func (f *fakeTCP) Unwatch()              { f.change(func() { f.watched = false }) }
func (f *fakeTCP) TryWrite(p []byte) int { return len(p) }

func (f *fakeTCP) TryRead(p []byte) (n int, age time.Duration, err error) {
	f.change(func() {
		n, err = f.waiting.Read(p)
		if !f.ended {
			err = nil
		}
		age = time.Since(f.stamp)
	})
	return n, age, err
}

func (f *fakeTCP) Read(p []byte) (n int, err error) {
	f.change(func() {
		for f.watched = true; f.waiting.Len() == 0 && !f.ended; {
			f.changed.Wait()
		}
		n, err = f.waiting.Read(p)
	})
	return n, err
}

// A polled is a server's connection, whose library takes each frame for a packet of its size.
type polled struct {
	*testing.T
	*pump.Conn
	tcp     *fakeTCP
	library chan struct{} // takes a value when the library has a frame that it is yet to deliver
}

// withPolled starts with a connection whose goroutine is at rest.
func withPolled(t *testing.T, test func(p polled)) {
	synctest.Test(t, func(t *testing.T) {
		p := polled{t, pump.New(transport.Info{}), &fakeTCP{changed: sync.Cond{L: new(sync.Mutex)}}, make(chan struct{})}
		short := new(shortcut)
		short.poller = &poller{short: short, conn: p.Conn, tcp: p.tcp}
		short.in = bufio.NewReaderSize(short.poller, 512)
		(&socket{conn: p.Conn}).take(short)
		p.Watch(clientSilence, nil)
		p.receive()
		go func() {
			for frame := make([]byte, 512); ; {
				n, err := short.Read(frame)
				p.Fail(err)
				if err != nil {
					return
				}
				<-p.library
				p.Deliver([]byte{byte(n)})
			}
		}()
		synctest.Wait()
		test(p)
		p.tcp.change(func() { p.tcp.ended = true })
		_ = p.Close()
	})
}

func packetFrame(b byte) []byte { return clientFrame(wholeBinary, []byte{0, 1, b}) }

func (p polled) arrive(frames ...[]byte) {
	p.tcp.change(func() { p.tcp.waiting.Write(slices.Concat(frames...)); p.tcp.stamp = time.Now() })
	synctest.Wait()
}

func (p polled) receive() []transport.Packet {
	into := make([]transport.Packet, 256)
	n, _ := p.Receive(time.Now(), into)
	synctest.Wait()
	return into[:n]
}

func (p polled) expect(watched bool, want ...byte) {
	p.Helper()
	var got []byte
	for _, packet := range p.receive() {
		got = append(got, packet.Data...)
	}
	if !bytes.Equal(got, want) || p.tcp.watched != watched {
		p.Errorf("got %v, watched: %v; want %v, %v", got, p.tcp.watched, want, watched)
	}
}

func TestReceiveReadsFramesHoweverTheyAreCut(t *testing.T) {
	withPolled(t, func(p polled) {
		second := packetFrame(2)
		p.arrive(packetFrame(1), second[:1])
		p.expect(false, 1)
		p.arrive(second[1:7])
		p.expect(false)
		p.arrive(second[7:], packetFrame(3))
		p.expect(false, 2, 3)
	})
}

func TestPolledPacketsArriveWhenTheyCameOrAreSpreadBeforeThat(t *testing.T) {
	withPolled(t, func(p polled) {
		start := time.Now()
		time.Sleep(12 * time.Millisecond)
		p.arrive(packetFrame(1), packetFrame(2), packetFrame(3))
		time.Sleep(4 * time.Millisecond)
		var got []int64
		for _, packet := range p.receive() {
			got = append(got, packet.At.Sub(start).Milliseconds())
		}
		if want := []int64{4, 8, 12}; !slices.Equal(got, want) {
			t.Errorf("they arrived after %v ms, want %v", got, want)
		}
		for _, jump := range []time.Duration{-time.Hour, time.Hour} { // of the wall clock
			before := time.Now()
			time.Sleep(16 * time.Millisecond)
			p.arrive(packetFrame(4))
			p.tcp.stamp = p.tcp.stamp.Add(jump)
			if at := p.receive()[0].At; at.Before(before) || at.After(time.Now()) {
				t.Errorf("a packet arrived %v after the previous poll", at.Sub(before))
			}
		}
	})
}

func TestAPollDoesNotOvertakeTheLibrary(t *testing.T) {
	withPolled(t, func(p polled) {
		unmasked := []byte{wholeBinary, 1, 7}
		p.arrive(packetFrame(1), unmasked, packetFrame(9))
		p.expect(false, 1)
		p.expect(false)
		p.library <- struct{}{}
		synctest.Wait()
		p.expect(false, byte(len(unmasked)), 9)
	})
}

func TestTheGoroutineReadsWhileNobodyPolls(t *testing.T) {
	withPolled(t, func(p polled) {
		for range 2 * clientSilence / time.Second {
			p.arrive(clientFrame(wholeBinary, nil))
			time.Sleep(time.Second)
		}
		p.expect(true)
		if p.Context().Err() != nil {
			t.Error("a client that kept sending was taken for silent")
		}
		p.arrive(packetFrame(1))
		p.receive()
		p.arrive(packetFrame(2)) // by now polls have taken over again
		p.expect(false, 2)
	})
}

func TestNotifyDoesNotWaitForAPoll(t *testing.T) {
	withPolled(t, func(p polled) {
		wake := make(chan struct{}, 1)
		p.Notify(wake)
		for b := range byte(3) {
			p.arrive(packetFrame(b))
			if len(wake) != 1 {
				t.Fatal("a packet woke nobody")
			}
			<-wake
			p.expect(true, b)
		}
	})
}

func TestAFloodIsLeftToTheGoroutine(t *testing.T) {
	withPolled(t, func(p polled) {
		p.arrive(bytes.Repeat(packetFrame(1), 200))
		if first := len(p.receive()); first+len(p.receive()) != 200 {
			t.Error("two polls did not get all of it")
		}
	})
}

func TestWhatAPollMeetsEndsTheConnection(t *testing.T) {
	for want, end := range map[error]func(p polled){
		errMalformed: func(p polled) { p.arrive(clientFrame(wholeBinary, []byte{0, 9, 1}), packetFrame(2)) },
		io.EOF:       func(p polled) { p.tcp.change(func() { p.tcp.ended = true }) },
	} {
		withPolled(t, func(p polled) {
			p.arrive(packetFrame(1))
			end(p)
			p.expect(false, 1)
			p.expect(false)
			if _, err := p.Receive(time.Now(), nil); !errors.Is(err, want) {
				t.Errorf("it ended with %v, want %v", err, want)
			}
		})
	}
}
