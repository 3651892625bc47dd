// The server of dots.
package main

import (
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/host"
)

func main() { host.Main(dots.Game, host.Config{}) }
