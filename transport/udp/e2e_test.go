//go:build e2e

package udp_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/test/netns"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/transporttest"
	"github.com/entrain/entrain/transport/udp"
)

func TestE2EAbandonedConnectionsLeaveNothing(t *testing.T) { transporttest.Abandon(t, loopback, 1000) }

// connectVia listens on one host and dials it by another.
func connectVia(t *testing.T, listenHost, dialHost string) *crowd {
	t.Helper()
	l, err := udp.Listen(net.JoinHostPort(listenHost, "0"), udp.ListenConfig{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	client := udp.DialConfig{Key: l.Key()}.Dialer(net.JoinHostPort(dialHost, fmt.Sprint(l.Addr().Port()))).Dial(nil)
	t.Cleanup(func() { _ = client.Close() })
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	server, err := l.Accept(ctx)
	if err != nil {
		_, clientErr := client.Receive(time.Now(), nil)
		t.Fatalf("listening on %q, dialling %q: %v; the client says %v", listenHost, dialHost, err, clientErr)
	}
	c := &crowd{[]transport.Conn{client}, []transport.Conn{server}, []transport.Packet{{}}}
	c.passBothWays(t)
	return c
}

func (c *crowd) passBothWays(t *testing.T) {
	packets := [][]byte{make([]byte, 1000), make([]byte, 1000), {1}}
	c.pass(t, c.clients, c.servers, packets)
	c.pass(t, c.servers, c.clients, packets)
}

func TestE2EEveryFamilyConnects(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	netns.Run(t, "ip", "address", "add", "fe80::7/64", "dev", "eth0", "nodad")
	for _, hosts := range [][2]string{
		{"", "127.0.0.1"}, {"", "::1"}, {"::1", "::1"}, {"0.0.0.0", netns.Addr},
		{"127.0.0.1", "localhost"}, {"127.0.0.1", "::"}, {"", "fe80::7%eth0"},
	} {
		connectVia(t, hosts[0], hosts[1])
	}
}

func TestE2EServerAnswersFromTheAddressThatWasDialled(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	for _, addr := range []string{"fd00::1/64", "fd00::2/64"} {
		netns.Run(t, "ip", "address", "add", addr, "dev", "eth0", "nodad")
	}
	l, err := udp.Listen(":7777", udp.ListenConfig{})
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	for from, to := range map[string]string{"127.0.0.1": "127.0.0.2", netns.Addr: "127.0.0.3", "fd00::1": "fd00::2", "fd00::2": "fd00::1"} {
		// Like a NAT, the relay's socket takes replies only from where it sent.
		r := newRelay(t, net.JoinHostPort(to, "7777"), from)
		client := udp.DialConfig{Key: l.Key()}.Dialer(r.addr()).Dial(nil)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
		server, err := l.Accept(ctx)
		cancel()
		if err != nil {
			t.Fatalf("from %s to %s: %v", from, to, err)
		}
		(&crowd{[]transport.Conn{client}, []transport.Conn{server}, []transport.Packet{{}}}).passBothWays(t)
		_ = client.Close()
	}
}

func TestE2EAnUnknownHostIsNamedInTheError(t *testing.T) {
	if !netns.Enter(t) { // where no name server can be reached
		return
	}
	c := udp.DialConfig{Insecure: true}.Dialer("nowhere.invalid:7777").Dial(nil)
	defer c.Close()
	wake := make(chan struct{}, 1)
	c.Notify(wake)
	<-wake
	_, err := c.Receive(time.Now(), nil)
	if dns, ok := errors.AsType[*net.DNSError](err); !ok || dns.Name != "nowhere.invalid" {
		t.Errorf("got %v", err)
	}
}

func TestE2EArrivalTimesDoNotDependOnReceive(t *testing.T) {
	c := connectVia(t, "127.0.0.1", "127.0.0.1")
	for range 5 {
		_, _ = c.servers[0].Receive(time.Now(), c.into) // a program that polls
		before := time.Now()
		_ = c.clients[0].Send(before, [][]byte{{1}})
		_ = c.clients[0].Flush()
		after := time.Now()
		time.Sleep(100 * time.Millisecond)
		n, err := c.servers[0].Receive(time.Now(), c.into)
		if at := c.into[0].At; n == 1 && err == nil && at.After(before.Add(-time.Millisecond)) && at.Before(after.Add(10*time.Millisecond)) {
			return // one undisturbed try is proof
		}
	}
	t.Error("a packet read 100 ms late never had its true arrival time")
}
