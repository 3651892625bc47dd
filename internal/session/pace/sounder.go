package pace

import "time"

const (
	// steadiness is how far apart the round trips of one level may be, and blur how
	// inexact each is.
	steadiness = 20 * time.Millisecond
	blur       = 5 * time.Millisecond
	// A level is believed once it has lasted for so many round trips.
	minSoundings = 4
	// probeWait is how long past its round trip the result of a probe may take.
	probeWait = 200 * time.Millisecond
)

// A Sample is one measured round trip. The zero value is none.
type Sample struct {
	RTT time.Duration
	// Burst is the bytes of the packet that was timed, and of those sent in the Span before it.
	Burst int
	Span  time.Duration
}

// A sounder finds out that a link is wide without filling it. A narrow link takes longer
// over a large burst than over a small one, so a level run of round trips with bursts of
// unlike sizes shows a least capacity, however long the route is.
type sounder struct {
	count       int           // samples on this level
	short, long time.Duration // their round trips
	small       int           // their least burst
	// The most telling burst, which was sent over span, had leap bytes more than an earlier
	// one. A later one is no measure, since it may have queued behind it.
	leap int
	span time.Duration

	probed   time.Duration // the level of the last probe
	probedAt time.Duration // when that was, or 0 if the level has been broken since
}

func (s *sounder) add(x Sample) {
	if s.count == 0 || max(s.long, x.RTT)-min(s.short, x.RTT) > steadiness {
		*s = sounder{short: x.RTT, small: x.Burst, probed: s.probed}
	}
	s.count++
	s.short, s.long, s.small = min(s.short, x.RTT), max(s.long, x.RTT), min(s.small, x.Burst)
	if leap := x.Burst - s.small; s.speed(leap, x.Span) > s.speed(s.leap, s.span) {
		s.leap, s.span = leap, x.Span
	}
}

func (s *sounder) speed(bytes int, span time.Duration) float64 {
	return float64(bytes) / (span + s.long - s.short + blur).Seconds()
}

// capacity returns the bytes a second that the link has shown it can carry, or 0.
func (s *sounder) capacity() float64 {
	if s.count < minSoundings {
		return 0
	}
	return s.speed(s.leap, s.span)
}

// probe reports whether to send one larger burst. It does so once for each level, and again if
// the level outlasts the probe, which was then lost or not timed: a narrow link would have broken it.
func (s *sounder) probe(now time.Duration) bool {
	known := s.probed > 0 && (s.short-s.probed).Abs() <= steadiness/2
	missed := s.probedAt > 0 && now > s.probedAt+s.long+probeWait
	if s.count < minSoundings || known && !missed {
		return false
	}
	s.probed, s.probedAt = s.short, now
	return true
}
