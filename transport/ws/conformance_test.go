//go:build !js

package ws

import (
	"encoding/pem"
	"net/http/httptest"
	"testing"

	"github.com/entrain/entrain/transport/transporttest"
)

func listen(t testing.TB, c ListenConfig) (*Listener, string) {
	l := NewListener(c)
	s := httptest.NewServer(l)
	t.Cleanup(s.Close)
	t.Cleanup(func() { l.Close() })
	return l, s.URL
}

func plainPair(t *testing.T) transporttest.Pair {
	l, url := listen(t, ListenConfig{})
	return transporttest.Pair{Listener: l, Dialer: Dialer(url + "?route=a+room"), Route: "a room"}
}

func TestConformance(t *testing.T) { transporttest.Run(t, plainPair) }

func TestConformanceOverTLS(t *testing.T) {
	transporttest.Run(t, func(t *testing.T) transporttest.Pair {
		l := NewListener(ListenConfig{})
		s := httptest.NewTLSServer(l)
		t.Cleanup(s.Close)
		roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})
		return transporttest.Pair{Listener: l, Dialer: DialConfig{RootCAs: roots}.Dialer("wss://" + s.Listener.Addr().String())}
	})
}
