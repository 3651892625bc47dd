//go:build js && wasm

package browser

import "syscall/js"

// An address is a JavaScript URL. Its query chooses a room, as package host reads it.
type address struct{ js.Value }

// here returns a copy of the page's address.
func here() address {
	return address{js.Global().Get("URL").New(js.Global().Get("location").Get("href"))}
}

// serverURL returns the server's folder, with the page's query.
func serverURL(folder string) address {
	server := here().resolve(folder)
	server.Set("search", here().Get("search"))
	return server.without("ticket") // it travels in the hello, which no proxy logs
}

func (a address) resolve(relative string) address {
	return address{js.Global().Get("URL").New(relative, a.Value)}
}

func (a address) href() string { return a.Get("href").String() }

func (a address) has(name string) bool { return a.Get("searchParams").Call("has", name).Bool() }

func (a address) sameOrigin(b address) bool { return a.Get("origin").Equal(b.Get("origin")) }

// with sets a parameter, in place.
func (a address) with(name, value string) address {
	a.Get("searchParams").Call("set", name, value)
	return a
}

// without removes parameters, in place.
func (a address) without(names ...string) address {
	for _, name := range names {
		a.Get("searchParams").Call("delete", name)
	}
	return a
}

// inRoom returns the page's address, made to lead back to a room. It keeps the
// kind, for the case that the room has closed and is opened again.
func inRoom(room string) address {
	return here().without("new", "quick", "code").with("room", room)
}

// invitation returns a room's address less what is this player's own.
func invitation(room string) address {
	return inRoom(room).without("ticket", "watch", "transport")
}

// elsewhere returns the page's address with no room chosen.
func elsewhere() address {
	a := here().without("room", "new", "quick", "code", "kind", "private", "watch")
	a.Set("hash", "")
	return a
}
