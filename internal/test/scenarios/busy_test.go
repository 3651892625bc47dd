package scenarios

import (
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/netsim"
)

// overload leaves the server no time to send a snapshot until the next one is taken.
func overload(m *match) {
	(*driver.Server)(m.Server()).Inspect(func(m *session.Match) {
		spread := m.Spread
		m.Served, m.Spread = true, func(n, work int, until time.Time, job func(worker, i int)) int {
			if !until.IsZero() {
				return 0
			}
			return spread(n, work, until, job)
		}
	})
}

func TestASnapshotThatGaveWayToTicksTellsOnlyOfItsOwnCommands(t *testing.T) {
	eachStateMode(t, func(t *testing.T, mode entrain.Mode) {
		m, peers := start(t, entrain.ServerConfig{Mode: mode}, clean)
		overload(m)
		m.Run(3*second, nil)
		p := peers[0]
		for n := range 9 {
			mustSend(t, p, say{N: n})
			m.Run(520*ms, func() { equal(t, "pending plus shown", count(p.Pending())+seen(p, p).Said, n+1) })
		}
		equal(t, "commands shown", seen(p, p).Said, 9)
	})
}

func TestASnapshotThatGaveWayToTheEndIsNotTakenForTheLast(t *testing.T) {
	for i := range 30 {
		m, peers := start(t, entrain.ServerConfig{Mode: entrain.Delayed, Seed: uint64(i + 1)}, netsim.Link{})
		overload(m)
		p := peers[0]
		p.SetInput(input{DX: 1})
		m.Run(second+time.Duration(i)*17*ms, nil)
		p.SetLink(netsim.Link{Loss: 0.4})
		if err := m.Server().Send(finish{}); err != nil {
			t.Fatal(err)
		}
		m.Run(20*second, nil)
		equal(t, "the last position", seen(p, p).X, truth(m, p).X)
	}
}
