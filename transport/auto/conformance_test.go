//go:build !js

package auto_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/entrain/entrain/internal/net/gateway"
	"github.com/entrain/entrain/transport/auto"
	"github.com/entrain/entrain/transport/transporttest"
)

// serve runs a gateway beside pages at the root and in the folder /game/.
func serve(t testing.TB, c gateway.Config) (*gateway.Gateway, *httptest.Server) {
	g, err := gateway.New(c)
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle(gateway.Prefix, g)
	mux.Handle("/game"+gateway.Prefix, g)
	s := httptest.NewServer(mux)
	t.Cleanup(s.Close)
	t.Cleanup(func() { g.Close() })
	return g, s
}

func byName(_ context.Context, r gateway.Request) (gateway.Answer, error) {
	return gateway.Answer{Route: r.Query.Get("room")}, nil
}

func pairOver(udpAddr string) func(*testing.T) transporttest.Pair {
	return func(t *testing.T) transporttest.Pair {
		g, s := serve(t, gateway.Config{UDPAddr: udpAddr, Join: byName})
		return transporttest.Pair{Listener: g, Dialer: auto.Dialer(s.URL + "/game/index.html?room=a%26b#top"), Route: "a&b"}
	}
}

func TestConformanceOverWebSocket(t *testing.T) { transporttest.Run(t, pairOver("")) }

func TestConformanceOverUDP(t *testing.T) { transporttest.Run(t, pairOver("127.0.0.1:0")) }
