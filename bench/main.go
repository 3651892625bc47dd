// Bench measures Entrain, and prints each figure beside the mark that it is held to.
//
//	go run ./bench [flags] [NAME...]
//
// A name is a group, such as bytes, or one workload, such as bytes/swarm; with none,
// everything runs. Each workload drives the real server and client, and fails if the
// client does not hold what the server does. docs/performance.md defines them.
//
// The exit status is 1 if a workload fails or misses a mark, and 2 for bad usage.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"slices"
	"strings"
)

// options are the flags that workloads read.
type options struct {
	data, peer string
	rapier     string
	profile    string
	seed       uint64
	short      bool
}

func workloads() []workload {
	return slices.Concat(feelWorkloads(), hitsWorkloads(), throttleWorkloads(), bytesWorkloads(), rollbackWorkloads(),
		codecWorkloads(), loadWorkloads(), growthWorkloads(), scaleWorkloads(), bindWorkloads(), physicsWorkloads(), quarryWorkloads(), queueWorkloads())
}

func main() {
	playRole()
	os.Exit(command(os.Args[1:], os.Stdout, os.Stderr))
}

func command(args []string, stdout, stderr io.Writer) (status int) {
	var o options
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.StringVar(&o.data, "data", "", "the `folder` of recordings; workloads that need one are skipped without it")
	flags.StringVar(&o.peer, "peer", "", "the `folder` of the Colyseus scripts, to run beside the cpu workloads")
	flags.StringVar(&o.rapier, "rapier", "", "the `folder` of the Rapier script, to run beside the physics workloads")
	flags.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile to this `file`, and one beside it for each server over real sockets")
	flags.Uint64Var(&o.seed, "seed", 1, "decides what links lose, and where a recorded one starts")
	flags.BoolVar(&o.short, "short", false, "measure CPU for less time, and hits with fewer values of MaxRewind")
	asJSON := flags.Bool("json", false, "print a line of JSON for each workload")
	runs := flags.Int("runs", 1, "run each workload this many `times`, and give each figure's median")
	page := flags.String("page", "", "rewrite the tables and charts of this Markdown `file` from the workloads that ran")
	flags.Usage = func() {
		fmt.Fprintf(stderr, "Usage: go run ./bench [flags] [NAME...]\n\nNames:\n%s\nFlags:\n", catalogue())
		flags.PrintDefaults()
	}
	names, err := parse(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	chosen, err := choose(names)
	err = cmp.Or(err, checkFolder("-data", o.data), checkFolder("-peer", o.peer), checkFolder("-rapier", o.rapier))
	if *runs < 1 {
		err = fmt.Errorf("-runs is %d: use 1 or more", *runs)
	}
	if err != nil {
		fmt.Fprintln(stderr, "bench:", err)
		return 2
	}
	show := printText
	if *asJSON {
		show = printJSON
	}
	stop, err := startProfile(o.profile)
	if err != nil {
		fmt.Fprintln(stderr, "bench:", err)
		return 2
	}
	defer stop()
	results := map[string]result{}
	for _, w := range chosen {
		r := w.median(o, *runs)
		show(stdout, r)
		if !r.passed() {
			status = 1
		}
		results[w.name] = r
		if *page != "" { // after each, so that an interrupted run keeps what it has
			if err := updatePage(*page, results); err != nil {
				fmt.Fprintln(stderr, "bench:", err)
				return 2
			}
		}
	}
	return status
}

// parse reads flags, before and after names, and returns the names.
func parse(flags *flag.FlagSet, args []string) (names []string, err error) {
	for err = flags.Parse(args); err == nil && flags.NArg() > 0; err = flags.Parse(flags.Args()[1:]) {
		names = append(names, flags.Arg(0))
	}
	return names, err
}

func choose(names []string) (chosen []workload, err error) {
	if len(names) == 0 {
		return workloads(), nil
	}
	for _, name := range names {
		named := slices.DeleteFunc(workloads(), func(w workload) bool { return w.name != name && !strings.HasPrefix(w.name, name+"/") })
		if len(named) == 0 {
			return nil, fmt.Errorf("no workload is called %q. There are:\n%s", name, catalogue())
		}
		chosen = append(chosen, named...)
	}
	return chosen, nil
}

// catalogue lists the workloads, a group to a line.
func catalogue() string {
	var b strings.Builder
	last := ""
	for _, w := range workloads() {
		group, row, _ := strings.Cut(w.name, "/")
		if group != last {
			fmt.Fprintf(&b, "\n  %-9s", group)
		}
		b.WriteString(" /" + row)
		last = group
	}
	return b.String()[1:] + "\n"
}

func checkFolder(flag, path string) error {
	if info, err := os.Stat(path); path != "" && (err != nil || !info.IsDir()) {
		return fmt.Errorf("%s %s is not a folder", flag, path)
	}
	return nil
}

// startProfile profiles this process into a file, if one is named, until stop.
func startProfile(path string) (stop func(), err error) {
	if path == "" {
		return func() {}, nil
	}
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return func() { pprof.StopCPUProfile(); _ = f.Close() }, pprof.StartCPUProfile(f)
}
