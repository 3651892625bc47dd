//go:build e2e

package tcpsock

import (
	"testing"
	"time"
)

func TestE2EAReadKnowsHowLongItsBytesWaited(t *testing.T) {
	const wait = 50 * time.Millisecond
	c, far := pair(t)
	time.Sleep(wait) // the kernel starts stamping a moment after it is asked to
	sent := time.Now()
	_, _ = far.Write([]byte("a"))
	time.Sleep(wait)
	if n, age, err := c.TryRead(make([]byte, 8)); n != 1 || err != nil || age < wait/2 || age > time.Since(sent)+time.Millisecond {
		t.Errorf("%d bytes, %v old: %v", n, age, err)
	}
}
