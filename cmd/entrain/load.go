package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/entrain/entrain/cmd/entrain/internal/job"
)

type loadCommand struct {
	gameArg
	URL string `arg:"" help:"Your server's page, such as http://127.0.0.1:8080/. Its query chooses the room."`

	Bots      int           `short:"n" default:"10" help:"How many bots play."`
	For       time.Duration `aliases:"duration" default:"10s" help:"How long they play, once all have been started."`
	JoinRate  float64       `default:"50" help:"How many bots start in a second."`
	Transport *string       `enum:"udp,ws" placeholder:"udp|ws" help:"The only transport to use."`
	Link      linkFlag      `placeholder:"LINK" help:"Put a bad link in front of every bot: terms such as 150ms,5%, a preset (${presets}) or a trace file."`
	Tickets   string        `placeholder:"FILE" help:"A file with a ticket for each bot, one on a line."`
	Insecure  bool          `help:"Allow http:// to an address on the internet."`
	Seed      uint64        `default:"1" help:"Decides the bots' inputs."`
	JSON      bool          `help:"Print the report as JSON."`
}

func (*loadCommand) Help() string {
	return `Each bot is a whole client that gives random valid input. The report has their round trip, loss, bytes and late inputs, and the bytes that each table and field took. Use it only on a server of your own. The exit status is 1 if any bot was turned away or dropped.

Example:

	entrain load . http://127.0.0.1:8080/ --bots 50 --for 30s`
}

const maxBots = 100_000

func (l *loadCommand) Validate() error {
	switch u, err := url.Parse(l.URL); {
	case l.URL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https"):
		return fmt.Errorf("%s is not the address of a page, such as http://127.0.0.1:8080/", l.URL)
	case l.Bots < 1 || l.Bots > maxBots:
		return fmt.Errorf("--bots has to be from 1 to %d", maxBots)
	case l.For < time.Second:
		return errors.New("--for has to be at least 1s")
	case !(l.JoinRate >= 0.01): // NaN too
		return errors.New("--join-rate has to be at least 0.01")
	}
	return nil
}

func (l *loadCommand) Run(ctx context.Context, c console) error {
	j := job.Load{
		URL: l.URL, Bots: l.Bots, For: l.For, JoinRate: min(l.JoinRate, 1e9),
		Insecure: l.Insecure, Link: job.Link(l.Link), Seed: l.Seed, JSON: l.JSON,
	}
	if l.Transport != nil {
		j.Transport = *l.Transport
	}
	if l.Tickets != "" {
		tickets, err := readTickets(l.Tickets)
		if err != nil {
			return err
		}
		j.Tickets = tickets
		if len(j.Tickets) < l.Bots {
			return fmt.Errorf("%s has %d tickets, and %d bots need one each", l.Tickets, len(j.Tickets), l.Bots)
		}
	}
	return delegate(ctx, c, l.gameArg, "Load", j)
}
