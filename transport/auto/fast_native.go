//go:build !js

package auto

import "github.com/entrain/entrain/transport"

const nameFast = "udp"

// fastDialer returns nil if the room's node does not offer UDP.
func (d *RoomDialer) fastDialer(room) transport.Dialer { return nil }
