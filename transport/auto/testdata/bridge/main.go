//go:build js

// Bridge lets a test work the connections of a page from outside.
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
	conns []transport.Conn
	into  = []transport.Packet{{Data: make([]byte, 0, transport.MaxPacket)}}
)

// dial(url, hexHello) returns a connection's number.
func dial(_ js.Value, args []js.Value) any {
	hello, _ := hex.DecodeString(args[1].String())
	conns = append(conns, auto.Dialer(args[0].String()).Dial(hello))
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
	news := map[string]any{"Packets": packets, "Name": c.Info().Name, "Closed": errors.Is(err, transport.ErrClosed)}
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
				js.Global().Set("failure", err.Error())
				return
			}
			_ = c.Flush()
		}
	}()
	return nil
}

func main() {
	js.Global().Set("dial", js.FuncOf(dial))
	js.Global().Set("exchange", js.FuncOf(exchange))
	js.Global().Set("echo", js.FuncOf(echo))
	select {}
}
