//go:build e2e && !js

package auto_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/internal/test/netns"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
)

const (
	inGo         = "Go"
	inTypeScript = "TypeScript"

	typeScriptBridge = "./testdata/bridge/bridge.ts"
)

// languages are those of the clients that a page has: this package, and the one that entrain bind writes.
var languages = []string{inGo, inTypeScript}

// A page runs both halves of testdata/bridge.
type page struct {
	browsertest.Scripted
	origin string
}

func serveBridge(t *testing.T) (origin string) {
	s := httptest.NewServer(browsertest.Page(t, "./testdata/bridge"))
	t.Cleanup(s.Close)
	return s.URL
}

func loadBridge(t *testing.T, tab browsertest.Scripted, origin string) page {
	tab.Evaluate("(() => {"+browsertest.Bundle(t, typeScriptBridge)+"})()", new(any))
	tab.WaitUntil("window.bridgeGo")
	return page{tab, origin}
}

// openChromium returns a page whose console may show the errors that contain one of allowed.
func openChromium(t *testing.T, allowed ...string) page {
	origin := serveBridge(t)
	tab := browsertest.Start(t).Open(origin)
	for _, part := range allowed {
		tab.AllowErrors(part)
	}
	return loadBridge(t, tab, origin)
}

// openFirefox needs a private network.
func openFirefox(t *testing.T) page {
	origin := serveBridge(t)
	return loadBridge(t, browsertest.OpenFirefox(t, origin), origin)
}

// inEachBrowser runs a test that mostly waits in both browsers at once, each in a private network.
func inEachBrowser(t *testing.T, test func(*testing.T, page)) {
	for name, open := range map[string]func(*testing.T) page{
		"Chromium": func(t *testing.T) page { return openChromium(t) },
		"Firefox":  openFirefox,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if netns.Enter(t) {
				test(t, open(t))
			}
		})
	}
}

// eachClient runs a test for each of the page's clients in turn.
func (p page) eachClient(t *testing.T, test func(*testing.T, bridge)) {
	for _, language := range languages {
		t.Run(language, func(t *testing.T) { test(t, bridge{p, language}) })
	}
}

// A bridge is one client, in a page or in Node.
type bridge struct {
	browsertest.Evaluator
	language string
}

func openNode(t *testing.T) bridge {
	return bridge{browsertest.StartNode(t, browsertest.Bundle(t, typeScriptBridge)), inTypeScript}
}

// get stores the value of one of the bridge's members, or of a call of one.
func (b bridge) get(into any, format string, args ...any) {
	b.Evaluate("bridge"+b.language+"."+fmt.Sprintf(format, args...), into)
}

// echo has the client dial url and answer each packet.
func (b bridge) echo(url string) { b.get(new(any), "echo(%q)", url) }

// dialer returns a dialer whose connections must be closed with the test.
func (b bridge) dialer(t *testing.T, url string) roomDialer {
	return b.dialerWith(t, auto.DialConfig{}, url)
}

func (b bridge) dialerWith(t *testing.T, c auto.DialConfig, url string) roomDialer {
	d := &bridgeDialer{bridge: b}
	b.get(&d.number, "dialer(%q, %q, %v)", url, c.Transport, c.Insecure)
	t.Cleanup(d.mirrors.Wait)
	return d
}

// A bridgeDialer dials from a bridge, and mirrors each connection in this process.
type bridgeDialer struct {
	bridge
	number  int
	mirrors sync.WaitGroup
}

type news struct {
	Packets              []string
	Name, Refused, Error string
	Reliable, Closed     bool
	MaxPacket            int
}

func (d *bridgeDialer) Room() (room string) {
	d.get(&room, "room(%d)", d.number)
	return room
}

func (d *bridgeDialer) Dial(hello []byte) transport.Conn {
	var number int
	d.get(&number, "dial(%d, '%x')", d.number, hello)
	c := pump.New(transport.Info{})
	exchange := func(packets [][]byte, closing bool) {
		var text []byte
		for _, p := range packets {
			text = fmt.Appendf(text, "%x ", p)
		}
		var n news
		d.get(&n, "exchange(%d, '%s', %v)", number, text, closing)
		apply(c, n)
	}
	d.mirrors.Go(func() {
		_ = c.Drain(5*time.Millisecond, func(packets [][]byte) error {
			exchange(packets, c.Closed() && len(packets) > 0 && c.Info().Queued == size(packets))
			return nil
		})
		exchange(nil, true)
	})
	return c
}

func size(packets [][]byte) (bytes int) {
	for _, p := range packets {
		bytes += len(p)
	}
	return bytes
}

func apply(c *pump.Conn, n news) {
	c.Describe(func(info *transport.Info) { info.Name, info.Reliable, info.MaxPacket = n.Name, n.Reliable, n.MaxPacket })
	for _, text := range n.Packets {
		packet, _ := hex.DecodeString(text)
		c.Deliver(packet)
	}
	switch {
	case n.Closed:
		c.Fail(transport.ErrClosed)
	case n.Refused != "":
		c.Fail(&transport.RefusedError{Reason: n.Refused})
	case n.Error != "":
		c.Fail(errors.New(n.Error))
	}
}
