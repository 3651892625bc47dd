//go:build e2e && linux

package e2e

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/browsertest"
	"github.com/entrain/entrain/internal/test/netns"
)

// A player starts to play a match, and returns a function that waits for its report.
type player struct {
	name, transport string
	play            func(url string) (report func() string)
}

func (s studio) program(name string, command ...string) player {
	return player{name, "udp", func(url string) func() string {
		j := s.start(command[0], append(command[1:len(command):len(command)], "play", url)...)
		return func() string {
			<-j.done
			return j.String()
		}
	}}
}

func inPage(name string, page browsertest.Scripted) player {
	return player{name, "webrtc", func(url string) func() string { return playInPage(page, url) }}
}

func TestE2EBindEveryLanguagePlaysOneMatch(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	s := newStudio(t)
	s.typeScriptClient()
	players := []player{s.program("Go", "bin/go"), s.program("C", s.cClient()...), s.program("C#", s.csharpClient()...)}
	server := s.serve("-addr", netns.Addr+":0", "-web", "site")
	url := server.await(`http://`+regexp.QuoteMeta(netns.Addr)+`:\d+/`, 1)
	players = append(players, inPage("Firefox", browsertest.OpenFirefox(t, url)), inPage("Chromium", browsertest.Start(t).Open(url)))

	for _, mode := range []entrain.Mode{entrain.Predicted, entrain.Delayed, entrain.Lockstep, entrain.Rollback} {
		room := fmt.Sprint("mode-", int(mode))
		var reports []func() string
		for _, p := range players {
			reports = append(reports, p.play(url+roomQuery(room, mode, len(players))))
		}
		var results []played
		for _, report := range reports {
			results = append(results, s.parsePlayed(report()))
		}
		want := lastWorld(server, room)
		s.expect(want, fmt.Sprintf(" %d 18446744073709551615 2", len(players))) // the box of the last to join
		for i, got := range results {
			if p := players[i]; got.mode != int(mode) || got.transport != p.transport || got.desyncs > 0 || got.view != want {
				t.Errorf("under %v, %s reports %+v\nand the server has\n%s", mode, p.name, got, want)
			}
		}
	}
}
