package transporttest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/entrain/entrain/transport"
)

const (
	abandonWorkers = 8
	// settleTime lets a server time out the clients that left without a word.
	settleTime = 90 * time.Second
	// heapSlack allows for pools and tables that stay at their largest size.
	heapSlack = 2 << 20
)

// Abandon dials count connections and drops each at a random stage: at once,
// while opening, or in play, from either end. It checks that goroutines, open
// files and the heap return to where they were, with the listener still open.
// No other test may run meanwhile.
func Abandon(t *testing.T, open func(t *testing.T) Pair, count int) {
	r := newRig(t, open)
	client, server := r.connect() // starts whatever the transport starts lazily
	_, _ = client.Close(), server.Close()

	var servers sync.WaitGroup
	ctx, cancel := context.WithCancel(t.Context())
	defer servers.Wait()
	defer cancel()
	servers.Go(func() {
		for {
			c, err := r.Listener.Accept(ctx)
			if err != nil {
				return
			}
			servers.Go(func() { echo(ctx, c) })
		}
	})

	before := measure()
	var clients sync.WaitGroup
	for worker := range abandonWorkers {
		clients.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(worker)))
			for i := worker; i < count && !t.Failed(); i += abandonWorkers {
				if err := abandonOne(r.Dialer, random); err != nil {
					t.Errorf("connection %d: %v", i, err)
				}
			}
		})
	}
	clients.Wait()

	deadline := time.Now().Add(settleTime)
	for after := measure(); after.exceeds(before); after = measure() {
		if time.Now().After(deadline) {
			t.Fatalf("before: %+v; after: %+v", before, after)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

// What a client asks of echo, and how far it gets.
const (
	leaveAtOnce byte = iota
	leaveWhileOpening
	leaveInPlay
	beDropped
	stages
)

func abandonOne(d transport.Dialer, random *rand.Rand) error {
	stage := byte(random.IntN(int(stages)))
	c := d.Dial([]byte{stage})
	defer c.Close()
	if stage < leaveInPlay {
		time.Sleep(time.Duration(stage) * time.Duration(random.IntN(1<<random.IntN(16))) * time.Microsecond)
		return nil
	}
	buf := newBuffer()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
		_ = c.Send(time.Now(), [][]byte{{stage}}) // Receive repeats any error
		_ = c.Flush()
		switch n, err := c.Receive(time.Now(), buf[:]); {
		case err != nil && stage == leaveInPlay:
			return err
		case err != nil, n > 0 && stage == leaveInPlay:
			return nil
		}
	}
	return fmt.Errorf("no answer in %v", patience)
}

// echo returns c's packets until it fails or asks to be dropped.
func echo(ctx context.Context, c transport.Conn) {
	defer c.Close()
	wake := make(chan struct{}, 1)
	c.Notify(wake)
	buf := newBuffer()
	for {
		n, err := c.Receive(time.Now(), buf[:])
		if err != nil || n > 0 && buf[0].Data[0] == beDropped {
			return
		}
		if n > 0 {
			_ = c.Send(time.Now(), [][]byte{buf[0].Data})
			_ = c.Flush()
			continue
		}
		select {
		case <-wake:
		case <-ctx.Done():
			return
		}
	}
}

type usage struct {
	Goroutines, Files int
	HeapBytes         uint64
}

func measure() usage {
	files, _ := os.ReadDir("/dev/fd") // before a finalizer closes a leaked one; none on Windows
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return usage{runtime.NumGoroutine(), len(files), m.HeapAlloc}
}

func (u usage) exceeds(before usage) bool {
	return u.Goroutines > before.Goroutines || u.Files > before.Files || u.HeapBytes > before.HeapBytes+heapSlack
}
