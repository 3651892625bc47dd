package udpsock

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// eachKind runs f on two loopback sockets of this system's kind, then portable ones.
func eachKind(t *testing.T, f func(t *testing.T, a, b Socket)) {
	for kind, listen := range map[string]func(string, Size) (Socket, error){
		"native": Listen,
		"portable": func(address string, size Size) (Socket, error) {
			conn, err := bind(address, size)
			if err != nil {
				return nil, err
			}
			return Wrap(conn), nil
		},
	} {
		t.Run(kind, func(t *testing.T) {
			var pair [2]Socket
			for i := range pair {
				s, err := listen("127.0.0.1:0", Server)
				if err != nil {
					t.Fatal(err)
				}
				defer s.Close()
				pair[i] = s
			}
			f(t, pair[0], pair[1])
		})
	}
}

func readAll(t *testing.T, s Socket, count int) (got []Datagram) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); len(got) < count; {
		batch, more := s.Read()
		for _, d := range batch {
			d.Data = bytes.Clone(d.Data)
			got = append(got, d)
		}
		if time.Now().After(deadline) {
			t.Fatalf("read %d of %d datagrams", len(got), count)
		}
		if !more && len(got) < count {
			s.Wait(deadline)
		}
	}
	return got
}

func TestDatagramsKeepTheirBoundsWhateverTheirSizes(t *testing.T) {
	eachKind(t, func(t *testing.T, a, b Socket) {
		r := rand.New(rand.NewPCG(5, 6))
		sizes := []int{1, 7, 300, MaxDatagram}
		for round := range 40 {
			var batch []Datagram
			for i := range 80 {
				size := sizes[r.IntN(1+round%4)] // runs of equal sizes, short and long
				batch = append(batch, Datagram{Data: bytes.Repeat([]byte{byte(i)}, size), Path: Path{Remote: b.Addr()}})
			}
			start := time.Now()
			if n := a.Write(batch); n != len(batch) {
				t.Fatalf("wrote %d", n)
			}
			got := readAll(t, b, len(batch))
			slices.SortFunc(got, func(x, y Datagram) int { return bytes.Compare(x.Data, y.Data) })
			for i, d := range got {
				if !bytes.Equal(d.Data, batch[i].Data) || d.Path.Remote != a.Addr() {
					t.Fatalf("datagram %d has %d bytes from %v, want %d from %v", i, len(d.Data), d.Path.Remote, len(batch[i].Data), a.Addr())
				}
				if d.At.Before(start.Add(-50*time.Millisecond)) || d.At.After(time.Now()) {
					t.Fatalf("sent at %v, arrived at %v", start, d.At)
				}
			}
		}
	})
}

func TestBadDatagramsCostOnlyThemselves(t *testing.T) {
	eachKind(t, func(t *testing.T, a, b Socket) {
		good := Path{Remote: b.Addr()}
		noPort := Path{Remote: netip.MustParseAddrPort("127.0.0.1:0")}
		wrongFamily := Path{Remote: netip.AddrPortFrom(netip.IPv6Loopback(), b.Addr().Port())}
		batch := []Datagram{
			{Data: []byte("lost"), Path: noPort},
			{Data: []byte("lost"), Path: noPort},
			{Data: []byte("one"), Path: good},
			{Data: make([]byte, MaxDatagram+1), Path: good},
			{Data: []byte("lost"), Path: wrongFamily},
			{Data: []byte("two"), Path: good},
		}
		if n := a.Write(batch); n != len(batch) {
			t.Fatalf("wrote %d", n)
		}
		if got := readAll(t, b, 2); len(got) != 2 || string(got[0].Data) != "one" || string(got[1].Data) != "two" {
			t.Fatalf("read %v", got)
		}
	})
}

func TestWaitEndsOnWakeDeadlineAndClose(t *testing.T) {
	eachKind(t, func(t *testing.T, a, _ Socket) {
		late := time.Now().Add(20 * time.Second)
		a.Wake()
		a.Wait(late)
		a.Wait(time.Now().Add(time.Millisecond))
		time.AfterFunc(time.Millisecond, a.Wake)
		a.Wait(late)
		time.AfterFunc(time.Millisecond, func() { _ = a.Close() })
		a.Wait(late)
		if err := a.Close(); err != nil || time.Now().After(late) {
			t.Fatalf("Close: %v, with %v left to wait", err, time.Until(late))
		}
		if batch, more := a.Read(); len(batch) > 0 || more || a.Write([]Datagram{{Data: []byte{1}}}) != 1 {
			t.Fatal("a closed socket must read nothing and lose what it is given")
		}
	})
}

// A narrow socket takes only so many datagrams, each a number.
type narrow struct {
	Socket
	mu   sync.Mutex
	room int
	got  []uint32
}

func (s *narrow) Write(batch []Datagram) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := min(s.room, len(batch))
	s.room -= n
	for _, d := range batch[:n] {
		s.got = append(s.got, binary.BigEndian.Uint32(d.Data))
	}
	return n
}

func TestWriterRetriesABoundedBacklogInOrder(t *testing.T) {
	for _, count := range []int{1000, 100_000} {
		synctest.Test(t, func(t *testing.T) {
			s := &narrow{room: 10}
			w := NewWriter(s)
			for i := range count {
				w.AddBytes(Path{}, binary.BigEndian.AppendUint32(nil, uint32(i)))
			}
			w.Flush()
			for range 100 {
				s.mu.Lock()
				s.room = 100
				s.mu.Unlock()
				time.Sleep(retryAfter)
				synctest.Wait()
			}
			if !slices.IsSorted(s.got) || s.got[len(s.got)-1] != uint32(count-1) {
				t.Errorf("of %d, the newest did not come last", count)
			}
			if len(s.got) < 1000 || len(s.got) > min(count, 2*maxBacklog) {
				t.Errorf("of %d, %d were sent", count, len(s.got))
			}
		})
	}
}

func TestWriterKeepsEachGoroutinesOrder(t *testing.T) {
	const goroutines, each = 8, 400
	s := &narrow{room: goroutines * each}
	w := NewWriter(s)
	var wg sync.WaitGroup
	for g := range uint32(goroutines) {
		wg.Go(func() {
			for i := range uint32(each) {
				w.AddBytes(Path{}, binary.BigEndian.AppendUint32(nil, g<<16|i))
				if i%7 == 0 || i == each-1 {
					w.Flush()
				}
			}
		})
	}
	wg.Wait()
	var next [goroutines]uint32
	for _, n := range s.got {
		if n&0xffff != next[n>>16] {
			t.Fatalf("goroutine %d: got %d, want %d", n>>16, n&0xffff, next[n>>16])
		}
		next[n>>16]++
	}
	if s.room != 0 {
		t.Fatalf("%d were not sent", s.room)
	}
}
