package recipes

import (
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/sim"
)

// KillCamHistory is the ClientConfig.History that a [KillCam] needs: the length of the replay,
// and a margin for the event to arrive.
const KillCamHistory = 3 * time.Second

const (
	ticksPerSecond = 60 // the game's TickRate
	killCamTicks   = 2 * ticksPerSecond
)

// A KillCam replays the two seconds before the local player's death in [ShootingGame].
// It is part of the client, not of the rules.
type KillCam struct {
	// Killer is the player for the camera to follow, or 0 while the view is live.
	Killer sim.Player

	tick, end float64
}

// View returns the world to draw. Call it once after each Update, with the length of the frame.
func (k *KillCam) View(c *entrain.Client[ShootingWorld, ShootingInput], frame time.Duration) *ShootingWorld {
	k.tick += frame.Seconds() * ticksPerSecond
	for e := range c.Events() {
		if kill, ok := e.Value.(Killed); ok && kill.Victim == c.Player() {
			k.Killer, k.end = e.Cause, float64(e.Tick-1) // in e.Tick the victim has respawned
			k.tick = k.end - killCamTicks
		}
	}
	for ; k.Killer != 0 && k.tick <= k.end; k.tick++ { // skip what is from before this player joined
		if past := c.ViewAt(k.tick); past != nil {
			return past
		}
	}
	k.Killer = 0
	return c.View()
}
