// Package bindtest serves the tests of each language's generator.
package bindtest

import (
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
	m, err := bind.Load(packages.Config{}, *shape.Of(plan), "github.com/entrain/entrain/internal/tool/bind/"+folder, variable)
	if err != nil {
		t.Fatal(err)
	}
	return m
}
