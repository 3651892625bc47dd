// Hosted is the server that the hosting tests run.
package main

import (
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/test/hosttest"
)

func main() { host.Main(hosttest.Game(func() { select {} }), host.Config{}) }
