package main

import (
	"context"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/entrain/entrain/netsim"
)

// relay puts a link between a UDP server on loopback and one client, in real time, until ctx ends.
// It returns the port that the client is to use.
func (t *trial) relay(ctx context.Context, server netip.AddrPort, link netsim.Link) (port int) {
	conn := t.listenUDP()
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	go func() {
		var client netip.AddrPort
		dice, buffer := rand.New(rand.NewPCG(t.seed, 0)), make([]byte, 2048)
		for {
			n, from, err := conn.ReadFromUDPAddrPort(buffer)
			if err != nil {
				return
			}
			to, datagram := client, slices.Clone(buffer[:n])
			if from != server {
				to, client = server, from
			}
			if dice.Float64() >= link.Loss {
				delay := link.RTT/2 + time.Duration((2*dice.Float64()-1)*float64(link.Jitter))
				time.AfterFunc(delay, func() { _, _ = conn.WriteToUDPAddrPort(datagram, to) })
			}
		}
	}()
	return conn.LocalAddr().(*net.UDPAddr).Port
}

func (t *trial) listenUDP() *net.UDPConn {
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(loopback)))
	t.check(err)
	return conn
}
