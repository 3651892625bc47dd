//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"maps"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/internal/test/crowd"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
	"github.com/entrain/entrain/transport/webrtc"
)

// browserClients is how many clients each browser has at a time.
const browserClients = 4

var soakTransports = []string{"udp", "ws", "webrtc"}

func soakStay() time.Duration { return min(*soakTime/2, 40*time.Second) }

func nativeCrowd(page string) *crowd.Crowd {
	return &crowd.Crowd{Size: *soakClients, Seed: 1, MaxStay: soakStay(), Transports: soakTransports, Dialer: func(over, room string) crowd.Dialer {
		if over == "webrtc" {
			return &pionDialer{page: page, room: room}
		}
		return auto.DialConfig{Transport: over}.Dialer(page + "?room=" + room)
	}}
}

// A pionDialer asks for a room as package auto would, which takes WebRTC only in a browser.
type pionDialer struct {
	page, room string
	last       join.Answer
}

func (d *pionDialer) Node() string { return d.last.Node.URL }

func (d *pionDialer) Dial(hello []byte) transport.Conn {
	answer, err := d.ask(hello)
	if err != nil {
		failed := pump.New(transport.Info{})
		failed.Fail(err)
		return failed
	}
	d.last = answer
	return webrtc.Dialer(answer.Node.URL + join.PathWebRTC + "?" + web.RouteParam + "=" + answer.Route).Dial(hello)
}

func (d *pionDialer) ask(hello []byte) (join.Answer, error) {
	u, err := web.ParseURL(d.page + join.PathJoin + "?room=" + d.room)
	if err != nil {
		return join.Answer{}, err
	}
	form, err := web.Client{}.Post(context.Background(), u, join.Request{Hello: hello, Route: d.last.Route}.Form())
	if err != nil {
		return join.Answer{}, err
	}
	return join.ParseAnswer(form)
}

// soakBrowsers are pages of testdata/visitors, by the browser's name.
type soakBrowsers map[string]browsertest.Scripted

func openSoakBrowsers(t *testing.T) (_ soakBrowsers, host string) {
	site := httptest.NewServer(browsertest.Page(t, "./testdata/visitors"))
	t.Cleanup(site.Close)
	b := soakBrowsers{"Chromium": browsertest.Start(t).Open(site.URL), "Firefox": browsertest.OpenFirefox(t, site.URL)}
	for _, page := range b {
		page.WaitUntil("window.visit")
	}
	return b, site.Listener.Addr().String()
}

func (b soakBrowsers) visit(server string) {
	for i, name := range slices.Sorted(maps.Keys(b)) {
		b[name].Evaluate(fmt.Sprintf("visit(%q, %d, %d, %d)", server, browserClients, 2+i, soakStay().Milliseconds()), new(any))
	}
}

func (b soakBrowsers) leave() map[string]crowd.Tally {
	tallies := map[string]crowd.Tally{}
	for name, page := range b {
		page.Evaluate("leave()", new(any))
		page.WaitUntil("window.tally")
		var tally crowd.Tally
		page.Evaluate("JSON.parse(tally)", &tally)
		tallies[name] = tally
	}
	return tallies
}

// expectService checks that a crowd got to play. A crowded machine may hold up a
// few clients for longer than their seats, or their rooms, are kept.
func expectService(t *testing.T, who string, tally crowd.Tally, transports ...string) {
	for _, what := range slices.Sorted(maps.Keys(tally.Counts)) {
		t.Logf("%s: %6d %s", who, tally.Counts[what], what)
	}
	visits := tally.Counts[crowd.Visits]
	for _, name := range transports {
		if played := tally.Counts[crowd.PlayedOver+name]; played == 0 || played < visits*3/5/len(transports) {
			t.Errorf("%s: too few clients played over %s", who, name)
		}
	}
	t.Logf("%s: %6d ended in an error", who, len(tally.Dropped)+len(tally.Failed))
	for _, text := range tally.Dropped {
		t.Logf("%s: %s", who, text)
	}
	if len(tally.Dropped) > visits/100 {
		t.Errorf("%s: too many clients were dropped", who)
	}
	for _, text := range tally.Failed {
		t.Errorf("%s: %s", who, text)
	}
}
