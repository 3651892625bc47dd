package session_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/netsim"
)

func FuzzTakeOver(f *testing.F) {
	m := gametest.NewMatch(f, market.Game, entrain.ServerConfig{})
	p := m.Join(netsim.Link{RTT: 60 * time.Millisecond}, entrain.ClientConfig{})
	m.Join(netsim.Link{}, entrain.ClientConfig{Spectator: true})
	m.Server().Kick(m.Join(netsim.Link{}, entrain.ClientConfig{}).Player(), "bye")
	m.Run(time.Second, func() { _ = p.Send(market.Count{N: 1}) })
	_ = m.Server().Send(market.Count{})
	var save bytes.Buffer
	if err := m.Server().Save(&save); err != nil {
		f.Fatal(err)
	}
	(*driver.Server)(m.Server()).Inspect(func(s *session.Match) { f.Add(s.Handover()) })
	f.Fuzz(func(t *testing.T, handover []byte) {
		heir := gametest.NewMatch(t, market.Game, entrain.ServerConfig{Restore: bytes.NewReader(save.Bytes())})
		var err error
		(*driver.Server)(heir.Server()).Inspect(func(s *session.Match) { err = s.TakeOver(handover) })
		if err == nil {
			heir.Join(netsim.Link{}, entrain.ClientConfig{Resume: p.Resume()})
			heir.Run(time.Second, nil)
		}
	})
}
