package bind

import (
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/tool/bind/shape"
	"github.com/entrain/entrain/sim"
)

type (
	Unit  struct{ HP int8 }
	Left  struct{ Unit }
	Right struct{ Unit }
	Twins struct {
		Left
		Right
	}
)

func loadWorld[W any](t *testing.T) error {
	plan, err := schema.Compile(sim.Game[W, struct{}]{Name: "twins", Step: func(*W, *sim.Tick[W, struct{}]) {}})
	if err != nil {
		t.Fatal(err)
	}
	_, err = Load(packages.Config{}, *shape.Of(plan), "", "")
	return err
}

func TestAFieldThatIsEmbeddedTwiceIsAnError(t *testing.T) {
	const want = "bind.Twins has bind.Unit.HP twice, through embedded structs: give one of those a field name"
	for _, err := range []error{loadWorld[Twins](t), loadWorld[struct{ Rows sim.Table[Twins] }](t)} {
		if err == nil || err.Error() != want {
			t.Errorf("got the error %v, want %s", err, want)
		}
	}
}
