//go:build !js

package auto_test

import (
	"context"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
)

const anyPort = "127.0.0.1:0"

// connect dials, checks which transport both ends use, and returns the server's view.
func connect(t *testing.T, d transport.Dialer, l transport.Listener, want string) transport.Info {
	t.Helper()
	client := conntest.Dial(t, d, "hello")
	server := conntest.Accept(t, l)
	conntest.Exchange(t, client, server)
	if client.Info().Name != want || server.Info().Name != want {
		t.Errorf("the client uses %q and the server %q, want %q", client.Info().Name, server.Info().Name, want)
	}
	return server.Info()
}

// sendTo returns a Join that sends everyone to a node, and new players to new rooms.
func sendTo(node *gateway.Node) func(context.Context, gateway.Request) (gateway.Answer, error) {
	var rooms atomic.Int64
	return func(_ context.Context, r gateway.Request) (gateway.Answer, error) {
		if r.Route == "" {
			r.Route = "room " + strconv.FormatInt(rooms.Add(1), 10)
		}
		return gateway.Answer{Route: r.Route, Node: node}, nil
	}
}

func TestUDPIsPreferredUnlessTheURLOrConfigSaysOtherwise(t *testing.T) {
	g, s := serve(t, gateway.Config{UDPAddr: anyPort})
	connect(t, auto.Dialer(s.URL), g, "udp")
	connect(t, auto.Dialer(s.URL+"?transport=ws"), g, "ws")
	connect(t, auto.DialConfig{Transport: "udp"}.Dialer(s.URL+"?transport=ws"), g, "udp")
}

func TestSilentUDPFallsBackToWebSocket(t *testing.T) {
	t.Parallel()
	silent, err := net.ListenPacket("udp", anyPort)
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	g, s := serve(t, gateway.Config{Join: sendTo(&gateway.Node{UDP: silent.LocalAddr().String(), Key: []byte(strings.Repeat("k", 32))})})
	connect(t, auto.Dialer(s.URL), g, "ws")
}

func TestTheKeyComesOverHTTPS(t *testing.T) {
	g, _ := serve(t, gateway.Config{UDPAddr: anyPort})
	s := httptest.NewTLSServer(g)
	defer s.Close()
	c := auto.DialConfig{RootCAs: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})}
	connect(t, c.Dialer(s.URL), g, "udp")
	connect(t, c.Dialer(s.URL+"?transport=ws"), g, "ws")
}

func TestTheHostSeesQueryHelloAndForwardedAddress(t *testing.T) {
	forwarded := netip.MustParseAddrPort("192.0.2.7:99")
	asked := make(chan gateway.Request, 1)
	g, s := serve(t, gateway.Config{
		Remote: func(*http.Request) netip.AddrPort { return forwarded },
		Join: func(_ context.Context, r gateway.Request) (gateway.Answer, error) {
			asked <- r
			return gateway.Answer{}, nil
		},
	})
	info := connect(t, auto.Dialer(s.URL+"/?kind=duel&transport=ws"), g, "ws")
	if r := <-asked; r.Query.Encode() != "kind=duel" || string(r.Hello) != "hello" || r.Remote != forwarded || info.Remote != forwarded {
		t.Errorf("Join saw %+v, and the connection is from %v", r, info.Remote)
	}
}

func TestResumingReturnsToTheRoomThoughTheFirstNodeIsGone(t *testing.T) {
	holder, holderHTTP := serve(t, gateway.Config{UDPAddr: anyPort, Join: sendTo(nil)})
	node := holder.Node()
	node.URL = holderHTTP.URL + "/game"
	_, entry := serve(t, gateway.Config{Join: sendTo(&node)})
	dialers := map[string]*auto.RoomDialer{"udp": auto.Dialer(entry.URL), "ws": auto.Dialer(entry.URL + "?transport=ws")}
	rooms := map[string]string{}
	for name, d := range dialers {
		rooms[name] = connect(t, d, holder, name).Route
	}
	entry.Close()
	for name, d := range dialers {
		if again := connect(t, d, holder, name).Route; again != rooms[name] || d.Room() != again || again == "" {
			t.Errorf("%s: was in %q, returned to %q, and reports %q", name, rooms[name], again, d.Room())
		}
	}
}

func TestResumingLearnsFromTheFirstNodeThatTheRoomIsGone(t *testing.T) {
	holder, holderHTTP := serve(t, gateway.Config{})
	_, entry := serve(t, gateway.Config{Join: func(_ context.Context, r gateway.Request) (gateway.Answer, error) {
		if r.Route != "" {
			return gateway.Answer{}, &transport.RefusedError{Reason: r.Route + " has closed"}
		}
		return gateway.Answer{Route: "attic", Node: &gateway.Node{URL: holderHTTP.URL}}, nil
	}})
	d := auto.Dialer(entry.URL)
	connect(t, d, holder, "ws")
	holderHTTP.Config.Handler.(*http.ServeMux).HandleFunc("/entrain/join", func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	})
	conntest.WantRefusal(t, conntest.Dial(t, d, ""), "attic has closed")
}

func TestRefusalsSayWhy(t *testing.T) {
	_, s := serve(t, gateway.Config{})
	for want, url := range map[string]string{
		"is not a URL":       "",
		"udp or ws":          s.URL + "?transport=pigeon",
		"does not offer udp": s.URL + "?transport=udp",
		"no game server":     s.URL + "/blog/",
	} {
		conntest.WantRefusal(t, conntest.Dial(t, auto.Dialer(url), ""), want)
	}
}

func TestAHostsOwnErrorIsHiddenAndWorthRetrying(t *testing.T) {
	_, s := serve(t, gateway.Config{Join: func(context.Context, gateway.Request) (gateway.Answer, error) {
		return gateway.Answer{}, errors.New("secret")
	}})
	err := conntest.Failure(t, conntest.Dial(t, auto.Dialer(s.URL), ""))
	if _, refused := errors.AsType[*transport.RefusedError](err); refused || strings.Contains(err.Error(), "secret") {
		t.Errorf("got %v", err)
	}
}

func TestClientsLinkOnlyWhatTheyUse(t *testing.T) {
	for target, banned := range map[string][]string{
		"js/wasm":     {"net", "net/http", "encoding/json", "crypto/tls"},
		"linux/amd64": {"github.com/pion/webrtc/v4"},
	} {
		goos, goarch, _ := strings.Cut(target, "/")
		cmd := exec.Command("go", "list", "-deps", ".")
		cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch)
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		for pkg := range strings.FieldsSeq(string(out)) {
			if slices.Contains(banned, pkg) {
				t.Errorf("%s links %s", target, pkg)
			}
		}
	}
}
