package bindtest

import (
	"regexp"
	"slices"
	"testing"

	"github.com/entrain/entrain/internal/test/bindtest/surface"
	"github.com/entrain/entrain/internal/test/bindtest/testdata/sample"
	"github.com/entrain/entrain/internal/tool/bind"
)

// Sample returns the model of the game whose bindings api/ lists.
func Sample(t testing.TB) *bind.Model {
	t.Helper()
	return Model(t, sample.Game, "../../test/bindtest/testdata/sample", "Game")
}

// packageName matches a few lines that show what becomes of the name of a game's package.
var packageName = regexp.MustCompile(`^file |: name |GAME_NAME|GameName`)

// Surface returns the lines of a language's listing: all that it has for Sample, what else it has for a game
// whose names are awkward in that language, what it makes of a package's name, and the words that it reserves.
func Surface(t testing.TB, generate func(*bind.Model) (bind.Files, error), awkward *bind.Model, reserved []string) []string {
	t.Helper()
	list := func(m *bind.Model) []string {
		files, err := generate(m)
		if err != nil {
			t.Fatal(err)
		}
		return surface.Of(t, files)
	}
	m := Sample(t)
	lines := list(m)
	for _, line := range list(awkward) {
		if !slices.Contains(lines, line) {
			lines = append(lines, "with awkward names, "+line)
		}
	}
	m.Package = "spaceWar"
	for _, line := range list(m) {
		if packageName.MatchString(line) && !slices.Contains(lines, line) {
			lines = append(lines, "in the package spaceWar, "+line)
		}
	}
	for _, word := range reserved {
		lines = append(lines, "reserved "+word)
	}
	return lines
}

// Libraries returns a line for the file of a game's shared library on each system.
func Libraries(m *bind.Model) (lines []string) {
	for _, system := range []string{"darwin", "linux", "windows"} {
		lines = append(lines, "file "+m.LibraryFile(system)+" on "+system)
	}
	return lines
}
