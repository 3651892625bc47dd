// Package pace is the arithmetic of time: ticks and snapshots, clocks that are
// steered toward a server's, and how fast a link may be fed. It reads no clock;
// a moment is a duration since whatever start the caller counts from.
package pace

import "time"

// A Rate is a number of ticks in a second. Tick n is due at n/Rate seconds.
type Rate int

// Time returns when a tick is due, rounded up.
func (r Rate) Time(tick uint64) time.Duration {
	n := uint64(r)
	return time.Duration(tick/n)*time.Second + time.Duration((tick%n*uint64(time.Second)+n-1)/n)
}

// Ticks returns the number of whole ticks in d, which is the last tick due at d.
func (r Rate) Ticks(d time.Duration) uint64 {
	ticks, _ := r.Split(d)
	return ticks
}

// Split returns Ticks, and the fraction of a tick that is left over.
func (r Rate) Split(d time.Duration) (ticks uint64, fraction float64) {
	d = max(d, 0)
	part := uint64(d%time.Second) * uint64(r)
	return uint64(d/time.Second)*uint64(r) + part/uint64(time.Second), float64(part%uint64(time.Second)) / float64(time.Second)
}

// Round returns the whole number of ticks nearest to d.
func (r Rate) Round(d time.Duration) uint64 { return r.Ticks(d + r.Time(1)/2) }

// A Cadence spreads snapshots over whole ticks, as evenly as can be.
type Cadence struct {
	Rate     Rate
	SendRate int // snapshots in a second; at most Rate
}

// Tick returns the tick that a snapshot is taken after.
func (c Cadence) Tick(snapshot uint64) uint64 { return snapshot * uint64(c.Rate) / uint64(c.SendRate) }

// Snapshot returns the last snapshot that is taken at or before a tick.
func (c Cadence) Snapshot(tick uint64) uint64 {
	return ((tick+1)*uint64(c.SendRate) - 1) / uint64(c.Rate)
}

// Next returns the first snapshot that is taken at or after a tick.
func (c Cadence) Next(tick uint64) uint64 {
	return (tick*uint64(c.SendRate) + uint64(c.Rate) - 1) / uint64(c.Rate)
}

// Due returns the snapshot that is taken after a tick, if one is.
func (c Cadence) Due(tick uint64) (snapshot uint64, ok bool) {
	snapshot = c.Snapshot(tick)
	return snapshot, c.Tick(snapshot) == tick
}

// Interval returns the mean time between snapshots.
func (c Cadence) Interval() time.Duration { return time.Second / time.Duration(c.SendRate) }
