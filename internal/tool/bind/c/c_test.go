package c

import (
	"go/constant"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/c/testdata/awkward"
	"github.com/entrain/entrain/internal/tool/bind/c/testdata/clashing"
	"github.com/entrain/entrain/sim"
)

// load returns the model of a game whose source is in a folder of testdata.
func load[W, I any](t *testing.T, folder string, game sim.Game[W, I]) *bind.Model {
	t.Helper()
	return bindtest.Model(t, game, "c/testdata/"+folder, "Game")
}

func generate(t *testing.T, m *bind.Model) bind.Files {
	t.Helper()
	files, err := Generate(m)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func wantParts(t *testing.T, text []byte, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			t.Errorf("the header lacks %s", part)
		}
	}
}

func TestAwkwardSource(t *testing.T) {
	header := generate(t, load(t, "awkward", awkward.Game))["awkward.h"]
	t.Run("members", func(t *testing.T) {
		wantParts(t, header, " int_;", " class_;", " errno_;", " linux_;", " near_;", " rad1_;", " main_;", " requires_;", " *delete_;",
			"default_.switch_)", "int32_t int32_t_;", ` awkward_gr\u00f6\u00dfe_;`, " min;", " max;", " max_hp;", " owner_ids;")
	})
	t.Run("types", func(t *testing.T) {
		wantParts(t, header, "} awkward_client_;", "} awkward_client;", "} awkward_close_;", "} awkward_event_;", "awkward_client_table clients;",
			`typedef int16_t awkward_gr\u00f6\u00dfe;`, `typedef awkward_gr\u00f6\u00dfe awkward_gr\u00f6\u00dfe_array2[2];`,
			"awkward_send_close(awkward_client *client) {", "awkward_send_volume(awkward_client *client, const awkward_volume *command) {")
	})
	t.Run("constants", func(t *testing.T) {
		wantParts(t, header, `AWKWARD_GAME_NAME "a*/b\342\200\256\""`, `AWKWARD_GAME_VERSION "1?\?/"`, "AWKWARD_GAME_TICK_RATE 20\n",
			`AWKWARD_GAME_NAME_ "a\0001\303\251"`, "AWKWARD_DEBT (-3)", "AWKWARD_WHOLE 2.0", "AWKWARD_FAR INT64_C(-1099511627776)",
			"AWKWARD_UNIT ((entrain_num)INT64_C(4294967296))", `AWKWARD_KLEIN ((awkward_gr\u00f6\u00dfe)-1)`)
	})
	t.Run("comments", func(t *testing.T) {
		wantParts(t, header, `the game a* /b<U+202E>".`, "/** is 100%d reserved */\n\tuint8_t int_;",
			"/**\n * World has a comment with / * and * / in it, a trigraph ? ?/\n * and a line that ends in a backslash \\\n */\ntypedef struct awkward_world {")
	})
}

// clash returns the model of a game with one of the worlds of package clashing.
func clash[W any](t *testing.T) *bind.Model {
	return load(t, "clashing", sim.Game[W, struct{}]{Name: "clashing", Step: func(*W, *sim.Tick[W, struct{}]) {}})
}

func TestACollisionNamesBothSides(t *testing.T) {
	withConstant := func(t *testing.T) *bind.Model {
		m := load(t, "awkward", awkward.Game)
		m.Constants = append(m.Constants, bind.Constant{Name: "CommandDelete", Kind: flat.Int, Value: constant.MakeInt64(1)})
		return m
	}
	for want, model := range map[string]func(*testing.T) *bind.Model{
		"clashing.Fields.MaxHP and clashing.Fields.MaxHp would both be called max_hp":                     clash[clashing.Fields],
		"clashing.UnitID and clashing.UnitId would both be called clashing_unit_id":                       clash[clashing.Types],
		"clashing.UnitOwner and a table of clashing.Unit would both be called clashing_unit_owner":        clash[clashing.Tables],
		"clashing.UnitSlice and []clashing.Unit would both be called clashing_unit_slice":                 clash[clashing.Slices],
		"the constant CommandDelete and the command awkward.Delete would both be called AWKWARD_COMMAND_": withConstant,
	} {
		if _, err := Generate(model(t)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got the error %v, want %s", err, want)
		}
	}
}

func TestThePackageNamesTheHeader(t *testing.T) {
	m := load(t, "awkward", awkward.Bare)
	for name, want := range map[string]string{"spaceWar": "space_war.h", "time": "time_.h", "öl": "u00f6l.h"} {
		m.Package = name
		if files := generate(t, m); len(files) != 2 || files[want] == nil || files["entrain.h"] == nil {
			t.Errorf("the package %s has the files %v, want %s and entrain.h", name, slices.Sorted(maps.Keys(files)), want)
		}
	}
	m.Package = "entrain"
	if _, err := Generate(m); err == nil || !strings.Contains(err.Error(), "the package entrain would share its prefix") {
		t.Errorf("the package entrain gave the error %v", err)
	}
}

func TestTheTemplatesNamesAreReserved(t *testing.T) {
	for _, match := range regexp.MustCompile(`\{\{\$?\.P}}(\w+)`).FindAllStringSubmatch(templateText, -1) {
		if name := match[1]; !slices.Contains(ownNames, name) {
			t.Errorf("ownNames lacks %s", name)
		}
	}
}

func TestTheRuntimeHasEachFileAfterThoseThatItIncludes(t *testing.T) {
	files, _ := fs.Glob(runtimeFiles, "runtime/*") // the pattern is valid
	if len(files) != len(runtimeOrder) {
		t.Errorf("runtimeOrder has %v for the files %v", runtimeOrder, files)
	}
	for _, file := range files {
		text, _ := runtimeFiles.ReadFile(file) // it was just listed
		place := slices.Index(runtimeOrder, strings.TrimSuffix(path.Base(file), ".h"))
		if place < 0 {
			t.Fatalf("runtimeOrder lacks %s", file)
		}
		for _, match := range regexp.MustCompile(`#include "(\w+)\.h"`).FindAllSubmatch(text, -1) {
			if !slices.Contains(runtimeOrder[:place], string(match[1])) {
				t.Errorf("%s comes before %s.h", file, match[1])
			}
		}
	}
}
