package udp

// Control frames are the payloads of encrypted datagrams with the control bit:
//
//	hello  1, the route's length (1), route, hello
//	ping   2, token (8)
//	pong   3, the ping's token (8)
//	close  4

import (
	"github.com/entrain/entrain/internal/net/udploop"
	"github.com/entrain/entrain/transport"
)

const (
	frameHello byte = 1 + iota
	framePing
	framePong
	frameClose
)

// A token is zero in a keep-alive, and random in the test of a new path.
type token = udploop.Token

const pingSize = 1 + len(token{})

func helloFrame(route string, hello []byte) []byte {
	return append(append([]byte{frameHello, byte(len(route))}, route...), hello...)
}

// parseHello returns the parts of a hello frame; hello shares its memory.
func parseHello(frame []byte) (route string, hello []byte, ok bool) {
	if len(frame) < 2 || frame[0] != frameHello {
		return "", nil, false
	}
	n, rest := int(frame[1]), frame[2:]
	if n > min(len(rest), transport.MaxRoute) || len(rest)-n > transport.MaxHello {
		return "", nil, false
	}
	return string(rest[:n]), rest[n:], true
}
