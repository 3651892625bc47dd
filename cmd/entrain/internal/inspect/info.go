// Package inspect does the work of entrain replay.
package inspect

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
	"github.com/entrain/entrain/internal/format/record"
)

// Read returns a recording's bytes, and its index.
func Read(path string) ([]byte, *record.File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, nil, err
	}
	f, err := record.Parse(data)
	if err != nil {
		return nil, nil, inFile(path, err)
	}
	return data, f, nil
}

// inFile puts a file's name where package record puts its own.
func inFile(path string, err error) error { return fmt.Errorf("%s: %s", path, plain(err)) }

func plain(err error) string { return strings.TrimPrefix(err.Error(), "replay: ") }

type summary struct {
	Game       string       `json:"game"`
	Version    string       `json:"version"`
	Mode       entrain.Mode `json:"mode"`
	TickRate   int          `json:"tick_rate"`
	Seed       uint64       `json:"seed,string"` // too wide for JavaScript's numbers
	FirstTick  uint64       `json:"first_tick"`
	LastTick   uint64       `json:"last_tick"`
	Seconds    float64      `json:"seconds"`
	Complete   bool         `json:"complete"`
	Bytes      int          `json:"bytes"`
	SetupBytes int          `json:"setup_bytes"`
	KeyFrames  int          `json:"key_frames"`
	Players    []player     `json:"players"`
}

type player struct {
	Player   uint32 `json:"player"`
	Account  string `json:"account"`
	Name     string `json:"name"`
	FromTick uint64 `json:"from_tick"`
}

// Info describes a recording, for which it needs no game.
func Info(path string, asJSON bool, to io.Writer) error {
	data, f, err := Read(path)
	if err != nil {
		return err
	}
	s := summary{
		Game: f.Game, Version: f.Version, Mode: entrain.Mode(f.Mode), TickRate: int(f.Rate), Seed: f.Seed,
		FirstTick: f.First, LastTick: f.Last, Seconds: f.Duration().Seconds(), Complete: f.Complete,
		Bytes: len(data), SetupBytes: len(f.Setup), KeyFrames: f.KeyFrames(), Players: []player{},
	}
	for _, p := range f.Players {
		s.Players = append(s.Players, player{uint32(p.Player), p.Identity.Account, p.Identity.Name, p.Tick})
	}
	if asJSON {
		return output.JSON(to, s)
	}
	// Names are quoted, since a file from elsewhere could hold terminal commands.
	w := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "game\t%q, version %q\n", s.Game, s.Version)
	fmt.Fprintf(w, "mode\t%s, %d ticks a second, seed %d\n", s.Mode, s.TickRate, s.Seed)
	fmt.Fprintf(w, "ticks\t%d to %d (%v)", s.FirstTick, s.LastTick, f.Duration().Round(100*time.Millisecond))
	if !s.Complete {
		fmt.Fprint(w, ", cut short or still being written")
	}
	fmt.Fprintf(w, "\nsize\t%s (key frames: %d)\n", output.Bytes(float64(s.Bytes)), s.KeyFrames)
	for _, p := range s.Players {
		fmt.Fprintf(w, "player %d\t%q from tick %d", p.Player, p.Name, p.FromTick)
		if p.Account != "" {
			fmt.Fprintf(w, ", account %q", p.Account)
		}
		fmt.Fprintln(w)
	}
	return w.Flush()
}
