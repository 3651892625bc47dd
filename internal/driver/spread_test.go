package driver

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestSpreadDoesTheFirstJobsOnceEachAndStopsWhenOverdue(t *testing.T) {
	const n = 10 * clockEvery
	past := time.Unix(1, 0)
	for _, workers := range []int{1, 4} {
		for _, until := range []time.Time{{}, past} {
			var runs [n]atomic.Int32
			job := func(_, i int) { runs[i].Add(1) }
			var done int
			if workers == 1 {
				done = spread(n, 0, until, job)
			} else {
				done = spreadOver(workers, n, until, job)
			}
			if until.IsZero() && done != n || until.Equal(past) && (done < clockEvery || done > workers*clockEvery+workers) {
				t.Errorf("%d workers did %d of %d jobs until %v", workers, done, n, until)
			}
			for i := range runs {
				if got := runs[i].Load(); got > 1 || (got == 1) != (i < done) {
					t.Errorf("%d workers reported %d jobs, and ran job %d %d times", workers, done, i, got)
				}
			}
		}
	}
}
