//go:build e2e && linux

package e2e

import "testing"

func TestE2EBindOneMatch(t *testing.T) {
	s := newStudio(t)
	s.playAlone(s.serve(), "go", func(url string) string { return s.run("bin/go", "play", url) })
}
