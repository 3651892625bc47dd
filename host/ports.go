package host

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/net/web"
)

const (
	// portGap separates the second ports from the first, so that nodes on ports
	// 8080, 8081 and 8082 of one machine keep out of each other's way.
	portGap = 1000
	// lastRequests is how long a node that has drained waits for HTTP replies.
	lastRequests = 50 * time.Millisecond
)

// ports are what a node listens on.
type ports struct {
	public, admin net.Listener // admin may be nil
	gateway       *gateway.Gateway
	tls           *tls.Config // or nil
	url, adminURL string

	servers []*http.Server
	serving sync.WaitGroup
}

// listen opens every port, or none.
func (n *node) listen() (*ports, error) {
	p := &ports{}
	if err := p.open(n); err != nil {
		p.close()
		return nil, err
	}
	n.address = p.gateway.Node()
	n.address.URL = p.url
	return p, nil
}

func (p *ports) open(n *node) (err error) {
	c := n.config
	name, port, err := splitAddr(c.Addr)
	if err != nil {
		return err
	}
	scheme := "http"
	if c.CertFile != "" {
		scheme = "https"
		p.tls, err = watchCertificate(c.CertFile, c.KeyFile, n.log)
		if err != nil {
			return err
		}
	}
	p.public, err = net.Listen("tcp", c.Addr)
	if err != nil {
		return listenError(err, "-addr")
	}
	if c.NATS != "" && c.URL == "" && p.public.Addr().(*net.TCPAddr).IP.IsUnspecified() {
		return errors.New("with -nats, other nodes must know where to send players for this one: set -url")
	}
	p.url = cmp.Or(c.URL, urlOf(scheme, name, p.public))

	second := "0"
	if port != 0 && port+portGap <= math.MaxUint16 {
		second = strconv.Itoa(port + portGap)
	}
	p.gateway, err = gateway.New(gateway.Config{
		UDPAddr: choose(c.UDPAddr, c.Addr), WebRTCAddr: choose(c.WebRTCAddr, net.JoinHostPort(name, second)),
		Public: c.PublicIPs, Origins: c.Origins, TrustOrigin: n.isNode, Remote: n.policy.Remote, Join: n.join,
	})
	if err != nil {
		return listenError(err, "-udp or -webrtc")
	}
	if addr := choose(c.AdminAddr, "127.0.0.1:"+second); addr != "" {
		p.admin, err = net.Listen("tcp", addr)
		if err != nil {
			return listenError(err, "-admin")
		}
		name, _, _ = net.SplitHostPort(addr)
		p.adminURL = urlOf("http", name, p.admin)
	}
	return nil
}

func splitAddr(addr string) (name string, port int, err error) {
	name, digits, err := net.SplitHostPort(addr)
	number, notNumber := strconv.ParseUint(digits, 10, 16)
	if err != nil || notNumber != nil {
		return "", 0, fmt.Errorf("%q is not an address such as 127.0.0.1:8080, or :8080 for every interface", addr)
	}
	return name, int(number), nil
}

// choose returns the address to listen on, which is empty for none.
func choose(given, otherwise string) string {
	if given == off {
		return ""
	}
	return cmp.Or(given, otherwise)
}

// urlOf is how this machine reaches a listener that was opened for a host name.
func urlOf(scheme, name string, l net.Listener) string {
	addr := l.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		name = "localhost"
	}
	return scheme + "://" + net.JoinHostPort(name, strconv.Itoa(addr.Port)) + "/"
}

func listenError(err error, flag string) error {
	if web.IsPortTaken(err) {
		if op, ok := errors.AsType[*net.OpError](err); ok {
			return fmt.Errorf("%s port %v is taken: stop what is using it, or choose another with %s", op.Net, op.Addr, flag)
		}
	}
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w: ports below 1024 need CAP_NET_BIND_SERVICE", err)
	}
	return fmt.Errorf("%w (see %s)", err, flag)
}

// close frees the ports, after a moment for the requests that are being answered.
func (p *ports) close() {
	ctx, cancel := context.WithTimeout(context.Background(), lastRequests)
	defer cancel()
	for _, s := range p.servers {
		if s.Shutdown(ctx) != nil {
			_ = s.Close()
		}
	}
	for _, l := range []net.Listener{p.public, p.admin} {
		if l != nil {
			_ = l.Close() // its server may have closed it
		}
	}
	if p.gateway != nil {
		_ = p.gateway.Close()
	}
	p.serving.Wait()
}
