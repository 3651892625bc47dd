//go:build !js

package webrtc

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"fmt"
	"math/big"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	pion "github.com/pion/webrtc/v4"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

const (
	// maxOpening is how many connections may be in their handshake.
	maxOpening = 256
	// heartbeat is how often an idle server pings.
	heartbeat = 250 * time.Millisecond
)

// A ListenConfig holds a Listener's options.
type ListenConfig struct {
	_ [0]func()

	// PublicIPs are addresses from which NAT forwards the listener's UDP port,
	// unchanged, to this machine. Clients also try the machine's own addresses,
	// and the one in their URL if it is a number.
	PublicIPs []netip.Addr
	// Origins are the pages, besides those of the server's own host, that may
	// connect: "example.com", "*.example.com" or "https://example.com:8443".
	// Native clients name no origin and are always let in.
	Origins []string
}

// A Listener owns a UDP port, and is the [http.Handler] that clients post their
// offers to. Serve it over HTTPS, which vouches for the server's keys and hides
// the hello.
type Listener struct {
	config  ListenConfig
	port    *port
	api     *pion.API
	peers   pion.Configuration
	backlog *pump.Backlog
	closing sync.Once
}

// Listen opens a UDP address such as ":8081". With no host it serves every
// address that the machine has now, and with port 0 it picks a port.
func Listen(address string, c ListenConfig) (*Listener, error) {
	certificate, err := newCertificate()
	if err != nil {
		return nil, fmt.Errorf("webrtc: %w", err)
	}
	port, err := openPort(address)
	if err != nil {
		return nil, fmt.Errorf("webrtc: %w", err)
	}
	c.PublicIPs, c.Origins = slices.Clone(c.PublicIPs), slices.Clone(c.Origins)
	return &Listener{
		config: c,
		port:   port,
		api: newAPI(func(s *pion.SettingEngine) {
			s.SetLite(true)
			s.SetICEUDPMux(port.mux)
		}),
		peers:   pion.Configuration{Certificates: []pion.Certificate{*certificate}},
		backlog: pump.NewBacklog(maxOpening),
	}, nil
}

// newCertificate returns one that outlasts the process; Pion's own last a month.
// Clients trust it by the fingerprint in the answer.
func newCertificate() (*pion.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	return pion.NewCertificate(key, x509.Certificate{
		SerialNumber: big.NewInt(now.UnixNano()),
		NotBefore:    now.AddDate(0, 0, -1),
		NotAfter:     now.AddDate(20, 0, 0),
	})
}

// Addr returns the UDP address that the listener was opened on, with its port.
func (l *Listener) Addr() netip.AddrPort { return l.port.addr }

// Accept implements [transport.Listener].
func (l *Listener) Accept(ctx context.Context) (transport.Conn, error) { return l.backlog.Accept(ctx) }

// Close closes every connection, waits briefly for their last packets to leave,
// and frees the port.
func (l *Listener) Close() (err error) {
	l.closing.Do(func() {
		l.backlog.CloseAll()
		err = l.port.mux.Close()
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
	if err := web.CheckOrigin(r, l.config.Origins); err != nil {
		return "", err
	}
	form, err := web.ReadForm(w, r)
	if err != nil {
		return "", err
	}
	hello := []byte(form.Get("hello"))
	if err := web.CheckDial(r.URL.Query(), hello); err != nil {
		return "", err
	}
	offer, err := cleanOffer(form.Get("sdp"))
	if err != nil {
		return "", err
	}
	c, err := l.backlog.Open(transport.Info{
		Name: name, MaxPacket: singleDatagram, Remote: web.Remote(r), Route: r.URL.Query().Get(web.RouteParam), Hello: hello,
	})
	if err != nil {
		return "", err
	}
	p, err := newPeer(c, l.api, l.peers, func() {})
	if err != nil {
		l.backlog.Release(c, err)
		return "", err
	}
	go l.serve(p)
	answer, err = answerOffer(p, offer)
	if err != nil {
		c.Fail(err)
		return "", err
	}
	return addCandidates(answer, l.outsideAddrs(r), l.port.addr.Port()), nil
}

func answerOffer(p *peer, offer string) (string, error) {
	gathered := pion.GatheringCompletePromise(p.pc)
	if err := p.pc.SetRemoteDescription(pion.SessionDescription{Type: pion.SDPTypeOffer, SDP: offer}); err != nil {
		return "", errBadOffer
	}
	answer, err := p.pc.CreateAnswer(nil)
	if err != nil || p.pc.SetLocalDescription(answer) != nil {
		return "", errBadOffer
	}
	select {
	case <-gathered:
		return p.pc.LocalDescription().SDP, nil
	case <-p.conn.Context().Done():
		return "", transport.ErrClosed
	}
}

// outsideAddrs are addresses, not on any interface, where the client may reach
// the port. The one it dialled covers a container's published port.
func (l *Listener) outsideAddrs(r *http.Request) []netip.Addr {
	addrs := slices.Clone(l.config.PublicIPs)
	if dialled, err := netip.ParseAddr((&url.URL{Host: r.Host}).Hostname()); err == nil {
		addrs = append(addrs, dialled)
	}
	return addrs
}

func (l *Listener) serve(p *peer) {
	accepted := false
	err := p.start(func(bool) bool {
		if !accepted {
			accepted = true
			l.backlog.Offer(p.conn)
		}
		return false
	})
	if err == nil {
		p.sendText(ping)
		p.drain(heartbeat)
	}
	p.close(err)
	l.backlog.Release(p.conn, err)
}
