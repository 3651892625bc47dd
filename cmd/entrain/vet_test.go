package main

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/cmd/entrain/internal/exit"
	"github.com/entrain/entrain/internal/tool/vet"
)

func TestVetDoesNotPassRulesThatItDidNotFollow(t *testing.T) {
	fault, gap := vet.Finding{Kind: "clock"}, vet.Finding{Kind: "unfollowed"}
	const note = "Too large to follow: a/huge.\n"
	for _, c := range []struct {
		findings []vet.Finding
		status   int
		summary  string
	}{
		{nil, 0, "No faults found.\n"},
		{[]vet.Finding{gap}, 3, "No faults found, but not all of the rules were checked.\n"},
		{[]vet.Finding{gap, fault}, 1, "1 fault found.\n"},
	} {
		for asJSON, want := range map[bool]string{false: c.summary + note, true: note} {
			var out, errs strings.Builder
			err := (&vetCommand{JSON: asJSON}).print(console{&out, &errs}, vet.Report{Findings: c.findings, Unfollowed: []string{"a/huge"}})
			if status := exit.Status(err, &errs); status != c.status || errs.String() != want || strings.Count(out.String(), "fix") != len(c.findings) {
				t.Errorf("%v, JSON %v: want status %d and %q, got %d:\n%s%s", c.findings, asJSON, c.status, want, status, &out, &errs)
			}
		}
	}
}
