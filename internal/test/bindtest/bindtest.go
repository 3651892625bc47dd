// Package bindtest serves the tests of each language's generator.
package bindtest

import (
	"bytes"
	"flag"
	"os"
	"path"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/shape"
	"github.com/entrain/entrain/sim"
)

// Model returns the model of a game whose source exports a variable. folder is relative to internal/tool/bind.
func Model[W, I any](t testing.TB, game sim.Game[W, I], folder, variable string) *bind.Model {
	t.Helper()
	plan, err := schema.Compile(game)
	if err != nil {
		t.Fatal(err)
	}
	m, err := bind.Load(packages.Config{}, *shape.Of(plan), path.Join("github.com/entrain/entrain/internal/tool/bind", folder), variable)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// ABI returns the model of package abi.
func ABI(t testing.TB) *bind.Model {
	t.Helper()
	m, err := bind.LoadABI()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

var update = flag.Bool("update", false, "write the generated files that are kept with the source")

// Fresh fails the test unless a generated file has what it should. With the flag -update it writes the file.
func Fresh(t testing.TB, name string, want []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(name, want, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(name); err != nil || !bytes.Equal(got, want) {
		t.Errorf("%s is out of date (%v): run this test with -update", name, err)
	}
}
