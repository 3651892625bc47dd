package typescript

import (
	"reflect"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind"
	"github.com/entrain/entrain/internal/tool/bind/shape"
	"github.com/entrain/entrain/internal/tool/bind/typescript/testdata/awkward"
	"github.com/entrain/entrain/sim"
)

func generate[W, I any](t *testing.T, g sim.Game[W, I], variable string) (bind.Files, error) {
	plan, err := schema.Compile(g)
	if err != nil {
		t.Fatal(err)
	}
	m, err := bind.Load(packages.Config{}, *shape.Of(plan), reflect.TypeFor[W]().PkgPath(), variable)
	if err != nil {
		t.Fatal(err)
	}
	return Generate(m)
}

func TestAGamesNamesAndTheRuntimesGiveWayToEachOther(t *testing.T) {
	files, err := generate(t, awkward.Works, "Works")
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"/** Client hides a name that is generated. */\nexport interface Client {", "Promise<Client_>;",
		"readonly tables: entrain.Table<Table>;", "readonly where: ImagePoint;", "readonly there: Point;",
		"readonly bytes: Uint8Array;", "readonly array: Uint8Array_;", "readonly valueOf_: Promise_;", "const CONNECT = 7;",
	} {
		if !strings.Contains(string(files["index.d.ts"]), want) {
			t.Errorf("no %q in\n%s", want, files["index.d.ts"])
		}
	}
}

func TestACollisionNamesBothFields(t *testing.T) {
	const want = "awkward.Twins.HP and awkward.Twins.Hp would both be called hp in TypeScript: rename one"
	if _, err := generate(t, awkward.Collides, "Collides"); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
