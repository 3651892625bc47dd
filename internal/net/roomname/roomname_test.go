package roomname

import (
	"strings"
	"testing"
)

func TestNamesHaveOneSpelling(t *testing.T) {
	for text, want := range map[string]string{
		"Friday Night": "friday night",
		"ÉQUIPE":       "équipe",
		"<b>../x":      "<b>../x",
		"~k7q-x4m":     "~K7QX4M",
		"~oIl234":      "~011234",
	} {
		got, err := Parse(text)
		if again, _ := Parse(got); err != nil || got != want || again != want {
			t.Errorf("Parse(%q) = %q, %v, then %q; want %q", text, got, err, again, want)
		}
	}
}

func TestNamesThatAreNotShortTextAreRefused(t *testing.T) {
	for _, text := range []string{
		"", "  ", "a\nb", "a\x00", "\xff", "a\u202eb", strings.Repeat("a", 33), strings.Repeat("語", 22), "~", "~ABCDEFG", "~AB!DEF",
	} {
		if name, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %q", text, name)
		}
	}
}

func TestNewCodesParseAndDiffer(t *testing.T) {
	seen := map[string]bool{}
	for range 100 {
		name := NewCode()
		if got, err := ParseCode(strings.ToLower(name[1:])); got != name {
			t.Fatalf("%s read back as %q, %v", name, got, err)
		}
		seen[name] = true
	}
	if len(seen) < 99 {
		t.Errorf("only %d of 100 codes differ", len(seen))
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{" Friday Night", "İȺ/..", "~k7q-x4m", "oIl234"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string) (string, error){Parse, ParseCode} {
			name, err := parse(text)
			if err != nil {
				if !printable(err.Error()) {
					t.Fatalf("the error %q is not fit to show", err)
				}
			} else if again, err := Parse(name); err != nil || again != name || !IsPlain(name) {
				t.Fatalf("the name %q is read again as %q: %v", name, again, err)
			}
		}
	})
}
