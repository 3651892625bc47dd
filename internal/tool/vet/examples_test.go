package vet

import "testing"

func TestTheExamplesAndPhysicsPassEvenForInputSync(t *testing.T) {
	report, err := Run(t.Context(), Options{Dir: "../../..", InputSync: true}, "./examples/...", "./physics/...")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range report.Findings {
		t.Error(f)
	}
}
