//go:build js && wasm

package browser

import (
	"context"
	"syscall/js"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
)

// Config configures a page. The zero value is a good default.
type Config struct {
	_ [0]func()

	// Width and Height are the canvas's size in the game's own units. It is scaled
	// to fit, keeping its shape. Unless both are positive it takes all the room
	// there is, a unit is a CSS pixel, and touch controls lie over it.
	Width, Height float64
	// URL is the folder that the server answers in, such as
	// "https://play.example.com/"; "" means that of this page. Either way, this
	// page's query chooses the room.
	URL string
	// Wrap, if set, is applied to each client's dialer, say to simulate a bad link.
	Wrap func(transport.Dialer) transport.Dialer
	// Controls says what the player can do. Open reads it once.
	Controls Controls
	// Anonymous is for a game that shows no names: the page asks for none, and Join sends none.
	Anonymous bool
}

// A Page is the game's part of a web page. It belongs to the goroutine that runs main.
type Page struct {
	// Canvas is what to draw on.
	Canvas *Canvas

	kit, visit js.Value // the script's page, and its part that follows the seats
	wrap       func(transport.Dialer) transport.Dialer
	seats      []*seat
	frames     chan struct{}
	onFrame    js.Func
}

// Open takes over the page. Call it once.
func Open(c Config) *Page {
	kit := openKit(c.URL, object{"width": c.Width, "height": c.Height, "url": c.URL, "controls": c.Controls.object(), "anonymous": c.Anonymous})
	p := &Page{Canvas: newCanvas(kit), kit: kit, visit: kit.Get("visit"), wrap: c.Wrap, frames: make(chan struct{}, 1)}
	p.onFrame = js.FuncOf(func(js.Value, []js.Value) any {
		p.frames <- struct{}{}
		return nil
	})
	return p
}

// Join makes a client in the room that the page's address names, for Run to
// drive. Where c leaves them empty, Data is the player's name, Ticket is the
// address's #ticket= or ?ticket=, or else the guest's ticket that the page keeps,
// and Resume is the seat from before a reload; the parameter "watch" makes a
// spectator. A new guest is first asked for the name, and Join waits for that.
//
// Each further call seats another player in the same room, once that is known.
// If the game or c is invalid, Join shows the error and panics with it.
func Join[W, I any](p *Page, g sim.Game[W, I], c entrain.ClientConfig) *entrain.Client[W, I] {
	s := p.newSeat(g.Name, &c)
	var d transport.Dialer = s.dialer
	if p.wrap != nil {
		d = p.wrap(d)
	}
	client, err := entrain.NewClient(g, d, c)
	if err != nil {
		p.visit.Call("crash", err.Error())
		panic(err)
	}
	s.client = client
	p.seats = append(p.seats, s)
	p.visit.Call("add", s.kit)
	return client
}

// newSeat waits for all that the next client needs, and completes its config.
func (p *Page) newSeat(game string, c *entrain.ClientConfig) *seat {
	for p.visit.Get("findingRoom").Bool() {
		p.awaitFrame()
		p.update()
	}
	c.Spectator = c.Spectator || p.visit.Get("watching").Bool()
	if c.Data == nil {
		name, _ := web.Await(context.Background(), p.visit.Call("nextName", c.Ticket != "" || c.Spectator)) // it is never rejected
		c.Data = append(c.Data, name.String()...)
	}
	if c.Resume == "" {
		c.Resume = takeFirstReleaseSeat(len(p.seats))
	}
	s := new(seat)
	s.kit = p.kit.Call("newSeat", game, c.Ticket, c.Resume, js.FuncOf(func(js.Value, []js.Value) any {
		_ = s.Close() // a seat that is not given up now lapses by itself
		return nil
	}))
	keeper := s.kit.Get("keeper")
	c.Ticket, c.Resume, s.dialer = keeper.Get("ticket").String(), keeper.Get("resume").String(), auto.Dialer(keeper.Get("url").String())
	return s
}

// Rejoining returns the number of seats that the page has kept from before it was reloaded, or 0.
// Call [Join] as often to take each back. Joining does not change the number.
func (p *Page) Rejoining() int { return p.kit.Get("rejoining").Int() }

// Run plays for as long as the page is open. In each frame it calls input, updates
// every client, and calls draw. It goes on after a match ends, so that the last
// state stays on show. If the match moves to a new build of the game, or its server
// restarts, it loads the page again, into the same seats. If input or draw panics,
// the page says that the game has stopped.
func (p *Page) Run(input, draw func()) {
	defer p.visit.Call("crash")
	for {
		p.awaitFrame()
		p.kit.Call("beginFrame")
		p.Canvas.fit()
		input()
		p.update()
		draw()
		p.kit.Call("endFrame")
	}
}

// awaitFrame returns within the browser's frame callback, which does not end
// until this goroutine blocks again.
func (p *Page) awaitFrame() {
	js.Global().Call("requestAnimationFrame", p.onFrame)
	<-p.frames
}

func (p *Page) update() {
	now := time.Now()
	for _, s := range p.seats {
		s.update(now)
	}
	p.visit.Call("refresh")
}

// Renamed returns the name that the player has chosen since the last frame, or "". Call it in
// every frame, and tell the rules with a command. If a game never calls it, the lobby says that
// a new name counts from the next match.
func (p *Page) Renamed() string { return p.kit.Call("renamed").String() }

// ChangeKind gives up the seats, and loads the page again for a room of one of the host's kinds.
// From a private room that is a new private one. It returns at once, and frames go on until the
// page has gone. If the server cannot be reached, the seats are kept.
func (p *Page) ChangeKind(kind string) { p.kit.Call("changeKind", kind) }
