package host

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/entrain/entrain/host/internal/recording"
	"github.com/entrain/entrain/host/internal/records"
)

// A pruning is what to keep. A zero age or size is no limit.
type pruning struct {
	what   string
	age    time.Duration
	size   uint64
	dryRun bool
}

// A prunable is a save or a recording.
type prunable struct {
	name    string
	size    uint64
	written time.Time
	// remove fails with records.ErrInUse for one that a server is writing. With dryRun it only checks that.
	remove func(dryRun bool) error
}

// prunables lists each thing that can be pruned.
var prunables = map[string]func(command, context.Context) ([]prunable, error){"saves": command.saves, "recordings": command.recordings}

func (p *pruning) flags() *flag.FlagSet {
	set := flag.NewFlagSet("prune", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.Func("age", "", func(text string) (err error) {
		p.age, err = time.ParseDuration(text)
		if number, ok := strings.CutSuffix(text, "d"); ok {
			var days uint64
			days, err = strconv.ParseUint(number, 10, 16)
			p.age = time.Duration(days) * 24 * time.Hour
		}
		if err != nil || p.age <= 0 {
			return errors.New("use a time such as 30d or 12h")
		}
		return nil
	})
	set.Func("size", "", func(text string) (err error) {
		p.size, err = humanize.ParseBytes(text)
		if err != nil || p.size == 0 || !strings.HasSuffix(strings.ToLower(text), "b") {
			return errors.New("use a size such as 500MB or 10GiB")
		}
		return nil
	})
	set.BoolVar(&p.dryRun, "dry-run", false, "")
	return set
}

func parsePruning(args []string) (p pruning, err error) {
	set := p.flags()
	err = set.Parse(args)
	if err == nil && set.NArg() > 0 {
		p.what = set.Arg(0)
		err = set.Parse(set.Args()[1:])
	}
	if err == nil && (set.NArg() > 0 || prunables[p.what] == nil || p.age == 0 && p.size == 0) {
		err = errors.New("prune saves|recordings, with -age 30d, -size 10GB or both")
	}
	if err != nil {
		return p, fmt.Errorf("%w: %w", errUsage, err)
	}
	return p, nil
}

func (c command) prune(ctx context.Context, args []string) error {
	p, err := parsePruning(args)
	if err != nil {
		return err
	}
	all, err := prunables[p.what](c, ctx)
	if err != nil {
		return err
	}
	slices.SortFunc(all, func(a, b prunable) int { return cmp.Or(a.written.Compare(b.written), cmp.Compare(a.name, b.name)) })
	var left uint64
	for _, item := range all {
		left += item.size
	}
	verb, removed := map[bool]string{false: "Deleted", true: "Would delete"}[p.dryRun], 0
	var failures error
	for _, item := range all {
		if time.Since(item.written) <= cmp.Or(p.age, math.MaxInt64) && left <= cmp.Or(p.size, math.MaxUint64) {
			break
		}
		switch err := item.remove(p.dryRun); {
		case errors.Is(err, records.ErrInUse), records.IsLost(err):
			fmt.Fprintf(c.out, "Kept %q, which is in use.\n", item.name)
		case err != nil:
			failures = errors.Join(failures, fmt.Errorf("%q: %w", item.name, err))
		default:
			fmt.Fprintf(c.out, "%s %q: %s, from %s.\n", verb, item.name, humanize.Bytes(item.size), item.written.UTC().Format(time.DateOnly))
			left, removed = left-item.size, removed+1
		}
	}
	fmt.Fprintf(c.out, "%s %d of %d %s, which leaves %s.\n", verb, removed, len(all), p.what, humanize.Bytes(left))
	return failures
}

func (c command) saves(ctx context.Context) (all []prunable, err error) {
	err = c.Store.List(ctx, records.Rooms, func(key string, size int64, written time.Time) {
		if room, ok := records.RoomOf(key); ok {
			all = append(all, prunable{room, uint64(size), written, func(dryRun bool) error {
				return c.DeleteRoom(ctx, room, written, dryRun)
			}})
		}
	})
	return all, err
}

func (c command) recordings(context.Context) (all []prunable, err error) {
	if c.config.DataDir == "" {
		return nil, fmt.Errorf("%w: recordings are in the data folder: give -data before prune", errUsage)
	}
	folder := recording.Folder(c.config.DataDir)
	entries, err := os.ReadDir(folder)
	for _, e := range entries {
		if info, gone := e.Info(); gone == nil && strings.HasSuffix(e.Name(), recording.Suffix) {
			all = append(all, prunable{e.Name(), uint64(info.Size()), info.ModTime(), func(dryRun bool) error {
				switch {
				case time.Since(info.ModTime()) < time.Minute:
					return records.ErrInUse
				case dryRun:
					return nil
				}
				return os.Remove(filepath.Join(folder, e.Name()))
			}})
		}
	}
	return all, err
}
