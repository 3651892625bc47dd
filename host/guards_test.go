package host

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/host/internal/admin"
	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/sim"
	"github.com/entrain/entrain/transport"
)

var key = []byte(strings.Repeat("k", 32))

func sign(t *testing.T, key []byte, room string, life time.Duration) entrain.ClientConfig {
	t.Helper()
	token, err := Ticket{Account: "u-" + room, Name: "Ada", Room: room, Expires: time.Now().Add(life)}.Sign(key)
	if err != nil {
		t.Fatal(err)
	}
	return entrain.ClientConfig{Ticket: token}
}

func TestBadTicketsAreRefusedWithAReasonByEveryWayIn(t *testing.T) {
	hosting(t, Config{TicketKey: key}, func(t *testing.T, r *rig) {
		elsewhere := r.play("room=other", with(sign(t, key, "*", time.Hour)))
		r.play("room=final", with(sign(t, key, "final", time.Hour)))
		for reason, c := range map[string]entrain.ClientConfig{
			"needs a ticket":   {},
			"not a JSON":       {Ticket: "let me in"},
			"has expired":      sign(t, key, "final", -time.Minute),
			"not signed with":  sign(t, []byte(strings.Repeat("x", 32)), "final", time.Hour),
			"for another room": sign(t, key, "semifinal", time.Hour),
		} {
			r.try("room=final", with(c)).mustHear(entrain.ErrRefused, reason)
			r.try("", with(c), directTo("final")).mustHear(entrain.ErrRefused, reason)
			c.Resume = elsewhere.Resume()
			r.try("room=final", with(c)).mustHear(entrain.ErrRefused, reason)
		}
		expired := sign(t, key, "*", -time.Minute)
		expired.Resume = elsewhere.Resume()
		r.try("room=third", with(expired)).mustHear(entrain.ErrRefused, "has expired")
		r.try("new", with(sign(t, key, "final", time.Hour))).mustHear(entrain.ErrRefused, "for another room")
		if names := r.roomNames(); len(names) != 2 {
			t.Errorf("open: %q", names)
		}
	})
}

func TestATicketChoosesTheRoomAndTheIdentityAndOutlastsItsExpiry(t *testing.T) {
	admit := func(j entrain.Join) (sim.Identity, error) {
		if string(j.Data) == "cheat" {
			return sim.Identity{}, errors.New("no such loadout")
		}
		return sim.Identity{Account: "ignored", Data: []byte("sword")}, nil
	}
	hosting(t, Config{TicketKey: key, Server: entrain.ServerConfig{Admit: admit}}, func(t *testing.T, r *rig) {
		c := sign(t, key, "Final", 10*time.Second)
		p := r.play("", with(c))
		room := r.status().Rooms[0]
		if id := room.Stats.Players[0].Identity; room.Name != "final" || !room.Private || id.Account != "u-Final" || id.Name != "Ada" || string(id.Data) != "sword" {
			t.Errorf("got %+v", room)
		}
		r.try("", with(entrain.ClientConfig{Ticket: c.Ticket, Data: []byte("cheat")})).mustHear(entrain.ErrRefused, "no such loadout")
		r.pass(time.Minute)
		c.Resume = p.Resume()
		if back := r.play("", with(c)); back.Player() != p.Player() {
			t.Errorf("seat %v became %v", p.Player(), back.Player())
		}
	})
}

func TestAClientOfAnotherWireVersionIsToldSoAndOpensNoRoom(t *testing.T) {
	hosting(t, Config{}, func(t *testing.T, r *rig) {
		hello := []byte("En\xff\xff")
		answer, err := r.join(t.Context(), gateway.Request{Hello: hello})
		ending := r.receive(dialled{info: transport.Info{Route: answer.Route, Hello: hello}})
		if err != nil || !errors.Is(ending, entrain.ErrIncompatible) || len(r.roomNames()) > 0 {
			t.Errorf("the join gave %v and the connection %v; open: %q", err, ending, r.roomNames())
		}
	})
}

func TestOneAddressIsLimitedAndOthersAreNot(t *testing.T) {
	hosting(t, Config{Limits: Limits{AddressPlayers: 3, AddressRooms: 2}}, func(_ *testing.T, r *rig) {
		greedy := from("192.0.2.1")
		first := r.play("room=a", greedy)
		r.play("room=b", greedy)
		r.try("room=c", greedy).mustHear(entrain.ErrRefused, "too many rooms")
		r.play("room=a", greedy)
		r.try("room=a", greedy).mustHear(entrain.ErrRefused, "too many players")
		r.play("room=c", from("192.0.2.2"))
		for range 4 {
			r.play("new") // from loopback
		}
		_ = first.Close()
		r.pass(30 * time.Second)
		r.play("room=d", greedy)
	})
}

func TestANodeHasOnlySoManyRoomsAndPlayers(t *testing.T) {
	hosting(t, Config{Limits: Limits{Rooms: 2, Players: 3}}, func(_ *testing.T, r *rig) {
		r.play("room=a")
		r.play("room=b")
		r.try("room=c").mustHear(entrain.ErrRefused, "the server is full")
		last := r.play("room=a")
		r.try("room=a").mustHear(entrain.ErrRefused, "the server is full")
		r.try("quick").mustHear(entrain.ErrRefused, "the server is full")
		r.try("", directTo("a")).mustHear(entrain.ErrFull, "the server is full")
		_ = last.link.Close()
		r.pass(3 * time.Second)
		last.mustPlay()
	})
}

func TestRequestsAreCountedForTheClientBehindANamedProxy(t *testing.T) {
	c := Config{Limits: Limits{AddressRequests: 1}, Proxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}}
	hosting(t, c, func(t *testing.T, r *rig) {
		h := r.throttle(http.NotFoundHandler())
		for i, step := range []struct {
			peer, forwarded string
			limited         bool
		}{
			{"127.0.0.1:1", "192.0.2.1", false},
			{"127.0.0.1:1", "192.0.2.2", false},
			{"127.0.0.1:1", "192.0.2.1", true},
			{"192.0.2.2:1", "192.0.2.3", true},
		} {
			w := httptest.NewRecorder()
			h.ServeHTTP(w, &http.Request{URL: &url.URL{}, RemoteAddr: step.peer, Header: http.Header{"X-Forwarded-For": {step.forwarded}}})
			if (w.Code == http.StatusTooManyRequests) != step.limited {
				t.Errorf("request %d: %d", i, w.Code)
			}
		}
	})
}

func (r *rig) admin() http.Handler {
	return admin.Handler(&net.TCPAddr{IP: net.IPv6loopback}, r.metrics, r.status)
}

func TestNamesStayTextInLogsListsAndMetrics(t *testing.T) {
	const name = `<script>" level=error x="}`
	hosting(t, Config{}, func(t *testing.T, r *rig) {
		r.play("room="+url.QueryEscape(name), with(entrain.ClientConfig{Data: []byte(name)}))
		r.play("room="+url.QueryEscape(name), with(entrain.ClientConfig{Data: []byte("a\nb")}))
		status := get(r.admin(), "/status.json").Body.String()
		for what, text := range map[string]string{"list": r.list(""), "status": status} {
			if strings.Contains(text, "<script>") || !strings.Contains(text, `\u003cscript\u003e\" level`) {
				t.Errorf("%s: %s", what, text)
			}
		}
		if strings.Count(status, "script") != 2 || strings.Contains(status, `a\nb`) || strings.Count(status, `"Data":null`) != 2 {
			t.Errorf("status: %s", status)
		}
		if log := r.logged.String(); !strings.Contains(log, `room="<script>\" level=error x=\"}"`) {
			t.Errorf("log: %s", log)
		}
		if strings.Contains(get(r.admin(), "/metrics").Body.String(), "<script") {
			t.Error("a name is in the metrics")
		}
	})
}

func TestMetricsCountWhatHappenedInRoomsThatHaveClosed(t *testing.T) {
	hosting(t, Config{Kinds: []string{"duel"}, Bots: 1}, func(t *testing.T, r *rig) {
		_ = r.play("room=a").Close()
		r.try("kind=golf")
		r.play("room=b")
		r.pass(20 * time.Second)
		metrics := get(r.admin(), "/metrics").Body.String()
		for _, line := range []string{
			`entrain_rooms{kind="duel"} 1`, `entrain_rooms_opened_total{kind="duel"} 2`,
			`entrain_rooms_closed_total{cause="empty",kind="duel"} 1`, `entrain_refusals_total{cause="request"} 1`,
			`entrain_players{kind="duel",state="connected"} 1`, `entrain_players{kind="duel",state="bot"} 1`,
			`entrain_ticks_total{kind="duel"} 3`, `entrain_desyncs_total{kind="duel"} 0`,
		} {
			if !strings.Contains(metrics, "\n"+line) {
				t.Errorf("no line starts with %s", line)
			}
		}
		for _, name := range []string{"tick_seconds_count", "round_trip_seconds_sum", "loss_ratio_count", "sent_bytes_total", "received_bytes_total", "inputs_total"} {
			if line := "\nentrain_" + name + `{kind="duel"} `; !strings.Contains(metrics, line) || strings.Contains(metrics, line+"0\n") {
				t.Errorf("%s is missing or 0", name)
			}
		}
	})
}

func TestTheAdminAddressAnswersNoNameThatAWebSiteCouldOwn(t *testing.T) {
	hosting(t, Config{}, func(t *testing.T, r *rig) {
		for target, want := range map[string]int{"http://game.example/": 403, "http://[::1]:9080/": 200, "http://localhost:1/debug/pprof/": 200} {
			w := httptest.NewRecorder()
			r.admin().ServeHTTP(w, httptest.NewRequest(http.MethodGet, target, nil))
			if w.Code != want {
				t.Errorf("%s: %d", target, w.Code)
			}
		}
	})
}
