//go:build !linux

package udpsock

import "net"

func adopt(conn *net.UDPConn, _ Size) (Socket, error) { return Wrap(conn), nil }
