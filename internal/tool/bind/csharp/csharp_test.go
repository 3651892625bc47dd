package csharp

import (
	"go/constant"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema/flat"
	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/csharp/testdata/awkward"
	"github.com/entrain/entrain/internal/tool/bind/shape"
)

// loadAwkward returns the model of a game that the e2e tests compile and run.
func loadAwkward(t *testing.T) *bind.Model {
	t.Helper()
	return bindtest.Model(t, awkward.Game, "csharp/testdata/awkward", "Game")
}

func generate(t *testing.T, m *bind.Model) bind.Files {
	t.Helper()
	files, err := Generate(m)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAwkwardNamesGiveWay(t *testing.T) {
	text := string(generate(t, loadAwkward(t))["Awkward.cs"])
	for _, want := range []string{
		"public sealed class EntrainClient :", "public struct Client\n", "public static class EntrainRules\n",
		"public ref readonly sbyte World_ =>", "public ref readonly sbyte GetType_ =>", "public bool Equals_;", "ToString_ = 0,",
		"public void Send(in Send command)", "public void Send(in Colour command)", "public void Send(in int command)", "public Colour[] Value;",
		`GameName = "awk\"ward";`, `const string Finalize_ = "\u2028\ud83d\ude00";`, "const long Large = 1099511627776;", "const double Whole = 3d;",
		"/// Padded has gaps, and one after its last field. &lt;/summary&gt; ]]&gt; &amp;amp; %d {\n    /// #error not a directive\n",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the bindings lack %q", want)
		}
	}
}

func TestACommentCannotEndItsLine(t *testing.T) {
	m := loadAwkward(t)
	m.Constants = []bind.Constant{{Name: "N", Doc: "a\rb\u0085c\u2028d\u2029e\x00f", Kind: flat.Bool, Value: constant.MakeBool(true)}}
	if text := string(generate(t, m)["Awkward.cs"]); !strings.Contains(text, "/// <summary>a b c d e f</summary>\n") {
		t.Errorf("the comment is not one line of spaces and letters in:\n%s", text)
	}
}

func TestAPackageTakesNoNamespaceOfTheRuntimes(t *testing.T) {
	m := loadAwkward(t)
	for name, want := range map[string]string{"entrain": "Entrain_", "system": "System_", "über": "Über", "class": "Class"} {
		m.Package = name
		files := generate(t, m)
		if len(files) != 2 || !strings.Contains(string(files[want+".cs"]), "\nnamespace "+want+"\n") {
			t.Errorf("the package %s gave %v, and no namespace %s", name, slices.Sorted(maps.Keys(files)), want)
		}
	}
}

func TestNamesThatCannotWorkAreErrors(t *testing.T) {
	addConstant := func(name string) func(*bind.Model) {
		return func(m *bind.Model) {
			m.Constants = append(m.Constants, bind.Constant{Name: name, Kind: flat.Bool, Value: constant.MakeBool(true)})
		}
	}
	for want, change := range map[string]func(*bind.Model){
		"the constant Finalize and the constant Finalize_ would both be called Finalize_ in C#": addConstant("Finalize_"),
		"the constant A𝒳B has the letter 𝒳, and C# allows none beyond U+FFFF":                   addConstant("A𝒳B"),
		"awkward.World.World and awkward.World.World_ would both be called World_": func(m *bind.Model) {
			m.World.Members[1].Name, m.World.Members[1].Origin = "World_", m.World.Below("World_")
		},
		"int, at index 0 of the commands, and int64, at index 1 of the commands, would both be called long": func(m *bind.Model) {
			m.Commands = []shape.Message{{Type: flat.Of[int]()}, {Index: 1, Type: flat.Of[int64]()}}
		},
	} {
		m := loadAwkward(t)
		change(m)
		if _, err := Generate(m); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
}
