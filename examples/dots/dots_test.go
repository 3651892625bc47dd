package dots_test

import (
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/gametest"
	"github.com/entrain/entrain/netsim"
)

func TestAnotherPlayerSeesADotRunToTheEdge(t *testing.T) {
	m := gametest.NewMatch(t, dots.Game, entrain.ServerConfig{})
	link := netsim.Link{RTT: 150 * time.Millisecond, Loss: 0.05}
	runner, watcher := m.Join(link, entrain.ClientConfig{}), m.Join(link, entrain.ClientConfig{})
	m.Run(5*time.Second, func() { runner.SetInput(dots.Input{DX: 1}) })

	var seen []dots.Dot
	for _, d := range watcher.View().Dots.Owned(runner.Player()) {
		seen = append(seen, *d)
	}
	if len(seen) != 1 || seen[0] != (dots.Dot{X: 280}) {
		t.Errorf("the watcher sees %v", seen)
	}
}
