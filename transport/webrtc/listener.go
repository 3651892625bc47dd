//go:build !js

package webrtc

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/dtls"
	"github.com/entrain/entrain/internal/net/reach"
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

// A ListenConfig holds a Listener's options.
type ListenConfig struct {
	_ [0]func()

	// PublicIPs are addresses from which NAT forwards the listener's UDP port,
	// unchanged, to this machine. Clients try them first, then the address in their
	// URL if it is a number, and then a few of the machine's own, of which a
	// client on the internet is told only public ones.
	PublicIPs []netip.Addr
	// Origins are the pages, besides those of the server's own host, that may
	// connect: "example.com", "*.example.com" or "https://example.com:8443".
	// Native clients name no origin and are always let in.
	Origins []string
}

// A Listener owns a UDP port, and is the [http.Handler] that clients post their
// offers to. Serve it over HTTPS, which vouches for the server's keys and hides
// the hello. It holds up to 65,536 connections.
type Listener struct {
	origins  []string
	addrs    addresses
	identity *dtls.Identity
	loop     *udploop.Loop
	conns    *connSet
	running  sync.WaitGroup // the loop and the DTLS handshakes
	closing  sync.Once
}

// Listen opens a UDP address such as ":8081". With no host it serves every
// address that the machine has now, and with port 0 it picks a port.
//
// On Linux, a server with several addresses answers each client from the one it
// dialled. Other systems choose by their routes.
func Listen(address string, c ListenConfig) (*Listener, error) {
	sock, err := udpsock.Listen(address, udpsock.Server)
	if err != nil {
		return nil, fmt.Errorf("webrtc: %w", err)
	}
	l, err := c.listen(sock)
	if err != nil {
		_ = sock.Close()
		return nil, fmt.Errorf("webrtc: %w", err)
	}
	return l, nil
}

func (c ListenConfig) listen(sock udpsock.Socket) (*Listener, error) {
	identity, err := dtls.NewIdentity()
	if err != nil {
		return nil, err
	}
	own, err := reach.Local(sock.Addr().Addr())
	if err != nil {
		return nil, err
	}
	l := &Listener{origins: slices.Clone(c.Origins), addrs: addresses{slices.Clone(c.PublicIPs), own}, identity: identity, conns: newConnSet()}
	l.loop = udploop.New(sock, &endpoint{conns: l.conns})
	l.running.Go(l.loop.Run)
	return l, nil
}

// Addr returns the UDP address that the listener was opened on, with its port.
func (l *Listener) Addr() netip.AddrPort { return l.loop.Addr() }

// Accept implements [transport.Listener].
func (l *Listener) Accept(ctx context.Context) (transport.Conn, error) {
	return l.conns.accepted.Accept(ctx)
}

// Close closes every connection, sends their last packets, and frees the port.
func (l *Listener) Close() (err error) {
	l.closing.Do(func() {
		l.conns.accepted.Close()
		for _, c := range l.conns.appendAll(nil) {
			_ = c.Close()
		}
		err = l.loop.Stop()
		l.running.Wait()
	})
	return err
}

// ServeHTTP answers an offer. The connection's remote address is r.RemoteAddr,
// which middleware behind a proxy may set.
func (l *Listener) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	web.ShareReply(w)
	answer, err := l.open(w, r)
	web.Reply(w, url.Values{"sdp": {answer}}, err)
}

func (l *Listener) open(w http.ResponseWriter, r *http.Request) (answer string, err error) {
	if err := web.CheckOrigin(r, l.origins); err != nil {
		return "", err
	}
	form, err := web.ReadForm(w, r)
	if err != nil {
		return "", err
	}
	query, hello := web.ParseQuery(r.URL.RawQuery), []byte(form.Get("hello"))
	if err := web.CheckDial(query, hello); err != nil {
		return "", err
	}
	offer, err := parseOffer(form.Get("sdp"))
	if err != nil {
		return "", err
	}
	candidates := l.addrs.candidates(r)
	if len(candidates) == 0 {
		return "", errNoAddress
	}
	c := newServerConn(time.Now(), l, transport.Info{
		Name: name, MaxPacket: singleDatagram, Remote: web.Remote(r), Route: query.Get(web.RouteParam), Hello: hello,
	}, offer.fingerprint)
	if err := l.conns.add(c); err != nil {
		return "", err
	}
	l.loop.Kick()
	return offer.answer(c.ice, l.identity.Fingerprint(), candidates, l.Addr().Port()), nil
}
