// Simulate plays the matches that a range of seeds stand for, and stops at the first
// that breaks a promise. See package simulator.
package main

import (
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/test/simulator"
	"github.com/entrain/entrain/netsim"
)

var (
	from    = flag.Uint64("from", 1, "the first `seed`")
	seeds   = flag.Uint64("seeds", 1000, "how many seeds to run")
	limit   = flag.Duration("for", 0, "stop after so much real time; 0 is no limit")
	data    = flag.String("data", "", "a `folder` whose links/*.csv.gz are recorded traces; without it, traces are made up")
	workers = flag.Int("workers", runtime.GOMAXPROCS(0), "how many seeds to run at once; results come in seed order")
	verbose = flag.Bool("v", false, "tell of each fault and each change in a client's status")
	goOn    = flag.Bool("k", false, "keep going after a seed fails")
	profile = flag.String("cpuprofile", "", "write a CPU profile to this `file`")
)

func main() {
	flag.Parse()
	if err := simulate(); err != nil {
		fmt.Fprintln(os.Stderr, "simulate:", err)
		os.Exit(1)
	}
}

func simulate() error {
	if *workers < 1 {
		return fmt.Errorf("-workers is %d: use 1 or more", *workers)
	}
	traces, err := readTraces(*data)
	if err != nil {
		return err
	}
	options := simulator.Options{Traces: traces}
	if *verbose {
		options.Log, *workers = os.Stdout, 1
	}
	if *profile != "" {
		f, err := os.Create(*profile)
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(f); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	debug.SetGCPercent(1600) // little outlives a seed
	began, t := time.Now(), totals{games: map[string]share{}, modes: map[string]share{}}
	for o := range outcomes(options) {
		t.add(o)
		if t.failed > 0 && !*goOn || *limit > 0 && time.Since(began) >= *limit {
			break
		}
	}
	t.print()
	fmt.Printf("that took %v, with %d at once\n", time.Since(began).Round(time.Second), *workers)
	if t.failed > 0 {
		return fmt.Errorf("%d of %d seeds failed", t.failed, t.all.seeds)
	}
	return nil
}

// An outcome is a seed's result, and the real time that it took.
type outcome struct {
	simulator.Result
	seed uint64
	took time.Duration
}

// outcomes runs the seeds on the workers, and yields what became of each in seed order.
func outcomes(o simulator.Options) iter.Seq[outcome] {
	const lead = 256 // the most seeds that may start while an earlier one is running
	return func(yield func(outcome) bool) {
		pending, busy, stop := make(chan chan outcome, lead), make(chan struct{}, *workers), make(chan struct{})
		defer close(stop)
		go func() {
			defer close(pending)
			for seed := *from; seed-*from < *seeds; seed++ {
				done := make(chan outcome, 1)
				select {
				case pending <- done:
				case <-stop:
					return
				}
				busy <- struct{}{}
				go func() {
					began := time.Now()
					done <- outcome{simulator.Run(seed, o), seed, time.Since(began)}
					<-busy
				}()
			}
		}()
		for done := range pending {
			if !yield(<-done) {
				return
			}
		}
	}
}

type totals struct {
	all          share
	games, modes map[string]share
	counts       simulator.Counts
	failed       int
}

type share struct {
	seeds           int
	simulated, real time.Duration
}

func (s share) plus(o share) share {
	return share{s.seeds + o.seeds, s.simulated + o.simulated, s.real + o.real}
}

func (s share) String() string {
	return fmt.Sprintf("%6d seeds %7.2f simulated hours in %v", s.seeds, s.simulated.Hours(), s.real.Round(time.Second/10))
}

func (t *totals) add(r outcome) {
	s := share{1, r.Simulated, r.took}
	t.all, t.games[r.Game], t.modes[r.Mode] = t.all.plus(s), t.games[r.Game].plus(s), t.modes[r.Mode].plus(s)
	t.counts.Add(&r.Counts)
	if r.Err != nil {
		t.failed++
		fmt.Printf("seed %d (%s, %s) failed %v\n\t%s\n", r.seed, r.Game, r.Mode, r.Err, simulator.Command(r.seed, *data))
	}
	if t.all.seeds%1000 == 0 {
		fmt.Println(t.all)
	}
}

func (t *totals) print() {
	for k, n := range t.counts {
		fmt.Printf("%12d %v\n", n, simulator.Kind(k))
	}
	for _, shares := range []map[string]share{t.games, t.modes} {
		for _, name := range slices.Sorted(maps.Keys(shares)) {
			fmt.Printf("%-10s %v\n", name, shares[name])
		}
	}
	fmt.Printf("%-10s %v, of which %d failed\n", "all", t.all, t.failed)
}

func readTraces(folder string) (traces []*netsim.Trace, err error) {
	if folder == "" {
		return nil, nil
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "links", "*.csv.gz"))
	if len(paths) == 0 {
		return nil, errors.New("-data: there is no links/*.csv.gz in " + folder)
	}
	for _, path := range paths {
		trace, err := readTrace(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		traces = append(traces, trace)
	}
	return traces, nil
}

func readTrace(path string) (*netsim.Trace, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		return nil, err
	}
	return netsim.ReadTrace(z)
}
