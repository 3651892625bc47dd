//go:build e2e

package netns

import (
	"net"
	"slices"
	"testing"
)

func TestE2EOnlyThePrivateCardsAreVisible(t *testing.T) {
	if !Enter(t) {
		return
	}
	cards, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	var up []string
	for _, c := range cards {
		if c.Flags&net.FlagUp != 0 {
			up = append(up, c.Name)
		}
	}
	slices.Sort(up)
	if want := []string{"eth0", "lo", "wire0"}; !slices.Equal(up, want) {
		t.Fatalf("cards %v, want %v", up, want)
	}
}
