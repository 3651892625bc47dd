package driver

import (
	"errors"

	"github.com/entrain/entrain/internal/inputsync"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/statesync"
	"github.com/entrain/entrain/transport"
)

// Hooks are those that each new client starts with. A tool that is linked into a game
// sets them before the game's own code runs.
var Hooks session.Hooks

// A Client is what entrain.Client is defined from.
type Client struct{ session *session.Client }

// NewClient checks the config and dials.
func NewClient(plan *schema.Plan, d transport.Dialer, c ClientConfig) (*Client, error) {
	config, err := c.check()
	if err != nil {
		return nil, err
	}
	if d == nil {
		return nil, errors.New("entrain: the Dialer is nil: use auto.Dialer(url), or a server's Local")
	}
	s := session.NewClient(plan, d, config, newViewer)
	s.Hooks = Hooks
	s.Start()
	return &Client{s}, nil
}

func newViewer(c *session.Client) session.Viewer {
	if c.Terms.Mode.SyncsInputs() {
		return inputsync.NewViewer(c)
	}
	return statesync.NewViewer(c)
}

// Session returns all of the client.
func (c *Client) Session() *session.Client { return c.session }
