package library

import (
	"time"

	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/transport"
)

// An opening is the request of CallOpen.
type opening struct {
	options abi.Options
	server  *abi.Server
	local   *abi.Local
}

func (l *Library) readOpening(in []byte) (o opening, err error) {
	s, in, err := cut(in)
	if err == nil && (s.kind != abi.SectionBuild || len(s.body) != 8 || le.Uint64(s.body) != l.shape.Build) {
		err = fail(abi.CodeBuild, "the bindings are from another build than this library, which has the game %q, version %q: "+
			"run entrain bind again, and replace both", l.plan.Name, l.plan.Version)
	}
	for err == nil && len(in) > 0 {
		s, in, err = cut(in)
		switch {
		case err != nil:
		case s.kind == abi.SectionOptions:
			err = s.read(optionsType, schema.RefOf(&o.options))
		case s.kind == abi.SectionServer && l.Dial != nil && o.local == nil:
			o.server = new(abi.Server)
			err = s.read(serverType, schema.RefOf(o.server))
		case s.kind == abi.SectionLocal && l.Host != nil && o.server == nil:
			o.local = new(abi.Local)
			err = s.read(localType, schema.RefOf(o.local))
		default:
			err = s.misplaced()
		}
	}
	return o, err
}

func (o opening) config() (driver.ClientConfig, error) {
	c := o.options
	if !(c.HistoryMs == 0 || c.HistoryMs >= 1 && c.HistoryMs <= milliseconds(time.Minute)) {
		return driver.ClientConfig{}, fail(abi.CodeInvalid, "the history is %v ms: give 1 to 60,000, or 0 for none", c.HistoryMs)
	}
	return driver.ClientConfig{
		Ticket: c.Ticket, Resume: c.Resume, Data: c.Data, Spectator: c.Spectator, SendRate: int(c.SendRate), History: duration(c.HistoryMs),
	}, nil
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func duration(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

func (l *Library) newClient(in []byte) (*client, error) {
	o, err := l.readOpening(in)
	if err != nil {
		return nil, err
	}
	config, err := o.config()
	if err != nil {
		return nil, err
	}
	c := &client{shape: l.shape, view: newMirror(l.shape), past: newMirror(l.shape)}
	var dialer transport.Dialer = &c.carrier
	switch {
	case o.server != nil:
		c.rooms = l.Dial(*o.server)
		dialer = c.rooms
	case o.local != nil:
		c.match, err = l.Host(l.plan, *o.local)
		if err != nil {
			return nil, err
		}
		dialer = c.match.Local()
	}
	opened, err := driver.NewClient(l.plan, dialer, config)
	if err != nil {
		return nil, err
	}
	c.Client = opened.Session()
	return c, nil
}
