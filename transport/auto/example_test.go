package auto_test

import (
	"fmt"
	"log"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/transport/auto"
)

// A client's whole loop. An engine would call the body once in each frame.
func ExampleDialer() {
	dialer := auto.Dialer("http://127.0.0.1:8080/?quick")
	client, err := entrain.NewClient(dots.Game, dialer, entrain.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	for now := range time.Tick(time.Second / 60) {
		client.SetInput(dots.Input{DX: 1})
		if err := client.Update(now); err != nil {
			fmt.Println(entrain.Reason(err))
			return
		}
		fmt.Println(client.View().Dots.Len(), "dots in", dialer.Room())
	}
}
