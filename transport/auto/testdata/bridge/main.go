//go:build js

// Bridge lets a test work the connections of a page from outside. bridge.ts has the
// same functions for the TypeScript client.
package main

import (
	"encoding/hex"
	"errors"
	"strings"
	"syscall/js"
	"time"

	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
)

var (
	bridge  = js.Global().Get("Object").New()
	dialers []*auto.RoomDialer
	conns   []transport.Conn
	into    = []transport.Packet{{Data: make([]byte, 0, transport.MaxPacket)}}
)

// dialer(url, transport, insecure) returns a dialer's number.
func dialer(_ js.Value, args []js.Value) any {
	dialers = append(dialers, auto.DialConfig{Transport: args[1].String(), Insecure: args[2].Bool()}.Dialer(args[0].String()))
	return len(dialers) - 1
}

// room(dialer) returns a dialer's room.
func room(_ js.Value, args []js.Value) any { return dialers[args[0].Int()].Room() }

// dial(dialer, hexHello) returns a connection's number.
func dial(_ js.Value, args []js.Value) any {
	hello, _ := hex.DecodeString(args[1].String())
	conns = append(conns, dialers[args[0].Int()].Dial(hello))
	return len(conns) - 1
}

// exchange(number, hexPackets, close) sends, and returns what has happened since.
func exchange(_ js.Value, args []js.Value) any {
	c := conns[args[0].Int()]
	for text := range strings.FieldsSeq(args[1].String()) {
		packet, _ := hex.DecodeString(text)
		_ = c.Send(time.Now(), [][]byte{packet})
	}
	if args[2].Bool() {
		_ = c.Close()
	} else {
		_ = c.Flush()
	}
	var packets []any
	n, err := c.Receive(time.Now(), into)
	for ; n > 0; n, err = c.Receive(time.Now(), into) {
		packets = append(packets, hex.EncodeToString(into[0].Data))
	}
	info := c.Info()
	news := map[string]any{
		"Packets": packets, "Name": info.Name, "Reliable": info.Reliable, "MaxPacket": info.MaxPacket, "Closed": errors.Is(err, transport.ErrClosed),
	}
	if refused, ok := errors.AsType[*transport.RefusedError](err); ok {
		news["Refused"] = refused.Reason
	} else if err != nil {
		news["Error"] = err.Error()
	}
	return news
}

// echo(url) dials, and answers each packet at once with its first 60 bytes, about
// as much as an input packet.
func echo(_ js.Value, args []js.Value) any {
	c := auto.Dialer(args[0].String()).Dial(nil)
	wake := make(chan struct{}, 1)
	c.Notify(wake)
	go func() {
		for range wake {
			n, err := c.Receive(time.Now(), into)
			for ; n > 0; n, err = c.Receive(time.Now(), into) {
				_ = c.Send(time.Now(), [][]byte{into[0].Data[:min(60, len(into[0].Data))]})
			}
			if err != nil {
				bridge.Set("failure", err.Error())
				return
			}
			_ = c.Flush()
		}
	}()
	return nil
}

func main() {
	bridge.Set("dialer", js.FuncOf(dialer))
	bridge.Set("room", js.FuncOf(room))
	bridge.Set("dial", js.FuncOf(dial))
	bridge.Set("exchange", js.FuncOf(exchange))
	bridge.Set("echo", js.FuncOf(echo))
	js.Global().Set("bridgeGo", bridge)
	select {}
}
