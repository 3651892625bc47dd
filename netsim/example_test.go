package netsim_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/netsim"
)

func ExampleParseLink() {
	link, err := netsim.ParseLink("rough,150ms,rate=256kbit")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(link.RTT, link.Jitter, link.Loss, link.Rate)
	// Output: 150ms 10ms 0.05 32000
}

// A hosting player feels what a distant one would.
func ExampleWrapDialer() {
	server, err := entrain.NewServer(dots.Game, entrain.ServerConfig{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	dialer := netsim.WrapDialer(server.Local(), netsim.Link{RTT: 200 * time.Millisecond}, 1)
	client, err := entrain.NewClient(dots.Game, dialer, entrain.ClientConfig{})

	for now, frames := time.Now(), 0; err == nil && frames < 500; frames++ {
		now = now.Add(4 * time.Millisecond)
		err = errors.Join(server.Update(now), client.Update(now))
	}
	if err == nil {
		fmt.Println(client.Status(), client.Stats().RTT.Round(100*time.Millisecond))
	}
	// Output: playing 200ms
}
