package driver

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/session"
)

const (
	// spreadWork is the rows that make a worker worth starting: about a millisecond's.
	spreadWork = 60_000
	// clockEvery is how many jobs are begun between looks at the clock.
	clockEvery = 32
)

// spread is a match's Spread.
func spread(n, work int, until time.Time, job func(worker, i int)) int {
	workers := 1
	if work >= 2*spreadWork {
		workers = min(work/spreadWork, n, runtime.GOMAXPROCS(0), session.MaxWorkers)
	}
	if workers > 1 {
		return spreadOver(workers, n, until, job)
	}
	for i := range n {
		job(0, i)
		if overdue(i, until) {
			return i + 1
		}
	}
	return n
}

// overdue reports whether no more jobs should be begun after the ith.
func overdue(i int, until time.Time) bool {
	return (i+1)%clockEvery == 0 && !until.IsZero() && time.Until(until) <= 0
}

func spreadOver(workers, n int, until time.Time, job func(worker, i int)) int {
	var wg sync.WaitGroup
	var taken atomic.Int64
	var stop atomic.Bool
	failures := make([]error, workers)
	work := func(worker int) {
		defer rules.Catch(&failures[worker])
		for !stop.Load() {
			i := int(taken.Add(1)) - 1
			if i >= n {
				return
			}
			job(worker, i)
			if overdue(i, until) {
				stop.Store(true)
			}
		}
	}
	for worker := 1; worker < workers; worker++ {
		wg.Go(func() { work(worker) })
	}
	work(0)
	wg.Wait()
	for _, err := range failures {
		if err != nil {
			panic(err) // on the match's own goroutine, where it ends that match alone
		}
	}
	return min(int(taken.Load()), n)
}
