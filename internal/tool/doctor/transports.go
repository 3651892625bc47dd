package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pion/sdp/v3"

	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/reach"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/udp"
	"github.com/entrain/entrain/transport/webrtc"
	"github.com/entrain/entrain/transport/ws"
)

// openTimeout is how long a transport may take to carry the farewell.
const openTimeout = 4 * time.Second

const fixHalfOpen = "something on the way drops some datagrams: let through those of up to 1,228 bytes, in both directions"

var (
	errSilent   = errors.New("nothing came back")
	errHalfOpen = errors.New("the server answered, but the handshake did not finish")
)

// checkTransports tries all at once, since those that are blocked only wait.
func (e *exam) checkTransports(ctx context.Context, node join.Node) {
	checks := []func(context.Context, join.Node) Finding{e.checkWebSocket, e.checkUDP, e.checkWebRTC}
	findings := make([]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { findings[i] = check(ctx, node) })
	}
	running.Wait()
	e.findings = append(e.findings, findings...)
}

// exchange dials with the probe, and waits for the server's farewell.
func exchange(ctx context.Context, d transport.Dialer) error {
	c := d.Dial(probe)
	defer c.Close()
	wake := make(chan struct{}, 1)
	c.Notify(wake)
	ctx, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	packets := []transport.Packet{{Data: make([]byte, transport.MaxPacket)}}
	for ctx.Err() == nil {
		switch n, err := c.Receive(time.Now(), packets); {
		case n > 0 && wire.ParseFarewell(packets[0].Data) != nil:
			return nil
		case err != nil:
			return err
		case n == 0:
			select {
			case <-wake:
			case <-ctx.Done():
			}
		}
	}
	if h, ok := c.(interface{ Progress() (heard, open bool) }); ok {
		if heard, _ := h.Progress(); heard {
			return errHalfOpen
		}
	}
	return errSilent
}

func (e *exam) checkWebSocket(ctx context.Context, _ join.Node) Finding {
	start := time.Now()
	d := ws.DialConfig{Insecure: e.client.Insecure, RootCAs: e.RootCAs}.Dialer(e.page.Link(join.PathWS, nil).String())
	if err := exchange(ctx, d); err != nil {
		return e.finding("websocket", Fail, reasonOf(err)+"; players whose UDP is blocked cannot play", "a proxy in front has to pass upgrades: in nginx, "+
			`proxy_http_version 1.1; proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection "upgrade"`)
	}
	return e.finding("websocket", OK, "answered in "+since(start), "")
}

func (e *exam) checkUDP(ctx context.Context, node join.Node) Finding {
	host, port, err := net.SplitHostPort(node.UDP)
	if err != nil || len(node.Key) != len(udp.PublicKey{}) {
		return e.finding("udp", Note, "is off, so native players use WebSocket", "")
	}
	start, address := time.Now(), net.JoinHostPort(cmp.Or(host, e.page.Hostname), port)
	err = exchange(ctx, udp.DialConfig{Key: udp.PublicKey(node.Key), Timeout: 2 * openTimeout}.Dialer(address))
	fix := "open UDP port " + port + " in each firewall, and forward it under that number; -udp must not be on loopback"
	switch {
	case err == nil:
		return e.finding("udp", OK, address+" answered in "+since(start), "")
	case web.IsRefusal(err):
		fix = "that port leads to another process: give each node a -udp port, or a -public-ip, of its own"
	case errors.Is(err, errHalfOpen):
		fix = fixHalfOpen
	case host == "":
		fix += "; if the name leads to a proxy on another machine, set -public-ip"
	default:
		fix += "; check -public-ip"
	}
	return e.finding("udp", Fail, address+": "+reasonOf(err)+"; native players fall back to WebSocket", fix)
}

func (e *exam) checkWebRTC(ctx context.Context, node join.Node) Finding {
	if !node.WebRTC {
		return e.finding("webrtc", Note, "is off, so browsers use WebSocket", "")
	}
	const cost = "; browsers fall back to WebSocket"
	start, u := time.Now(), e.page.Link(join.PathWebRTC, nil)
	failure := exchange(ctx, webrtc.DialConfig{Insecure: e.client.Insecure, RootCAs: e.RootCAs}.Dialer(u.String()))
	if failure == nil {
		return e.finding("webrtc", OK, "answered in "+since(start), "")
	}
	answer, err := e.client.Post(ctx, u, url.Values{"sdp": {bareOffer}})
	if err != nil {
		fix := "a proxy in front has to pass a POST to " + u.Path
		if strings.Contains(reasonOf(err), "-public-ip") {
			fix = "set -public-ip to the address at which UDP reaches the server; -webrtc must not be on loopback"
		}
		return e.finding("webrtc", Fail, reasonOf(err)+cost, fix)
	}
	offered := parseCandidates(answer.Get("sdp"))
	if len(offered) == 0 {
		return e.finding("webrtc", Fail, "the server offers no address"+cost, "set -public-ip")
	}
	fix := fmt.Sprintf("open UDP port %d in each firewall, and forward it under that number", offered[0].Port())
	switch {
	case errors.Is(failure, errHalfOpen):
		fix = fixHalfOpen
	case !slices.ContainsFunc(offered, func(a netip.AddrPort) bool { return reach.IsPublic(a.Addr()) }):
		fix += "; players on the internet need -public-ip, and -webrtc must not be on loopback"
	default:
		fix += "; if none of these is the server's public address, set -public-ip"
	}
	var list []string
	for _, a := range offered {
		list = append(list, a.String())
	}
	return e.finding("webrtc", Fail, strings.Join(list, ", ")+": "+reasonOf(failure)+cost, fix)
}

// bareOffer has no client behind it, and serves to learn which addresses a server offers.
var bareOffer = strings.Join([]string{
	"v=0", "o=- 1 1 IN IP4 0.0.0.0", "s=-", "t=0 0", "m=application 9 UDP/DTLS/SCTP webrtc-datachannel", "a=mid:0",
	"a=ice-pwd:none", "a=fingerprint:sha-256 " + strings.Repeat("00", 32), "",
}, "\r\n")

// parseCandidates returns the addresses in a session description.
func parseCandidates(text string) (addrs []netip.AddrPort) {
	var session sdp.SessionDescription
	if session.UnmarshalString(text) != nil || len(session.MediaDescriptions) == 0 {
		return nil
	}
	for _, a := range session.MediaDescriptions[0].Attributes {
		const addressField, portField = 4, 5
		if fields := strings.Fields(a.Value); a.IsICECandidate() && len(fields) > portField {
			if addr, err := netip.ParseAddrPort(net.JoinHostPort(fields[addressField], fields[portField])); err == nil {
				addrs = append(addrs, addr)
			}
		}
	}
	return addrs
}
