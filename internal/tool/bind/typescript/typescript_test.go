package typescript

import (
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/test/bindtest"
	"github.com/entrain/entrain/internal/tool/bind/typescript/testdata/awkward"
)

func TestAGamesNamesAndTheRuntimesGiveWayToEachOther(t *testing.T) {
	files, err := Generate(bindtest.Model(t, awkward.Works, "typescript/testdata/awkward", "Works"))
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
	if _, err := Generate(bindtest.Model(t, awkward.Collides, "typescript/testdata/awkward", "Collides")); err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}
