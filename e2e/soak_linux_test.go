//go:build e2e

package e2e

// Rooms move only from a node that drains, and a node that drains forgets what it has leaked. So the
// soak's nodes have a part each. The heir runs throughout, and takes over the giver's rooms, so it
// soon has all the lasting ones. The giver is then the less loaded, so new rooms open there. It drains and
// serves again, over and over, in one process.

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/test/crowd"
	"github.com/entrain/entrain/internal/test/daemon"
	"github.com/entrain/entrain/internal/test/netns"
)

var (
	soakTime    = flag.Duration("soak", 30*time.Second, "how long the soak's clients come and go")
	soakClients = flag.Int("soak-clients", 200, "how many native clients the soak has at a time")
)

const (
	// giverOpenTime is how long the giver takes new rooms before each drain.
	giverOpenTime = 3 * time.Second
	// A soak goes on until it has these, however short or slow it is.
	minDrains, minSamples = 4, 8
	sampleGap             = 500 * time.Millisecond
)

// A soak is two nodes of one cluster, and what has been measured of them.
type soak struct {
	*hosting
	heir, giver               *hostNode
	drains                    int
	heirSamples, giverSamples []footprint
}

// startSoak starts the nodes for a site's pages, under the race detector if this test is.
func startSoak(t *testing.T, site string) *soak {
	s := &soak{hosting: &hosting{T: t, sh: checkoutShell(t), program: filepath.Join(t.TempDir(), "soaked")}}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	t.Logf("%d clients for %v; race detector: %v", *soakClients, *soakTime, race)
	s.sh.run("go", "build", fmt.Sprint("-race=", race), "-o", s.program, "./e2e/testdata/soaked")
	shared := []string{"-nats", daemon.NATS(t, 1, "", "")[0].URL, "-data", t.TempDir(), "-origins", site, "-webrtc", netns.Addr + ":0"}
	s.heir = s.nodeBy(s.program, append(shared, "-addr", "127.0.0.1:8080")...)
	s.giver = s.nodeBy(s.program, append(shared, "-addr", "127.0.0.1:8081")...)
	s.until("the nodes are ready", func() bool { return s.heir.ready() && s.giver.ready() })
	return s
}

func TestE2ESoakKeepsHeapGoroutinesAndSocketsFlat(t *testing.T) {
	if !netns.Enter(t) {
		return
	}
	browsers, site := openSoakBrowsers(t)
	s := startSoak(t, site)
	heirIdle, giverIdle := s.heir.footprint(), s.giver.footprint()
	t.Log("heir, before       ", heirIdle)
	t.Log("giver, before       ", giverIdle)

	browsers.visit(s.heir.page)
	natives, left := nativeCrowd(s.heir.page), make(chan crowd.Tally, 1)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	go func() { left <- natives.Run(ctx) }()
	for began, logged := time.Now(), time.Now(); time.Since(began) < *soakTime || s.drains < minDrains || len(s.heirSamples) < minSamples; {
		s.drainGiver()
		s.sample(natives)
		if last := len(s.heirSamples) - 1; last >= 0 && time.Since(logged) > *soakTime/30 {
			logged = time.Now()
			t.Logf("at %-7v heir: %v; giver: %v", time.Since(began).Round(time.Second), s.heirSamples[last], s.giverSamples[last])
		}
	}
	leave()
	for name, tally := range browsers.leave() {
		expectService(t, name, tally, "webrtc")
	}
	tally := <-left
	expectService(t, "native", tally, soakTransports...)
	s.expectMoves(tally)

	expectFlat(t, "heir", s.heirSamples)
	expectFlat(t, "giver", s.giverSamples)
	s.heir.expectReturnTo("heir", heirIdle)
	s.giver.expectReturnTo("giver", giverIdle)
	for _, n := range []*hostNode{s.giver, s.heir} {
		n.expectNoFaults()
		if status := n.interrupt(); status != 0 { // as it is after a race
			t.Errorf("%s exited with status %d", n.page, status)
		}
		for _, line := range regexp.MustCompile(`.*(level=ERROR|could not be moved).*`).FindAllString(n.String(), -1) {
			t.Errorf("%s logged: %s", n.page, line)
		}
	}
}

// drainGiver lets rooms open on the giver, and returns once they have moved and it listens again.
func (s *soak) drainGiver() {
	s.runFor(giverOpenTime)
	s.giver.expectNoFaults() // its counters end with the drain
	s.giver.signal(syscall.SIGHUP)
	s.drains++
	s.until("the giver listens again", func() bool { return strings.Count(s.giver.String(), "Listening on") > s.drains })
}

// sample measures both nodes in the seconds until the giver is ready again, while the heir has every room.
func (s *soak) sample(natives *crowd.Crowd) {
	s.until("the giver is ready", func() bool {
		heir, giver := s.heir.footprint(), s.giver.footprint()
		if s.giver.ready() {
			return true
		}
		heir.players, giver.players = natives.Playing(), natives.Playing()
		if s.drains > 1 { // until then, few rooms have lived long enough to close
			s.heirSamples, s.giverSamples = append(s.heirSamples, heir), append(s.giverSamples, giver)
		}
		time.Sleep(sampleGap)
		return false
	})
}

func (n *hostNode) expectNoFaults() {
	for _, fault := range []string{"desyncs", "violations", "save_failures"} {
		if count := n.number("metrics", "entrain_"+fault+`_total\S*`); count > 0 {
			n.h.Errorf("%s counted %d %s", n.page, count, fault)
		}
	}
}

// expectMoves requires moves of every mode, through the store and through NATS, and with clients on every transport.
func (s *soak) expectMoves(natives crowd.Tally) {
	counts := map[string]int{}
	moves := regexp.MustCompile(`msg="room moved" room=(\w+)(\S+)`).FindAllStringSubmatch(s.giver.String(), -1)
	for _, move := range moves {
		counts[move[1]]++
		if strings.HasSuffix(move[2], crowd.Saved) || strings.HasSuffix(move[2], crowd.Lasting) {
			counts["store"]++
		} else {
			counts["NATS"]++
		}
	}
	s.Logf("%d rooms moved in %d drains: %v", len(moves), s.drains, counts)
	if len(moves) < s.drains {
		s.Error("too few rooms moved")
	}
	for _, kind := range append([]string{"store", "NATS"}, crowd.Modes...) {
		if counts[kind] == 0 {
			s.Errorf("no move counts under %s", kind)
		}
	}
	for _, name := range soakTransports {
		if natives.Counts[crowd.MovedOver+name] == 0 {
			s.Errorf("no client followed a move over %s", name)
		}
	}
}
