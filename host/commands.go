package host

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/host/internal/records"
	"github.com/entrain/entrain/internal/format/stored"
	"github.com/entrain/entrain/internal/schema"
)

const commandHelp = `
After the flags, a command works on the store of -data or -store, and serves nothing:
  copy STORE
    	copy all saves and profiles, and the key of guests' tickets, into another store, while no server runs
  prune saves|recordings [-age 30d] [-size 10GB] [-dry-run]
    	delete those that are older, and then the oldest until the rest fit
  profile show|export|delete ACCOUNT
    	describe an account's profile, write it as JSON, or delete it
`

var errUsage = errors.New("usage")

// A command is an operator's work on a store.
type command struct {
	records.Operator
	config Config
	plan   *schema.Plan
	out    io.Writer
}

var commands = map[string]func(command, context.Context, []string) error{
	"copy": command.copy, "prune": command.prune, "profile": command.profile,
}

func runCommand(ctx context.Context, c Config, plan *schema.Plan, args []string, out io.Writer) error {
	c, err := c.complete()
	if err != nil {
		return err
	}
	if err := c.checkFolder(); err != nil {
		return err
	}
	s, err := c.ownStore(ctx)
	if err != nil {
		return fmt.Errorf("the store: %w", err)
	} else if s == nil {
		return fmt.Errorf("%w: give -data or -store before %s", errUsage, args[0])
	}
	defer s.Close()
	quiet := max(time.Minute, 3*c.SaveEvery)
	if c.SaveEvery < 0 {
		quiet = math.MaxInt64
	}
	return commands[args[0]](command{records.Operator{Store: s, Quiet: quiet}, c, plan, out}, ctx, args[1:])
}

// checkFolder keeps a mistyped folder from being made, and passing for an empty store.
func (c Config) checkFolder() error {
	dir := cmp.Or(strings.TrimSpace(c.StoreURL), c.DataDir)
	if c.Store != nil || dir == "" || !isFolder(dir) {
		return nil
	}
	_, err := os.Stat(dir)
	return err
}

func (c command) copy(ctx context.Context, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%w: copy STORE, with any flags before it", errUsage)
	}
	to, err := c.config.openStore(ctx, args[0])
	if err != nil {
		return fmt.Errorf("the destination: %w", err)
	}
	defer to.Close()
	n, err := c.Copy(ctx, to)
	if err == nil {
		fmt.Fprintf(c.out, "Copied %d saves and profiles.\n", n)
	}
	return err
}

var profileVerbs = []string{"show", "export", "delete"}

func (c command) profile(ctx context.Context, args []string) (err error) {
	if len(args) != 2 || !slices.Contains(profileVerbs, args[0]) {
		return fmt.Errorf("%w: profile show|export|delete ACCOUNT, with any flags before it", errUsage)
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	verb, account := args[0], args[1]
	if verb == "delete" {
		err = c.DeleteProfile(ctx, account)
	} else {
		err = c.printProfile(ctx, account, verb == "show")
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the account %q has no profile", account)
	case errors.Is(err, records.ErrInUse):
		return fmt.Errorf("%q has a seat in %w: try again once the player has left", account, err)
	case err == nil && verb == "delete":
		fmt.Fprintf(c.out, "Deleted the profile of %q.\n", account)
	}
	return err
}

func (c command) printProfile(ctx context.Context, account string, described bool) error {
	if c.plan.Profile == nil {
		return errors.New("this game has no Profile")
	}
	p, err := c.Profile(ctx, account)
	if err != nil {
		return err
	}
	data, err := records.Unpack(c.plan, p.Value)
	if err != nil {
		return fmt.Errorf("the profile of %q: %w", account, err)
	}
	var text bytes.Buffer
	switch {
	case described && p.Room != "":
		fmt.Fprintf(&text, "%q is in the room %q. As of that room's last save:\n", account, p.Room)
	case described:
		fmt.Fprintf(&text, "%q is in no room.\n", account)
	}
	if err := json.Indent(&text, stored.ProfileJSON(c.plan.Profile, data), "", "  "); err != nil {
		return err
	}
	_, err = fmt.Fprintln(c.out, text.String())
	return err
}
