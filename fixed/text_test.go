package fixed

import (
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
)

func TestStringIsShortAndReadsBackExactly(t *testing.T) {
	for x, want := range map[Num]string{
		0: "0", -25 * Half: "-12.5", One / 10: "0.1", Ratio(-7, 100): "-0.07", Epsilon: "0.0000000003",
		Max: "2147483647.9999999998", math.MinInt64: "-2147483648",
	} {
		if got := x.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	var s source
	for range 100_000 {
		x := s.num()
		if got, err := Parse(x.String()); got != x || err != nil {
			t.Fatalf("%d printed as %v and read back as %d, %v", x, x, got, err)
		}
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for want, texts := range map[error][]string{
		strconv.ErrSyntax: {"", ".", "-", "--1", "1,5", "1.2.3", "1x2", "1e", "e3", "NaN", " 1", "0x10"},
		strconv.ErrRange:  {"2147483648", "-2147483648.1", "1e10", "1e99999999999", "99999999999999999999999"},
	} {
		for _, text := range texts {
			if _, err := Parse(text); !errors.Is(err, want) || !strings.Contains(err.Error(), strconv.Quote(text)) {
				t.Errorf("Parse(%q): %v, want %v", text, err, want)
			}
		}
	}
}

func TestJSONHoldsPlainNumbers(t *testing.T) {
	want := Vec3{One / 10, -Max, 3 * One}
	b, err := json.Marshal(want)
	if err != nil || string(b) != `{"X":0.1,"Y":-2147483647.9999999998,"Z":3}` {
		t.Fatal(string(b), err)
	}
	var got Vec3
	if err := json.Unmarshal(b, &got); err != nil || got != want {
		t.Fatal(got, err)
	}
	if err := json.Unmarshal([]byte(`{"X":null,"Y":1e30}`), &got); !errors.Is(err, strconv.ErrRange) || got != want {
		t.Fatal(got, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range []string{"12.5", "-.25", "+3.", "1e-3", "0.00125E4", "0e99", "1e-99", "-2147483648"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		got, err := Parse(s)
		if e := strings.IndexAny(s, "eE"); err != nil || e >= 0 && len(s)-e > 4 {
			return
		}
		r, ok := new(big.Rat).SetString(s)
		if !ok {
			t.Fatalf("accepted %q", s)
		}
		want := new(big.Int).Lsh(r.Num(), fracBits)
		if want.Quo(want, r.Denom()).Cmp(bigInt(got)) != 0 {
			t.Fatalf("Parse(%q) = %d, want %v", s, got, want)
		}
	})
}
