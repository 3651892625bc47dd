package vet

import "testing"

func TestTheExamplesPassEvenForInputSync(t *testing.T) {
	findings, err := Run(t.Context(), Options{Dir: "../../..", InputSync: true}, "./examples/...")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		t.Error(f)
	}
}
