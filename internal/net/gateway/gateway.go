// Package gateway is a server's front door. It answers joins, runs the UDP,
// WebRTC and WebSocket listeners, and yields their connections as one listener.
package gateway

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/udp"
	"github.com/entrain/entrain/transport/webrtc"
	"github.com/entrain/entrain/transport/ws"
)

// Prefix is where to mount a Gateway, beside a page at the root.
const Prefix = "/" + join.Folder

// A Node says how to reach one server process.
type Node = join.Node

// A Config describes a Gateway. Its zero value serves WebSocket alone.
type Config struct {
	_ [0]func()

	// UDPAddr and WebRTCAddr are two UDP addresses to listen on. An empty one
	// turns its transport off, and port 0 picks a port.
	UDPAddr, WebRTCAddr string
	// Public are the addresses where UDP reaches this machine, if NAT or a
	// proxy hides them. Native clients are sent to the first.
	Public []netip.Addr
	// Named are the addresses of the server's name. Native clients look them up, and browsers must be told.
	Named []netip.Addr
	// Origins are patterns for the pages, besides the server's own, that may connect.
	Origins []string
	// TrustOrigin may allow a page, such as "https://node2.example.com", that
	// Origins does not. After an error the client tries again.
	TrustOrigin func(origin string) (bool, error)
	// Remote gives a request's client address; nil means its socket's peer.
	Remote func(*http.Request) netip.AddrPort
	// Advise, if set, sees each join as it arrived, and returns what it shows to be set wrongly.
	Advise func(*http.Request) []string
	// Join chooses a room; nil sends everyone to the route "". The reason of a
	// *transport.RefusedError is shown to the player. After any other error the
	// client tries again. A client can also dial a route without joining.
	Join func(context.Context, Request) (Answer, error)
}

// A Gateway is an [http.Handler] and a [transport.Listener].
type Gateway struct {
	config    Config
	node      Node
	bound     struct{ udp, webrtc netip.Addr }
	handlers  map[string]http.Handler
	listeners []transport.Listener

	conns      chan transport.Conn
	done       chan struct{}
	forwarders sync.WaitGroup
	close      func() error
}

// New opens the UDP ports. Serving HTTP is the caller's job.
func New(c Config) (*Gateway, error) {
	g := &Gateway{config: c, conns: make(chan transport.Conn), done: make(chan struct{})}
	g.close = sync.OnceValue(g.shut)
	if err := g.listen(); err != nil {
		_ = g.Close()
		return nil, err
	}
	for _, l := range g.listeners {
		g.forwarders.Go(func() { g.forward(l) })
	}
	return g, nil
}

func (g *Gateway) listen() error {
	checked := []string{"*"} // ServeHTTP checks the origin for all
	sockets := ws.NewListener(ws.ListenConfig{Origins: checked})
	g.listeners = append(g.listeners, sockets)
	joins := http.HandlerFunc(g.serveJoin)
	g.handlers = map[string]http.Handler{join.PathJoin: joins, join.PathWait: joins, join.PathWS: g.fromClient(sockets)}
	if g.config.UDPAddr != "" {
		l, err := udp.Listen(g.config.UDPAddr, udp.ListenConfig{})
		if err != nil {
			return err
		}
		g.listeners = append(g.listeners, l)
		g.bound.udp = l.Addr().Addr()
		key := l.Key()
		g.node.UDP, g.node.Key = ":"+strconv.Itoa(int(l.Addr().Port())), key[:]
		if len(g.config.Public) > 0 {
			g.node.UDP = netip.AddrPortFrom(g.config.Public[0], l.Addr().Port()).String()
		}
	}
	if g.config.WebRTCAddr != "" {
		l, err := webrtc.Listen(g.config.WebRTCAddr, webrtc.ListenConfig{PublicIPs: slices.Concat(g.config.Public, g.config.Named), Origins: checked})
		if err != nil {
			return err
		}
		g.listeners = append(g.listeners, l)
		g.handlers[join.PathWebRTC], g.node.WebRTC = g.fromClient(l), true
		g.bound.webrtc = l.Addr().Addr()
	}
	return nil
}

// Node describes this gateway to other nodes, but for its URL.
func (g *Gateway) Node() Node { return g.node }

// Bound returns the addresses that the UDP and the WebRTC port were opened on. One that is off has the zero value.
func (g *Gateway) Bound() (udp, webrtc netip.Addr) { return g.bound.udp, g.bound.webrtc }

// ServeHTTP serves the paths that end in Prefix and an endpoint's name.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	handler := g.handlers[r.URL.Path[strings.LastIndex(r.URL.Path, Prefix)+1:]]
	if handler == nil {
		http.NotFound(w, r)
		return
	}
	web.ShareReply(w)
	if err := g.checkOrigin(r); err != nil {
		web.Reply(w, nil, err)
		return
	}
	handler.ServeHTTP(w, r)
}

func (g *Gateway) remote(r *http.Request) netip.AddrPort {
	if g.config.Remote == nil {
		return web.Remote(r)
	}
	return g.config.Remote(r)
}

// fromClient gives a listener requests that bear the client's address, and not a proxy's.
func (g *Gateway) fromClient(listener http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r = r.WithContext(r.Context())
		r.RemoteAddr = g.remote(r).String()
		listener.ServeHTTP(w, r)
	})
}

func (g *Gateway) checkOrigin(r *http.Request) error {
	refusal := web.CheckOrigin(r, g.config.Origins)
	if refusal != nil && g.config.TrustOrigin != nil {
		if trusted, err := g.config.TrustOrigin(r.Header.Get("Origin")); trusted || err != nil {
			return err
		}
	}
	return refusal
}

func (g *Gateway) forward(l transport.Listener) {
	for {
		c, err := l.Accept(context.Background())
		if err != nil {
			return
		}
		select {
		case g.conns <- c:
		case <-g.done:
			_ = c.Close()
		}
	}
}

// Accept returns the next connection of any kind.
func (g *Gateway) Accept(ctx context.Context) (transport.Conn, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-g.done:
		return nil, transport.ErrClosed
	case c := <-g.conns:
		return c, nil
	}
}

// Close frees the UDP ports, which ends their connections. It first waits
// briefly for the last packets of connections that were closed.
func (g *Gateway) Close() error { return g.close() }

func (g *Gateway) shut() error {
	close(g.done)
	var err error
	for _, l := range g.listeners {
		err = errors.Join(err, l.Close())
	}
	g.forwarders.Wait()
	return err
}
