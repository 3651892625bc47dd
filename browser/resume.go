//go:build js && wasm

package browser

import (
	"strconv"
	"syscall/js"

	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/tool/dom"
)

// seatKey names the stored secret of the page's nth client in the present room.
func seatKey(n int) string {
	return "entrain.seat " + strconv.Itoa(n) + " " + here().Get("pathname").String() + " " + dom.Query("room")
}

// takeSeat returns the nth client's stored secret, and forgets it.
func takeSeat(n int) string {
	secret := dom.Tab.Get(seatKey(n))
	dom.Tab.Set(seatKey(n), "")
	return secret
}

// keepSeats stores the seats' secrets while the page is out of sight, which comes
// before any reload. They are not there while it shows, because a duplicated tab
// gets a copy of the store, and should be a new player.
func (p *Page) keepSeats() {
	store := func(js.Value) {
		for n, s := range p.seats {
			dom.Tab.Set(seatKey(n), s.Resume())
		}
	}
	web.On(js.Global(), "pagehide", store)
	web.On(dom.Document(), "visibilitychange", func(e js.Value) {
		if dom.Document().Get("hidden").Bool() {
			store(e)
			return
		}
		for n := range p.seats {
			takeSeat(n)
		}
	})
}
