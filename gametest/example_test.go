package gametest_test

import (
	"fmt"
	"log"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
)

// exampleT stands in for a test's *testing.T.
type exampleT struct{}

func (exampleT) Helper()                           {}
func (exampleT) Fatalf(format string, args ...any) { log.Panicf(format, args...) }

func ExampleNewMatch() {
	t := exampleT{}
	link, err := netsim.ParseLink("rough")
	if err != nil {
		t.Fatalf("%v", err)
	}
	m := gametest.NewMatch(t, dots.Game, entrain.ServerConfig{Mode: entrain.Rollback})
	runner, watcher := m.Join(link, entrain.ClientConfig{}), m.Join(link, entrain.ClientConfig{})
	m.Run(5*time.Second, func() { runner.SetInput(dots.Input{DX: 1}) })

	for _, d := range watcher.View().Dots.Owned(runner.Player()) {
		fmt.Println("the watcher sees the runner at", d.X)
	}
	// Output: the watcher sees the runner at 280
}

// A player keeps its seat through an outage.
func ExamplePeer_SetLink() {
	m := gametest.NewMatch(exampleT{}, dots.Game, entrain.ServerConfig{})
	link := netsim.Link{RTT: 80 * time.Millisecond}
	peer := m.Join(link, entrain.ClientConfig{})
	m.Run(time.Second, nil)
	player := peer.Player()

	peer.SetLink(netsim.Link{Loss: 1})
	m.Run(20*time.Second, nil)
	fmt.Println(peer.Status())

	peer.SetLink(link)
	m.Run(5*time.Second, nil)
	fmt.Println(peer.Status(), peer.Player() == player)
	// Output:
	// reconnecting
	// playing true
}

func ExampleCheckDeterminism() {
	gametest.CheckDeterminism(exampleT{}, dots.Game, gametest.CheckConfig{Ticks: 300})
}
