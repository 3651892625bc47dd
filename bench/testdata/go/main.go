// The Go client of the game bound, which bind.go describes.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/bench/bound"
	"github.com/entrain/entrain/transport/auto"
)

func main() {
	c, err := entrain.NewClient(bound.Game, auto.Dialer(os.Args[1]), entrain.ClientConfig{})
	positions := 0
	for err == nil {
		time.Sleep(16 * time.Millisecond)
		start := time.Now()
		err = c.Update(start)
		positions = c.View().Positions()
		fmt.Println(time.Since(start).Nanoseconds())
	}
	if !errors.Is(err, entrain.ErrEnded) {
		log.Fatal(err)
	}
	fmt.Println(positions, c.View().Voxels())
}
