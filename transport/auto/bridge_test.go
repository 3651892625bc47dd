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
)

func serveBridge(t *testing.T) (origin string) {
	s := httptest.NewServer(browsertest.Page(t, "./testdata/bridge"))
	t.Cleanup(s.Close)
	return s.URL
}

// openBridge returns a tab of Chromium that runs testdata/bridge, and the page's origin.
func openBridge(t *testing.T) (*browsertest.Tab, string) {
	origin := serveBridge(t)
	tab := browsertest.Start(t).Open(origin)
	tab.WaitUntil("window.echo")
	return tab, origin
}

// openBridgeInFirefox is the same, and needs a private network.
func openBridgeInFirefox(t *testing.T) (*browsertest.Firefox, string) {
	origin := serveBridge(t)
	page := browsertest.OpenFirefox(t, origin)
	page.WaitUntil("window.echo")
	return page, origin
}

// inEachBrowser runs a test that mostly waits in both browsers at once, each in a private network.
func inEachBrowser(t *testing.T, test func(t *testing.T, page browsertest.Scripted, origin string)) {
	for name, open := range map[string]func(*testing.T) (browsertest.Scripted, string){
		"Chromium": func(t *testing.T) (browsertest.Scripted, string) { return openBridge(t) },
		"Firefox":  func(t *testing.T) (browsertest.Scripted, string) { return openBridgeInFirefox(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if netns.Enter(t) {
				page, origin := open(t)
				test(t, page, origin)
			}
		})
	}
}

// echoFrom has a page dial url and answer each packet.
func echoFrom(page browsertest.Scripted, url string) {
	page.Evaluate(fmt.Sprintf("echo(%q)", url), new(any))
}

// A pageDialer dials from a page, and mirrors each connection in this process.
type pageDialer struct {
	page    browsertest.Scripted
	url     string
	mirrors *sync.WaitGroup
}

// newPageDialer returns a dialer whose connections must be closed with the test.
func newPageDialer(t *testing.T, page browsertest.Scripted, url string) pageDialer {
	d := pageDialer{page, url, new(sync.WaitGroup)}
	t.Cleanup(d.mirrors.Wait)
	return d
}

type news struct {
	Packets              []string
	Name, Refused, Error string
	Closed               bool
}

func (d pageDialer) Dial(hello []byte) transport.Conn {
	var number int
	d.page.Evaluate(fmt.Sprintf("dial(%q, '%x')", d.url, hello), &number)
	c := pump.New(transport.Info{})
	exchange := func(packets [][]byte, closing bool) {
		var text []byte
		for _, p := range packets {
			text = fmt.Appendf(text, "%x ", p)
		}
		var n news
		d.page.Evaluate(fmt.Sprintf("exchange(%d, '%s', %v)", number, text, closing), &n)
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
	c.Describe(func(info *transport.Info) { info.Name, info.Reliable = n.Name, n.Name == "ws" })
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
