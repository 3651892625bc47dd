//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// A footprint is what a node holds at one moment, and how many native clients are then playing on any node.
type footprint struct{ heapKB, goroutines, sockets, files, players int }

func (f footprint) String() string {
	return fmt.Sprintf("heap %6d KB, %4d goroutines, %3d sockets, %2d other files, %3d playing", f.heapKB, f.goroutines, f.sockets, f.files, f.players)
}

// number returns the sum of the numbers that follow a pattern on an admin page.
func (n *hostNode) number(path, pattern string) (sum int) {
	n.h.Helper()
	_, body := n.get(path)
	found := regexp.MustCompile(`(?m)^`+pattern+` (\d+)$`).FindAllStringSubmatch(body, -1)
	if len(found) == 0 {
		n.h.Fatalf("%s has no %q", path, pattern)
	}
	for _, match := range found {
		value, _ := strconv.Atoi(match[1])
		sum += value
	}
	return sum
}

func (n *hostNode) footprint() (f footprint) {
	n.h.Helper()
	f.heapKB = n.number("debug/pprof/heap?gc=1&debug=1", "# HeapAlloc =") >> 10
	f.goroutines = n.number("debug/pprof/goroutine?debug=1", "goroutine profile: total")
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", n.cmd.Process.Pid))
	for _, path := range descriptors {
		if target, _ := os.Readlink(path); strings.HasPrefix(target, "socket:") {
			f.sockets++
		} else {
			f.files++
		}
	}
	return f
}

func medianFootprint(samples []footprint) footprint {
	median := func(of func(footprint) int) int {
		var values []int
		for _, s := range samples {
			values = append(values, of(s))
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return footprint{
		median(func(f footprint) int { return f.heapKB }),
		median(func(f footprint) int { return f.goroutines }),
		median(func(f footprint) int { return f.sockets }),
		median(func(f footprint) int { return f.files }),
		median(func(f footprint) int { return f.players }),
	}
}

// expectFlat allows for the crowd's own ups and downs. Over a short soak they hide a
// slow leak, which expectReturnTo does not miss unless it dies with its room.
func expectFlat(t *testing.T, who string, samples []footprint) {
	quarter := len(samples) / 4
	early, late := medianFootprint(samples[quarter:2*quarter]), medianFootprint(samples[3*quarter:])
	t.Logf("%s, 2nd quarter   %v", who, early)
	t.Logf("%s, last quarter  %v", who, late)
	if min(early.players, late.players) < *soakClients/2 {
		t.Errorf("fewer than half of the clients were playing")
	}
	grew := func(from, to, slack int) bool { return to > from+from/10+slack }
	if grew(early.heapKB, late.heapKB, 4096) || grew(early.goroutines, late.goroutines, 100) ||
		grew(early.sockets, late.sockets, 10) || grew(early.files, late.files, 20) {
		t.Errorf("the footprint of the %s grew", who)
	}
}

// expectReturnTo waits for the rooms to close, and the server to let go of all that
// it took for them.
func (n *hostNode) expectReturnTo(who string, idle footprint) {
	var now footprint
	for deadline := time.Now().Add(hostingPatience); ; time.Sleep(500 * time.Millisecond) {
		now = n.footprint()
		if now.heapKB <= idle.heapKB+2048 && now.goroutines <= idle.goroutines && now.sockets <= idle.sockets && now.files <= idle.files {
			break
		}
		if time.Now().After(deadline) {
			_, stacks := n.get("debug/pprof/goroutine?debug=1")
			n.h.Errorf("the %s did not return to where it began; its goroutines:\n%s", who, stacks)
			break
		}
	}
	n.h.Logf("%s, after         %v", who, now)
}
