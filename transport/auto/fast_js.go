package auto

import (
	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/webrtc"
)

const nameFast = "webrtc"

// fastDialer returns nil if the room's node does not offer WebRTC.
func (d *RoomDialer) fastDialer(r room) transport.Dialer {
	if !r.Node.WebRTC {
		return nil
	}
	return webrtc.DialConfig{Insecure: d.client.Insecure}.Dialer(r.endpoint(join.PathWebRTC))
}
