//go:build !js

package auto

import (
	"net"

	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/udp"
)

const nameFast = "udp"

// fastDialer returns nil if the room's node does not offer UDP.
func (d *RoomDialer) fastDialer(r room) transport.Dialer {
	host, port, err := net.SplitHostPort(r.Node.UDP)
	if err != nil || len(r.Node.Key) != len(udp.PublicKey{}) {
		return nil
	}
	if host == "" {
		host = r.page.Hostname
	}
	return udp.DialConfig{Key: udp.PublicKey(r.Node.Key), Route: r.Route}.Dialer(net.JoinHostPort(host, port))
}
