package records

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/host/internal/store"
	"github.com/entrain/entrain/host/internal/store/folder"
	"github.com/entrain/entrain/internal/schema"
	"github.com/entrain/entrain/internal/test/market"
	"github.com/entrain/entrain/internal/test/promise"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

var (
	plan  = must(schema.Compile(market.Game))
	purse = market.Purse{Visits: 2, Gold: -1 << 40, Items: []market.Item{{Name: "lämp"}}, Scroll: []byte{0, 255}}
	value = Pack(plan, plan.Profile.EncodeValue(purse))
	room  = Room{
		Kind: "duel", Options: "a=\n", Private: true, Open: true, Cluster: "eu", Move: "m", Written: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC),
		Match: []byte("match\n"), Handover: []byte("handover"),
		Stays: []Stay{{"ada\xff", "one", 4097, value}, {"bob", "two", 0, nil}},
	}
)

func TestEveryFormatOpens(t *testing.T) {
	first, _, err := parseRoom(must(os.ReadFile("testdata/format1.save")))
	if err != nil || !first.Private || first.Transient || first.Open || !strings.HasPrefix(first.Options, "map=2&") || !bytes.HasPrefix(first.Match, []byte("ENTRSAVE")) {
		t.Errorf("format 1 gave %+v and %v", first, err)
	}
	second, _, err := parseRoom(promise.Golden(t, "testdata/format2.save", func() []byte { return room.encode("w", 1) }))
	if err != nil || !reflect.DeepEqual(second, room) {
		t.Errorf("format 2 gave %+v and %v", second, err)
	}
	p, err := parseProfile(promise.Golden(t, "testdata/format2.profile", func() []byte {
		var s store.Memory
		_ = Profile{Account: "ada\xff", Room: "town", Stay: "one", Value: value}.Write(t.Context(), &s)
		data, _, _ := s.Get(t.Context(), ProfileKey("ada\xff"))
		return data
	}))
	if err != nil || p.Account != "ada\xff" || p.Room != "town" || p.Stay != "one" || !reflect.DeepEqual(plan.Profile.Value(must(Unpack(plan, p.Value))), purse) {
		t.Errorf("the profile is %+v, with %v", p, err)
	}
	const key = "profiles/ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad.profile"
	if ProfileKey("abc") != key || RoomKey("a_1-/é") != "rooms/room-a_1-%2F%C3%A9.save" {
		t.Error("a key has changed")
	}
}

// The record of a room that is not persistent outlasts its node if it has profiles.
func TestEveryFormatOfATransientRoomOpens(t *testing.T) {
	want := Room{Private: true, Queue: "ranked", Rating: 1500.5, Transient: true, Written: room.Written, Stays: room.Stays}
	got, _, err := parseRoom(promise.Golden(t, "testdata/format2-transient.save", func() []byte { return want.encode("w", 2) }))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("format 2 gave %+v and %v", got, err)
	}
}

func TestEveryFormatOfTheGuestKeyOpens(t *testing.T) {
	text := promise.Golden(t, "testdata/format2.guest-key", func() []byte {
		var s store.Memory
		must(GuestKey(t.Context(), &s))
		text, _, _ := s.Get(t.Context(), guestKeyName)
		return text
	})
	var s store.Memory
	must(s.Put(t.Context(), "guest-key", text, ""))
	if key, err := GuestKey(t.Context(), &s); err != nil || fmt.Sprintf("%x\n", key) != string(text) {
		t.Errorf("the key is %x, with %v", key, err)
	}
}

func TestARecordThatIsCutShortOrFromLaterIsDamaged(t *testing.T) {
	whole := room.encode("w", 1)
	for cut := range whole {
		if _, _, err := parseRoom(whole[:cut]); !errors.Is(err, ErrDamaged) {
			t.Fatalf("after %d bytes: %v", cut, err)
		}
	}
	if _, _, err := parseRoom(bytes.Replace(whole, []byte(`"format":2`), []byte(`"format":3`), 1)); err == nil || !strings.Contains(err.Error(), "update Entrain") {
		t.Errorf("format 3: %v", err)
	}
	for i := range value {
		flipped := slices.Clone(value)
		flipped[i] ^= 1
		if _, err := Unpack(plan, flipped); !errors.Is(err, ErrDamaged) {
			t.Fatalf("with byte %d changed: %v", i, err)
		}
	}
}

func TestAnyNameIsOneFileInsideTheFolder(t *testing.T) {
	dir := t.TempDir()
	s := must(folder.Open(dir))
	names := []string{"..", "../../x", `a\b:c`, "con", "%2e", ".", "a.save", "a", "a.partial-1", "~K7QX4M", "*", strings.Repeat("é", 32)}
	for _, name := range names {
		_, h, _ := ReadRoom(t.Context(), s, name)
		if err := errors.Join(h.Write(t.Context(), Room{Match: []byte(name)}), Profile{Account: strings.Repeat(name, 100)}.Write(t.Context(), s)); err != nil {
			t.Fatal(err)
		}
	}
	var listed []string
	_ = s.List(t.Context(), Rooms, func(key string, _ int64, _ time.Time) {
		name, _ := RoomOf(key)
		listed = append(listed, name)
	})
	profiles, _ := filepath.Glob(filepath.Join(dir, Profiles, "*"))
	slices.Sort(listed)
	if !slices.Equal(listed, slices.Sorted(slices.Values(names))) || len(profiles) != len(names) {
		t.Errorf("listed %q, and %d profiles", listed, len(profiles))
	}
}

// mute takes writes, and says that they failed.
type mute struct {
	store.Store
	on bool
}

func (m *mute) Put(ctx context.Context, key string, value []byte, version string) (string, error) {
	next, err := m.Store.Put(ctx, key, value, version)
	if m.on && err == nil {
		return "", context.DeadlineExceeded
	}
	return next, err
}

func TestAHoldOutlastsAWriteThatSeemedToFailButNotAnothersWrite(t *testing.T) {
	ctx, s := t.Context(), &mute{Store: new(store.Memory), on: true}
	_, first, _ := ReadRoom(ctx, s, "a")
	if err := first.Write(ctx, room); err == nil || IsLost(err) {
		t.Fatal(err)
	}
	s.on = false
	if err := first.Write(ctx, room); err != nil {
		t.Fatal(err)
	}
	_, second, _ := ReadRoom(ctx, s, "a")
	err := second.Write(ctx, Room{Match: []byte("newer")})
	if err != nil || !IsLost(first.Write(ctx, room)) || !IsLost(first.Delete(ctx)) {
		t.Fatalf("the first hold was not lost: %v", err)
	}
	if r, _, _ := ReadRoom(ctx, s, "a"); string(r.Match) != "newer" {
		t.Errorf("the record has %q", r.Match)
	}
}

func FuzzRecords(f *testing.F) {
	for _, name := range must(filepath.Glob("testdata/format*")) {
		f.Add(must(os.ReadFile(name)))
	}
	f.Add(value[:len(value)-sumBytes])
	f.Fuzz(func(t *testing.T, data []byte) {
		if r, _, err := parseRoom(data); err == nil {
			again, _, err := parseRoom(r.encode("", 0))
			if err != nil || !bytes.Equal(again.Match, r.Match) || !reflect.DeepEqual(again.Stays, r.Stays) {
				t.Fatalf("%+v came back as %+v, with %v", r, again, err)
			}
		}
		_, _ = parseProfile(data)
		if profile, err := Unpack(plan, withSum(slices.Clone(data))); err == nil && !bytes.Equal(must(Unpack(plan, Pack(plan, profile))), profile) {
			t.Fatal("a profile changed as it was packed again")
		}
	})
}
