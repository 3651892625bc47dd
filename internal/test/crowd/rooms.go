package crowd

import (
	"fmt"
	"math/rand/v2"
	"time"
)

// Modes are what a room's name starts with, before a hyphen.
var Modes = []string{"predicted", "delayed", "lockstep", "rollback"}

// The ends of the names that a server should make persistent.
const (
	Lasting = "-main"  // of the one room in each mode that is never empty
	Saved   = "-saved" // of half of the rooms that close
)

// gatherTime is how long visitors are sent to one passing room.
const gatherTime = time.Second

// pickRoom sends most visitors to a lasting room. The rest open a room or meet in a passing
// one, either of which closes behind them. A cluster puts those on its least loaded node.
func pickRoom(rng *rand.Rand, now time.Time) string {
	switch rng.IntN(10) {
	case 0:
		return numberedRoom(uint64(rng.Uint32()))
	case 1, 2:
		return numberedRoom(uint64(now.UnixNano() / int64(gatherTime)))
	}
	return Modes[rng.IntN(len(Modes))] + Lasting
}

// numberedRoom goes through the modes, in turn with saves and without.
func numberedRoom(n uint64) string {
	modes := uint64(len(Modes))
	name := fmt.Sprintf("%s-%x", Modes[n%modes], n)
	if n/modes%2 == 1 {
		name += Saved
	}
	return name
}
