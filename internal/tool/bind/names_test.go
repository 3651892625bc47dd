package bind

import (
	"strings"
	"testing"
)

func TestNamesFollowEachLanguage(t *testing.T) {
	for name, want := range map[string]string{
		"DX":       "dx dx",
		"X":        "x x",
		"MaxHP":    "maxHP max_hp",
		"HPMax":    "hpMax hp_max",
		"OwnerIDs": "ownerIDs owner_ids",
		"IDs":      "ids ids",
		"IDSet":    "idSet id_set",
		"Vec2":     "vec2 vec2",
		"P1Score":  "p1Score p1_score",
		"Left_Arm": "left_Arm left_arm",
		"Größe":    "größe größe",
		"Жизнь":    "жизнь жизнь",
	} {
		if got := Camel(name) + " " + Snake(name); got != want {
			t.Errorf("%s gives %s, want %s", name, got, want)
		}
	}
}

func TestAReservedNameGivesWayAndACollisionIsAnError(t *testing.T) {
	n := Namer{Language: "C"}
	got := []string{
		n.Claim("a", "A.Int", "int", "int", "int_"), n.Claim("a", "A.Int", "int", "int", "int_"),
		n.Claim("a", "A.HP", "hp"), n.Claim("b", "B.Hp", "hp"),
	}
	if strings.Join(got, " ") != "int__ int__ hp hp" || n.Err != nil {
		t.Fatalf("got %q, %v", got, n.Err)
	}
	n.Claim("a", "A.Hp", "hp")
	if n.Err == nil || n.Err.Error() != "A.HP and A.Hp would both be called hp in C: rename one" {
		t.Errorf("got %v", n.Err)
	}
}

func TestATypesPathBecomesAnIdentifier(t *testing.T) {
	for path, want := range map[string]string{
		"unit":                                 "Unit",
		"Unit.Stats{}":                         "UnitStats",
		"Pair[example.com/a.b/game.unit,int]":  "PairUnitInt",
		"Box[example.com/game.Pair[[2]uint8]]": "BoxPair2Uint8",
	} {
		if got := identifier(path); got != want {
			t.Errorf("%s gives %s, want %s", path, got, want)
		}
	}
}

func FuzzACommentStaysOneComment(f *testing.F) {
	for _, text := range []string{"a */ b", "/*/", "*/*/", "???/", "a\n/", "/", "*"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var c Code
		c.Block(text)
		got := c.String()
		if text != "" && (strings.Index(got, "*/") != len(got)-3 || strings.LastIndex(got, "/*") != 0 || strings.Contains(got, "??")) {
			t.Errorf("%q gives %q", text, got)
		}
	})
}
