package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/cmd/entrain/internal/dev"
	"github.com/entrain/entrain/cmd/entrain/internal/inspect"
	"github.com/entrain/entrain/cmd/entrain/internal/job"
)

type devCommand struct {
	Dir    string   `arg:"" default:"." help:"The game's folder."`
	Server []string `arg:"" optional:"" name:"server-flags" help:"After the folder and --, flags for the game's server."`

	clientFlags
	Mode   *entrain.Mode `placeholder:"MODE" help:"predicted, delayed, lockstep or rollback, in place of the game's own choice."`
	Bots   *uint16       `placeholder:"N" help:"Bots in each room, in place of the game's own number."`
	Link   linkFlag      `placeholder:"LINK" help:"Put a bad link in front of every page: terms such as 150ms,5%, a preset (${presets}) or a trace file."`
	Fresh  bool          `help:"Start a new match after each edit to the rules, in place of going on with the old one."`
	LAN    bool          `name:"lan" xor:"reach" help:"Let other machines in, and print an address for them."`
	Port   *uint16       `placeholder:"8080" xor:"port" help:"The port to serve on; 0 picks a free one."`
	Addr   string        `placeholder:"HOST:PORT" xor:"reach,port" help:"The address to serve on, in place of 127.0.0.1 and --port."`
	Replay string        `placeholder:"FILE" help:"Play a recording in the game's client, with a scrub bar."`
}

func (*devCommand) Help() string {
	return `Every tab that opens the printed address is a player. After an edit the match goes on from where it was, and a button in the page starts a new one. Compile errors show in the page, and so does a graph of the network, with sliders for the link. A client folder with a package.json is served through Vite, with the game's bindings in its folder game.

Examples:

	entrain dev
	entrain dev ./examples/arena --mode rollback --bots 3 --link 150ms,5%
	entrain dev ./examples/arena --client pixi
	entrain dev . -- -data ./data -record`
}

func (d *devCommand) Validate() error {
	if d.Replay != "" && (d.Mode != nil || d.Bots != nil || job.Link(d.Link).Given() || len(d.Server) > 0) {
		return errors.New("--replay runs no server, so it takes no --mode, --bots, --link or server flags")
	}
	if _, _, err := net.SplitHostPort(d.Addr); d.Addr != "" && err != nil {
		return fmt.Errorf("--addr %s is not a host and a port, such as 127.0.0.1:8080", d.Addr)
	}
	return nil
}

func (d *devCommand) Run(ctx context.Context, c console) error {
	if len(d.Dir) > 1 && d.Dir[0] == '-' { // server flags, with no folder before them
		d.Dir, d.Server = ".", slices.Insert(d.Server, 0, d.Dir)
	}
	p, err := d.open(ctx, d.Dir)
	if err != nil {
		return err
	}
	o := dev.Options{
		Addr: d.address(), Game: d.Game, ServerArgs: d.serverArgs(), Page: dev.Page{Link: d.Link.Terms, Trace: d.Link.Trace},
		Fresh: d.Fresh, Stdout: c.out, Stderr: c.err,
	}
	if d.Replay != "" {
		o.Replay, _, err = inspect.Read(d.Replay)
		if err != nil {
			return err
		}
	}
	return dev.Run(ctx, p, o)
}

func (d *devCommand) address() string {
	if d.Addr != "" {
		return d.Addr
	}
	host, port := "127.0.0.1", "8080"
	if d.LAN {
		host = ""
	}
	if d.Port != nil {
		port = strconv.Itoa(int(*d.Port))
	}
	return net.JoinHostPort(host, port)
}

func (d *devCommand) serverArgs() []string {
	var args []string
	if d.Mode != nil {
		args = append(args, "-mode", d.Mode.String())
	}
	if d.Bots != nil {
		args = append(args, "-bots", strconv.Itoa(int(*d.Bots)))
	}
	return append(args, d.Server...)
}
