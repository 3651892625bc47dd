package vet

import (
	"fmt"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/tool/vet/lower"
)

const libraryModule = lower.Module + "/physics/library"

func TestALibrarysTablesHooksAndScratchAreFollowed(t *testing.T) {
	expect(t, archives("nested"), Options{InputSync: true})
}

func TestAllThatALibraryOfEntrainsExportsIsChecked(t *testing.T) {
	files := archives("library")
	delete(files, "game/game.go")
	expect(t, files, Options{InputSync: true, Dir: namedModule(t, libraryModule, files)})
}

func TestAGameIsCheckedAsFarAsItUsesALibraryOfEntrains(t *testing.T) {
	report, err := Run(t.Context(), Options{InputSync: true, Dir: namedModule(t, libraryModule, archives("library"))}, "./game")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprint(f.Line, " ", f.Kind))
	}
	if want := []string{"45 fused-float", "52 seen-write", "53 seen-write", "54 seen-write"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
