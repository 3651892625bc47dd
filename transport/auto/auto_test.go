//go:build !js

package auto_test

import (
	"context"
	"encoding/pem"
	"net"
	"net/http/httptest"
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
	if c, s := client.Info(), server.Info(); c.Reliable != s.Reliable || c.MaxPacket != s.MaxPacket {
		t.Errorf("the client describes the connection as %+v, and the server as %+v", c, s)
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

func TestAnAddressOfNoGameIsRefused(t *testing.T) {
	_, s := serve(t, gateway.Config{})
	for want, url := range map[string]string{"is not a URL": "", "no game server": s.URL + "/blog/"} {
		conntest.WantRefusal(t, conntest.Dial(t, auto.Dialer(url), ""), want)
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
