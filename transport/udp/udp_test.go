package udp_test

import (
	"fmt"
	"testing"

	"github.com/entrain/entrain/transport/transporttest"
	"github.com/entrain/entrain/transport/udp"
)

func loopback(t *testing.T) transporttest.Pair {
	l, err := udp.Listen("127.0.0.1:0", udp.ListenConfig{})
	if err != nil {
		t.Fatal(err)
	}
	url := fmt.Sprintf("udp://%v/red%%20room?key=%v", l.Addr(), l.Key())
	return transporttest.Pair{Listener: l, Dialer: udp.Dialer(url), Route: "red room"}
}

func TestConformance(t *testing.T) { transporttest.Run(t, loopback) }
