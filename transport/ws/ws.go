// Package ws carries packets over WebSocket, which passes any proxy or firewall
// that HTTPS passes. Its price is TCP's: a lost segment delays those behind it.
// For a reader that falls behind, the oldest packets are dropped.
//
// Most games use package auto, which falls back to this one.
package ws

import (
	"bytes"
	"encoding/binary"
	"errors"
	"time"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

// Every message is binary. The client's first is its hello. Any other holds
// zero or more packets, each after its length as two big-endian bytes.
const (
	name        = "ws"
	subprotocol = "entrain.1"
	lengthSize  = 2
	maxMessage  = pump.MaxBatch * (lengthSize + transport.MaxPacket)
)

// serverSilence is how long a client waits for any message.
const serverSilence = 10 * time.Second

var errMalformed = errors.New("ws: malformed message")

// A DialConfig holds a client's options.
type DialConfig struct {
	_ [0]func()

	// Insecure allows ws:// to addresses on the internet, which exposes the
	// hello. Otherwise ws:// reaches only loopback and private addresses and,
	// in a browser, the page's own host.
	Insecure bool
	// RootCAs, in PEM, replace the system's roots for wss://. Browsers ignore them.
	RootCAs []byte
}

// Dialer is [DialConfig.Dialer] with the default options.
func Dialer(url string) transport.Dialer { return DialConfig{}.Dialer(url) }

// Dialer returns a dialer for the Listener at url, whose scheme is ws, wss,
// http or https. In a browser, url may be relative to the page. Its query
// parameter "route" becomes the server's [transport.Info.Route].
func (c DialConfig) Dialer(url string) transport.Dialer {
	return dialer{url, web.Client{Insecure: c.Insecure, RootCAs: c.RootCAs}}
}

type dialer struct {
	url    string
	client web.Client
}

func (d dialer) Dial(hello []byte) transport.Conn {
	c := pump.New(transport.Info{Name: name, Reliable: true})
	u, err := web.ParseURL(d.url)
	if err == nil {
		err = web.CheckDial(u.Query(), hello)
	}
	if err != nil {
		c.Fail(err)
		return c
	}
	hello = bytes.Clone(hello)
	go func() { c.Fail(d.run(c, u, hello)) }()
	return c
}

func appendMessage(message []byte, packets [][]byte) []byte {
	for _, p := range packets {
		message = binary.BigEndian.AppendUint16(message, uint16(len(p)))
		message = append(message, p...)
	}
	return message
}

// splitMessage calls deliver with each packet, up to the first that is malformed.
func splitMessage(message []byte, deliver func(packet []byte)) error {
	for len(message) > 0 {
		if len(message) < lengthSize {
			return errMalformed
		}
		n, rest := int(binary.BigEndian.Uint16(message)), message[lengthSize:]
		if n == 0 || n > transport.MaxPacket || n > len(rest) {
			return errMalformed
		}
		deliver(rest[:n])
		message = rest[n:]
	}
	return nil
}
