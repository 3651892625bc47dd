//go:build e2e

package main

import "testing"

func TestE2EALoadIsServedAndCheckedOverRealSockets(t *testing.T) {
	small := load{Name: "small", Matches: 2, Rows: 200, Clients: 3, Radius: 20_000}
	r := workload{run: small.compare}.measure(options{short: true})
	if r.Failed != "" || len(r.Figures) == 0 {
		t.Fatalf("got %+v", r)
	}
	for _, f := range r.Figures {
		if f.Value <= 0 {
			t.Errorf("%s is %v", f.What, f.Value)
		}
	}
}
