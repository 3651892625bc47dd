// Simulate plays the matches that a range of seeds stand for, and stops at the first
// that breaks a promise. See package simulator.
package main

import (
	"compress/gzip"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/entrain/entrain/internal/simulator"
	"github.com/entrain/entrain/netsim"
)

var (
	from    = flag.Uint64("from", 1, "the first `seed`")
	seeds   = flag.Uint64("seeds", 1000, "how many seeds to run")
	limit   = flag.Duration("for", 0, "stop after so much real time; 0 is no limit")
	data    = flag.String("data", "", "a `folder` whose links/*.csv.gz are recorded traces; without it, traces are made up")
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
	traces, err := readTraces(*data)
	if err != nil {
		return err
	}
	options := simulator.Options{Traces: traces}
	if *verbose {
		options.Log = os.Stdout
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
	t := totals{began: time.Now(), games: map[string]share{}, modes: map[string]share{}}
	for seed := *from; seed-*from < *seeds && (t.failed == 0 || *goOn) && (*limit == 0 || time.Since(t.began) < *limit); seed++ {
		t.run(seed, options)
	}
	if t.print(); t.failed > 0 {
		return fmt.Errorf("%d of %d seeds failed", t.failed, t.all.seeds)
	}
	return nil
}

type totals struct {
	began        time.Time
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

func (t *totals) run(seed uint64, o simulator.Options) {
	began := time.Now()
	r := simulator.Run(seed, o)
	s := share{1, r.Simulated, time.Since(began)}
	t.all, t.games[r.Game], t.modes[r.Mode] = t.all.plus(s), t.games[r.Game].plus(s), t.modes[r.Mode].plus(s)
	t.counts.Add(&r.Counts)
	if r.Err != nil {
		t.failed++
		fmt.Printf("seed %d (%s, %s) failed %v\n\t%s\n", seed, r.Game, r.Mode, r.Err, simulator.Command(seed, *data))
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
