package schema_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/sim"
)

func TestAProfileThatCannotBeKeptIsRefusedWithTheReason(t *testing.T) {
	type huge struct {
		Data []byte `net:"max=1048577"`
	}
	type mapped struct{ Bag map[int]int }
	type tabled struct{ Bag sim.Table[market.Item] }
	for want, profile := range map[string]any{
		"it is nil, though Keep is set": nil, "give a struct": &market.Purse{}, "over 1048576 bytes": huge{},
		"Profile.Bag: map": mapped{}, "must be a field of the world": tabled{},
	} {
		g := market.Game
		g.Profile = profile
		if _, err := schema.Compile(g); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T gave %v, want %q", profile, err, want)
		}
	}
	g := market.Game
	g.Keep = nil
	if _, err := schema.Compile(g); err == nil || !strings.Contains(err.Error(), "Keep is nil") {
		t.Errorf("with no Keep: %v", err)
	}
}

func FuzzProfile(f *testing.F) {
	plan, err := schema.Compile(market.Game)
	if err != nil {
		f.Fatal(err)
	}
	f.Add(plan.Profile.EncodeValue(market.Purse{Gold: 7, Items: []market.Item{{Name: "lamp"}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, ok := plan.Profile.Decode(data); ok {
			once := plan.Profile.Encode(r)
			if !bytes.Equal(plan.Profile.EncodeValue(plan.Profile.Value(once)), once) {
				t.Fatal("a profile changed as it was encoded again")
			}
		}
	})
}
