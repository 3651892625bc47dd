//go:build !js

package webrtc

import (
	"net/http/httptest"
	"testing"

	"github.com/entrain/entrain/transport/transporttest"
)

func listen(t testing.TB, c ListenConfig) (*Listener, string) {
	l, err := Listen("127.0.0.1:0", c)
	if err != nil {
		t.Fatal(err)
	}
	s := httptest.NewServer(l)
	t.Cleanup(s.Close)
	t.Cleanup(func() { l.Close() })
	return l, s.URL
}

func pair(t *testing.T) transporttest.Pair {
	l, url := listen(t, ListenConfig{})
	return transporttest.Pair{Listener: l, Dialer: Dialer(url + "?route=a+room"), Route: "a room"}
}

func TestConformance(t *testing.T) {
	transporttest.Run(t, func(t *testing.T) transporttest.Pair {
		t.Parallel() // the checks mostly wait for ICE
		return pair(t)
	})
}
