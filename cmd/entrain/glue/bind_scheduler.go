//go:build entrain_bind && !wasm

package glue

import (
	"os"
	"runtime"
	"time"
)

// This file suits Go's scheduler to a host that makes a few short calls in each frame.
//
// A host's thread keeps its processor when a call returns. If there is another to spare, the scheduler
// polls that thread for 10 ms before it takes the processor back, which costs several times what
// the frame did. So there is only one, unless GOMAXPROCS asks for more.
//
// The scheduler also preempts whatever it finds on a processor that has switched to no goroutine for
// 10 ms. A call counts as no switch, so in most frames the host's thread would be stopped, and wait
// for another to start it again. So while calls come, one goroutine yields more often than that.
const (
	stirEvery = 8 * time.Millisecond
	stirFor   = 200 * time.Millisecond
)

var called = make(chan struct{}, 1)

func init() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
	}
	go func() {
		for range called {
			for range stirFor / stirEvery {
				time.Sleep(stirEvery)
				runtime.Gosched()
			}
		}
	}()
}

// stir makes the scheduler switch goroutines for at least stirFor.
func stir() {
	select {
	case called <- struct{}{}:
	default:
	}
}
