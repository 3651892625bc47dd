//go:build e2e

package netsim_test

import (
	"fmt"
	"testing"

	"github.com/entrain/entrain/netsim"
	"github.com/entrain/entrain/transport/transporttest"
	"github.com/entrain/entrain/transport/udp"
)

func TestE2EAWrappedSocketKeepsTheTransportContract(t *testing.T) {
	transporttest.Run(t, func(t *testing.T) transporttest.Pair {
		l, err := udp.Listen("127.0.0.1:0", udp.ListenConfig{})
		if err != nil {
			t.Fatal(err)
		}
		d := udp.Dialer(fmt.Sprintf("udp://%v/?key=%v", l.Addr(), l.Key()))
		return transporttest.Pair{Listener: l, Dialer: netsim.WrapDialer(d, netsim.Link{}, 1)}
	})
}
