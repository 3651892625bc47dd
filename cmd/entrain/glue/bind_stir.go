//go:build entrain_bind && !wasm

package glue

import (
	"runtime"
	"time"
)

// Go's scheduler preempts whatever it finds on a processor that has switched to no goroutine for 10 ms.
// Calls from a host count as no switch, so it would preempt nearly every frame, and the host's thread
// would wait for two others to hand it back. So while calls come, one goroutine yields now and then.
const (
	stirEvery = 4 * time.Millisecond
	stirFor   = 100 * time.Millisecond
)

var called = make(chan struct{}, 1)

func init() {
	go func() {
		for range called {
			for range stirFor / stirEvery {
				time.Sleep(stirEvery)
				runtime.Gosched()
			}
		}
	}()
}

// stir keeps the scheduler's count moving for at least stirFor.
func stir() {
	select {
	case called <- struct{}{}:
	default:
	}
}
