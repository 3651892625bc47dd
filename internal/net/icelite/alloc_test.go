//go:build !race

package icelite

import (
	"net/netip"
	"testing"
)

// Pion keeps its HMACs in a sync.Pool, which the race detector empties at random.
func TestAnsweringAllocatesNothing(t *testing.T) {
	var c Check
	from := netip.MustParseAddrPort("192.0.2.1:1")
	if allocs := testing.AllocsPerRun(100, func() {
		if !accepts(&c, sample, sampleCredentials) {
			t.Fatal("the sample request was refused")
		}
		c.Response(sampleCredentials, from)
	}); allocs != 0 {
		t.Errorf("%v allocations for each check", allocs)
	}
}
