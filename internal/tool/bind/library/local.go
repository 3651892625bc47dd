package library

import (
	"strconv"
	"time"

	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/driver"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind/abi"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

// A Match is a server inside the library. It needs no closing, since it has no goroutine.
type Match interface {
	Local() transport.Dialer
	Update(now time.Time) error
}

// Host returns a value for the field of that name. bot plays the bots, and is nil if the game has none.
func Host[W, I any](bot func(*W, sim.Player) I) func(*schema.Plan, abi.Local) (Match, error) {
	return func(plan *schema.Plan, l abi.Local) (Match, error) {
		switch {
		case l.Bots < 0 || l.Bots >= core.MaxSeats:
			return nil, fail(abi.CodeInvalid, "there are to be %d bots: give 0 to %d", l.Bots, core.MaxSeats-1)
		case l.Bots > 0 && bot == nil:
			return nil, fail(abi.CodeInvalid, "the game has no bots: export func Bot(w *World, p sim.Player) Input from its rules")
		}
		s, err := driver.NewServer(plan, driver.ServerConfig{
			Mode: int(l.Mode), Seed: l.Seed, Setup: l.Setup, MaxPlayers: int(l.Bots) + 1, MinPlayers: int(l.Bots) + 1,
			Bandwidth: 1 << 30, InsecureRevealState: true,
			Admit: func(h wire.Hello) (core.Identity, error) { return core.Identity{Name: l.Name, Data: h.Data}, nil },
		})
		if err != nil {
			return nil, err
		}
		s.AwaitAdmit(time.Second) // in WebAssembly, a goroutine runs only while another waits
		in := new(I)
		for i := 0; i < int(l.Bots) && err == nil; i++ {
			_, err = s.AddBot(core.Identity{Name: "Bot " + strconv.Itoa(i+1)}, func(w *schema.World, p core.Player) schema.Ref {
				*in = bot(schema.As[W](w), sim.Player(p))
				return schema.RefOf(in)
			})
		}
		return s, err
	}
}
