//go:build js

// Visitors is the part of the soak's crowd that runs in a browser, over WebRTC.
//
// The page's visit(server, size, seed, maxStayMs) starts it. After leave(), the
// global "tally" becomes what the crowd did, as JSON.
package main

import (
	"context"
	"encoding/json"
	"syscall/js"
	"time"

	"github.com/entrain/entrain/internal/test/crowd"
	"github.com/entrain/entrain/transport/auto"
)

func main() {
	ctx, leave := context.WithCancel(context.Background())
	js.Global().Set("leave", js.FuncOf(func(js.Value, []js.Value) any {
		leave()
		return nil
	}))
	js.Global().Set("visit", js.FuncOf(func(_ js.Value, args []js.Value) any {
		server := args[0].String()
		go run(ctx, &crowd.Crowd{
			Size: args[1].Int(), Seed: uint64(args[2].Int()), MaxStay: time.Duration(args[3].Int()) * time.Millisecond,
			Transports: []string{"webrtc"},
			Dialer: func(over, room string) crowd.Dialer {
				return auto.DialConfig{Transport: over}.Dialer(server + "?room=" + room)
			},
		})
		return nil
	}))
	select {}
}

func run(ctx context.Context, c *crowd.Crowd) {
	tally, err := json.Marshal(c.Run(ctx))
	if err != nil {
		panic(err)
	}
	js.Global().Set("tally", string(tally))
}
