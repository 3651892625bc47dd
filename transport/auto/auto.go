// Package auto connects to a game from one URL: the one a player would open in
// a browser. It asks that server for a room, and then takes the best transport
// that works: UDP natively, WebRTC in a browser, and WebSocket where UDP is
// blocked. [transport.Info.Name] says which.
//
// The server is one that package host runs.
package auto

import (
	"bytes"
	"context"
	"net/url"
	"strconv"
	"sync"

	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/noserver"
	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/ws"
)

const (
	transportParam = "transport"
	nameWS         = "ws"
)

// A DialConfig holds a client's options.
type DialConfig struct {
	_ [0]func()

	// Transport, if not empty, is the only kind to use: "ws", or "udp" natively
	// and "webrtc" in a browser. It defaults to the URL's parameter "transport".
	Transport string
	// Insecure allows http:// to addresses on the internet, which exposes the
	// ticket. Otherwise http:// reaches only loopback and private addresses
	// and, in a browser, the page's own host.
	Insecure bool
	// RootCAs, in PEM, replace the system's roots for https://. Browsers ignore them.
	RootCAs []byte
}

// Dialer is [DialConfig.Dialer] with the default options.
func Dialer(url string) *RoomDialer { return DialConfig{}.Dialer(url) }

// Dialer returns a dialer for the game whose page is at url. The URL's query
// chooses the room. In a browser, url may be relative to the page, and "" is
// the page itself. A malformed URL is reported by the connection.
func (c DialConfig) Dialer(url string) *RoomDialer {
	d := &RoomDialer{only: c.Transport, client: web.Client{Insecure: c.Insecure, RootCAs: c.RootCAs}}
	d.page, d.err = web.ParseURL(url)
	if d.err != nil {
		return d
	}
	if d.only == "" {
		d.only = d.page.Query().Get(transportParam)
	}
	if d.only != "" && d.only != nameWS && d.only != nameFast {
		d.err = web.Refusal("the transport here is " + nameFast + " or " + nameWS + ", not " + strconv.Quote(d.only))
	}
	return d
}

// A RoomDialer is a [transport.Dialer] for one client. Its first connection is
// given a room, and every later one returns to that room, on whichever node has it
// by then, or goes where the rules have transferred the player. Its methods are safe from any goroutine.
type RoomDialer struct {
	page   web.URL
	only   string
	client web.Client
	err    error

	mu   sync.Mutex
	room room
}

// A room is a server's answer and the page of the node that holds the room.
type room struct {
	join.Answer
	page  web.URL    // zero before the first answer
	nodes []*web.URL // to ask for it again: its own, the one that the client was given, and its peers
	first int        // the index of the one to ask first: that after the last that was silent
}

// Room returns the name of the room, or "" until the server has chosen one.
func (d *RoomDialer) Room() string { return d.lastRoom().Route }

// Node returns the URL of the server that last had the room, ending in a slash, or "" until one has answered.
func (d *RoomDialer) Node() string {
	if nodes := d.lastRoom().nodes; len(nodes) > 0 {
		return nodes[0].Home()
	}
	return ""
}

func (d *RoomDialer) lastRoom() room {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.room
}

// Dial implements [transport.Dialer].
func (d *RoomDialer) Dial(hello []byte) transport.Conn {
	c := newConn()
	hello = bytes.Clone(hello)
	go func() { c.settle(d.connect(c.opening, hello)) }()
	return c
}

func (d *RoomDialer) connect(opening *pump.Conn, hello []byte) (transport.Conn, error) {
	if d.err != nil {
		return nil, d.err
	}
	if len(hello) > join.MaxHello {
		return nil, web.Refusal("the hello is longer than " + strconv.Itoa(join.MaxHello) + " bytes")
	}
	if err := web.CheckDial(d.page.Query(), nil); err != nil {
		return nil, err
	}
	ctx := opening.Context()
	r, err := d.findRoom(ctx, hello)
	for err == nil && r.Wait != "" { // the server holds each request for a while
		opening.Deliver(r.Notice)
		r, err = d.findRoom(ctx, hello)
	}
	if err != nil {
		return nil, err
	}
	if r.Hello != nil {
		hello = r.Hello
	}
	if d.only != nameWS {
		fast := d.fastDialer(r)
		switch {
		case fast == nil && d.only != "":
			return nil, web.Refusal("the server does not offer " + nameFast)
		case d.only != "":
			return fast.Dial(hello), nil
		case fast != nil:
			if c := fast.Dial(hello); opens(ctx, c) {
				return c, nil
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	options := ws.DialConfig{Insecure: d.client.Insecure, RootCAs: d.client.RootCAs}
	return options.Dialer(r.endpoint(join.PathWS)).Dial(hello), nil
}

// findRoom asks for a room. To resume, or in a queue, it asks each node that it knows in turn, since any may be gone.
func (d *RoomDialer) findRoom(ctx context.Context, hello []byte) (r room, err error) {
	last := d.lastRoom()
	req := join.Request{Hello: hello, Route: last.Route, Wait: last.Wait}
	if len(last.nodes) < 2 {
		return d.ask(ctx, &d.page, req)
	}
	for i := range last.nodes {
		next := (last.first + i) % len(last.nodes)
		bounded, cancel := context.WithTimeout(ctx, nodeTimeout)
		r, err = d.ask(bounded, last.nodes[next], req)
		silent := bounded.Err() != nil
		cancel()
		if err == nil || web.IsRefusal(err) && !noserver.Is(err) || ctx.Err() != nil {
			break
		}
		if silent {
			d.mu.Lock()
			d.room.first = next + 1
			d.mu.Unlock()
		}
	}
	return r, err
}

// addNode adds a node to those to ask for the room, unless it is there.
func (r *room) addNode(page *web.URL) {
	for _, known := range r.nodes {
		if known.Home() == page.Home() {
			return
		}
	}
	r.nodes = append(r.nodes, page)
}

func (d *RoomDialer) ask(ctx context.Context, page *web.URL, req join.Request) (room, error) {
	query := d.page.Query()
	query.Del(transportParam)
	form, err := d.client.Post(ctx, page.Link(req.Path(), query), req.Form())
	if err != nil {
		return room{}, err
	}
	r := room{page: *page}
	r.Answer, err = join.ParseAnswer(form)
	if err != nil {
		return room{}, err
	}
	if r.Node.URL != "" {
		r.page, err = web.ParseURL(r.Node.URL)
		if err != nil {
			return room{}, err
		}
		r.page = r.page.Folder()
	}
	r.addNode(new(r.page))
	r.addNode(&d.page)
	for _, peer := range r.Peers {
		if page, err := web.ParseURL(peer); err == nil {
			r.addNode(new(page.Folder()))
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.room = r
	return r, nil
}

func (r room) endpoint(path string) string {
	return r.page.Link(path, url.Values{web.RouteParam: {r.Route}}).String()
}
