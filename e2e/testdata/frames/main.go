//go:build js

// Frames calls every method of a client from a callback, while its queues are full.
package main

import (
	"errors"
	"slices"
	"strings"
	"syscall/js"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/arena"
	"github.com/entrain/entrain/transport"
	"github.com/entrain/entrain/transport/auto"
)

// A flooder is a dialer whose connection can be made to repeat every packet.
type flooder struct {
	transport.Conn
	dialer  transport.Dialer
	repeats int
}

func (f *flooder) Dial(hello []byte) transport.Conn {
	f.Conn = f.dialer.Dial(hello)
	return f
}

func (f *flooder) Send(now time.Time, packets [][]byte) error {
	return f.Conn.Send(now, slices.Repeat(packets, f.repeats))
}

func main() {
	link := &flooder{dialer: auto.Dialer(""), repeats: 1}
	c, err := entrain.NewClient(arena.Game, link, entrain.ClientConfig{})
	if err != nil {
		panic(err)
	}
	// frame(flood, close) runs one frame and describes the client.
	js.Global().Set("frame", js.FuncOf(func(_ js.Value, args []js.Value) any {
		var refusal error
		if args[0].Bool() {
			link.repeats = 300
			for refusal == nil {
				refusal = c.Send(arena.Say{Text: strings.Repeat("a", 240)})
			}
		}
		c.SetInput(arena.Input{MoveX: 1})
		_ = c.Update(time.Now())
		_, _, _, _, _, _ = c.View(), c.Tick(), c.Player(), c.Resume(), c.Mode(), c.Progress()
		_, _ = slices.Collect(c.Events()), slices.Collect(c.Retracted())
		_, _ = slices.Collect(c.Pending()), slices.Collect(c.Waiting())
		if args[1].Bool() {
			_ = c.Close()
		}
		return map[string]any{
			"status": c.Status().String(), "transport": c.Stats().Transport, "packetsIn": c.Stats().PacketsIn,
			"busy": errors.Is(refusal, entrain.ErrBusy), "queued": link.Info().Queued,
		}
	}))
	select {}
}
