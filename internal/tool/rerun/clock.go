package rerun

import (
	"testing"
	"testing/synctest"
	"time"
)

// An otherClock runs code at a time that rules can tell from that of their first run.
type otherClock struct {
	t      *testing.T // or nil
	waited bool
}

// stride moves each of a clock's faster hands.
const stride = 61*time.Second + 1001001*time.Nanosecond

// run calls f with a function that lets time pass between two steps.
func (c *otherClock) run(f func(wait func()) error) (err error) {
	if inBubble() {
		return f(func() { time.Sleep(stride) })
	}
	if c.t != nil {
		synctest.Test(c.t, func(*testing.T) { err = f(func() { time.Sleep(25*time.Hour + stride) }) })
		return err
	}
	if !c.waited {
		c.waited = true
		time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
	}
	return f(func() {})
}

// inBubble reports whether package synctest is faking the clock, which then has no
// monotonic reading for Round to strip.
func inBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal ignores the very reading that is looked for
}
