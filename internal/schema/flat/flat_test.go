package flat

import (
	"encoding/hex"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/fixed"
	"github.com/entrain/entrain/internal/schema"
)

func unhex(text string) []byte {
	b, _ := hex.DecodeString(strings.Join(strings.Fields(text), ""))
	return b
}

// expectBytes checks a value's bytes, and that they read back as another.
func expectBytes[T any](t *testing.T, value *T, back T, want string) {
	t.Helper()
	layout := Of[T]()
	if got := layout.Append(nil, schema.RefOf(value)); !slices.Equal(got, unhex(want)) {
		t.Errorf("%+v is\n%x, want\n%x", value, got, unhex(want))
	}
	var got T
	if err := layout.Read(unhex(want), schema.RefOf(&got)); err != nil || !reflect.DeepEqual(got, back) {
		t.Errorf("%s reads as %+v, %v; want %+v", want, got, err, back)
	}
}

type item struct {
	Name  string
	Count uint16
}

type inner struct{ B int16 }

func TestPortableValuesLieAsCLaysThemOut(t *testing.T) {
	type numbers struct {
		A bool
		B int16
		C int
		D float32
		E fixed.Num
		F uint8
	}
	n := &numbers{true, -2, -3, 1, fixed.One, 9}
	expectBytes(t, n, *n, "01 00 feff 00000000  fdffffffffffffff  0000803f 00000000  0000000001000000  09 00000000000000")

	type gaps struct {
		A      uint8
		secret uint8 // lies in C's padding
		inner
	}
	expectBytes(t, &gaps{A: 1, secret: 7, inner: inner{2}}, gaps{A: 1, inner: inner{2}}, "01 00 0200")

	type hollow struct {
		None  [0]int32
		Empty struct{}
		Last  uint8
	}
	expectBytes(t, &hollow{Last: 3}, hollow{Last: 3}, "00 00 03")

	type lists struct {
		Items []item
		Text  string
	}
	l := lists{[]item{{"axe", 5}}, "é"}
	expectBytes(t, &l, l, `2000000000000000 0100000000000000  4000000000000000 0200000000000000
		3800000000000000 0300000000000000 0500000000000000  61786500 00000000  c3a900`)
}

func TestRowsAreWrittenEndToEnd(t *testing.T) {
	type shy struct{ A, b uint8 }
	whole, parts := []inner{{1}, {2}, {3}, {4}, {5}}, []shy{{1, 9}, {2, 9}, {3, 9}}
	if got := Of[inner]().AppendRows([]byte{0xff}, schema.RefOf(&whole[0]), []int{0, 1, 3}); !slices.Equal(got, unhex("ff 0100 0200 0400")) {
		t.Errorf("got %x", got)
	}
	if got := Of[shy]().AppendRows(nil, schema.RefOf(&parts[0]), []int{1, 2}); !slices.Equal(got, unhex("02 03")) {
		t.Errorf("got %x", got)
	}
}

func TestWhatIsNotPlainDataIsLeftOutWithTheReason(t *testing.T) {
	type tree struct {
		Size     int32
		Children []tree
		Lookup   map[string]int
	}
	var b Builder
	layout, err := b.Type(reflect.TypeFor[tree](), Origin{})
	want := []string{"tree.Children: flat.tree contains itself", "tree.Lookup: map[string]int is not plain data"}
	if err != nil || layout.Size != 4 || !slices.Equal(b.Omitted, want) {
		t.Errorf("got %+v, %v, and %q", layout, err, b.Omitted)
	}
}

func TestWrongBytesNameTheField(t *testing.T) {
	type flags struct{ On [2]bool }
	type two struct{ A, B []uint16 }
	for want, err := range map[string]error{
		"flat.flags takes 2 bytes, and 3 were given": Of[flags]().Read(unhex("000000"), schema.RefOf(new(flags))),
		"flat.flags.On[1] is a bool":                 Of[flags]().Read(unhex("0102"), schema.RefOf(new(flags))),
		"flat.item.Name has elements that lie":       Of[item]().Read(unhex("1800000000000000 0200000000000000 0000000000000000 61"), schema.RefOf(new(item))),
		"flat.two.A has elements that lie": Of[two]().Read(
			unhex("2000000000000000 0000000000000080 0000000000000000 0000000000000000 0100"), schema.RefOf(new(two))),
		"flat.two.B has elements that lie": Of[two]().Read( // it shares those of A
			unhex("2000000000000000 0100000000000000 2000000000000000 0100000000000000 0100"), schema.RefOf(new(two))),
	} {
		if err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	type value struct {
		On     bool
		Items  []item
		Ragged [][]int32
		Words  [2]string
		Wide   uint64
	}
	layout := Of[value]()
	f.Add(layout.Append(nil, schema.RefOf(&value{true, []item{{"a", 1}, {}}, [][]int32{{1}, {}, {2, 3}}, [2]string{"x"}, math.MaxUint64})))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, second value
		if layout.Read(data, schema.RefOf(&first)) != nil {
			return
		}
		again := layout.Append(nil, schema.RefOf(&first))
		if err := layout.Read(again, schema.RefOf(&second)); err != nil || !reflect.DeepEqual(first, second) || len(again) > 2*len(data) {
			t.Errorf("%d bytes gave %+v, and then %d gave %+v, %v", len(data), first, len(again), second, err)
		}
	})
}
