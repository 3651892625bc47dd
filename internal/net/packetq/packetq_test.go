package packetq

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/entrain/entrain/transport"
)

func TestQueueKeepsTheNewestPacketsInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	q := Queue{Limit: 13}
	var want []transport.Packet
	into := make([]transport.Packet, 20)
	for i := range 20000 {
		if r.IntN(10) > 0 {
			p := transport.Packet{Data: bytes.Repeat([]byte{byte(i)}, 1+r.IntN(transport.MaxPacket)), At: time.Unix(int64(i), 0)}
			q.Push(p.Data, p.At)
			want = append(want, p)
			want = want[max(0, len(want)-q.Limit):]
			continue
		}
		if q.Idle() != (len(want) == 0) {
			t.Fatalf("Idle = %v with %d waiting", q.Idle(), len(want))
		}
		room := r.IntN(len(into))
		n, err := q.Receive(into[:room])
		if err != nil || n != min(room, len(want)) {
			t.Fatalf("Receive = %d, %v with %d waiting and room for %d", n, err, len(want), room)
		}
		for j, p := range into[:n] {
			if !bytes.Equal(p.Data, want[j].Data) || !p.At.Equal(want[j].At) {
				t.Fatalf("step %d: packet %d differs", i, j)
			}
		}
		want = want[n:]
		size := 0
		for _, p := range want {
			size += len(p.Data)
		}
		if q.Len() != len(want) || q.Bytes() != size {
			t.Fatalf("holds %d packets of %d bytes, want %d of %d", q.Len(), q.Bytes(), len(want), size)
		}
	}
}

func TestFirstErrorIsFinalAndComesAfterThePackets(t *testing.T) {
	var q Queue
	first := errors.New("first")
	q.Push([]byte("a"), time.Time{})
	q.Push([]byte("b"), time.Time{})
	if !q.Fail(first) || q.Fail(errors.New("second")) {
		t.Fatal("Fail must report true exactly once")
	}
	q.Push([]byte("late"), time.Time{})
	if got, ok := q.Pop(nil); !ok || string(got) != "a" {
		t.Fatalf("Pop = %q, %v", got, ok)
	}
	into := make([]transport.Packet, 4)
	if n, err := q.Receive(into); n != 1 || err != nil {
		t.Fatalf("Receive = %d, %v, want the last packet", n, err)
	}
	if q.Idle() {
		t.Fatal("a queue with an error to report is idle")
	}
	if n, err := q.Receive(into); n != 0 || !errors.Is(err, first) {
		t.Fatalf("Receive = %d, %v, want the first error", n, err)
	}
}

func TestPacketsOfIllegalSizeAreIgnored(t *testing.T) {
	var q Queue
	q.Push(nil, time.Time{})
	q.Push(make([]byte, transport.MaxPacket+1), time.Time{})
	if q.Len() != 0 {
		t.Fatalf("holds %d packets", q.Len())
	}
}

func TestNotifyMissesNothing(t *testing.T) {
	var q Queue
	wake := make(chan struct{}, 1)
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"a packet from before Notify", func() { q.Push([]byte{1}, time.Time{}); q.Notify(wake) }},
		{"two packets", func() { q.Push([]byte{2}, time.Time{}); q.Push([]byte{3}, time.Time{}) }},
		{"a failure", func() { q.Fail(transport.ErrClosed) }},
	} {
		step.do()
		select {
		case <-wake:
		default:
			t.Errorf("no wake for %s", step.name)
		}
	}
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	var q Queue
	data := make([]byte, 300)
	into := []transport.Packet{{Data: make([]byte, transport.MaxPacket)}}
	allocs := testing.AllocsPerRun(100, func() {
		for range 5 {
			q.Push(data, time.Time{})
		}
		for q.Len() > 0 {
			_, _ = q.Receive(into)
		}
	})
	if allocs != 0 {
		t.Fatalf("%v allocations", allocs)
	}
}
