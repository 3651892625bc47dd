// The Go client of everything. It has only the command play, which bind_rig_test.go describes.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/entrain/entrain"
	everything "github.com/entrain/entrain/internal/test/everything"
	"github.com/entrain/entrain/transport/auto"
)

func main() {
	c, err := entrain.NewClient(everything.Game, auto.Dialer(os.Args[2]), entrain.ClientConfig{})
	check(err)
	var walking entrain.ClientStats
	var asked, answered, finished bool
	for frame := 0; ; frame++ {
		c.SetInput(everything.Input{DX: int8(frame/20%3 - 1), DY: 1, Jump: frame%30 == 0})
		err := c.Update(time.Now())
		if errors.Is(err, entrain.ErrEnded) {
			break
		}
		check(err)
		if !asked && c.Status() == entrain.Playing {
			asked = true
			check(c.Send(everything.Echo{Kinds: everything.Sample()}))
		}
		for e := range c.Events() {
			echoed, _ := e.Value.(everything.Echoed)
			answered = answered || echoed.Same && e.Cause == c.Player()
		}
		if answered && !finished && c.View().Clock >= 120 {
			finished, walking = true, c.Stats()
			check(c.Send(everything.Finish{}))
		}
		time.Sleep(8 * time.Millisecond)
	}
	fmt.Printf("player=%d transport=%s mode=%d desyncs=%d corrections=%d late=%d\n%s",
		c.Player(), walking.Transport, c.Mode(), c.Stats().Desyncs, walking.Corrections, walking.LateInputs, everything.Report(c.View()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
