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
	"github.com/entrain/entrain/transport"
)

// openBridge returns a tab that runs testdata/bridge, and the page's origin.
func openBridge(t *testing.T) (*browsertest.Tab, string) {
	b := browsertest.Start(t)
	s := httptest.NewServer(browsertest.Page(t, "./testdata/bridge"))
	t.Cleanup(s.Close)
	tab := b.Open(s.URL)
	tab.WaitUntil("window.echo")
	return tab, s.URL
}

// A pageDialer dials from a page, and mirrors each connection in this process.
type pageDialer struct {
	tab     *browsertest.Tab
	url     string
	mirrors *sync.WaitGroup
}

// newPageDialer returns a dialer whose connections must be closed with the test.
func newPageDialer(t *testing.T, tab *browsertest.Tab, url string) pageDialer {
	d := pageDialer{tab, url, new(sync.WaitGroup)}
	t.Cleanup(d.mirrors.Wait)
	return d
}

type news struct {
	Packets              []string
	Name, Refused, Error string
	Closed               bool
}

func (d pageDialer) Dial(hello []byte) transport.Conn {
	number := browsertest.Eval[int](d.tab, fmt.Sprintf("dial(%q, '%x')", d.url, hello))
	c := pump.New(transport.Info{})
	exchange := func(packets [][]byte, closing bool) {
		var text []byte
		for _, p := range packets {
			text = fmt.Appendf(text, "%x ", p)
		}
		apply(c, browsertest.Eval[news](d.tab, fmt.Sprintf("exchange(%d, '%s', %v)", number, text, closing)))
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
