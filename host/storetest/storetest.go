// Package storetest checks a [host.Store] against its contract. The stores that package
// host has pass it, and so should one of your own.
package storetest

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/entrain/entrain/host"
)

// Run runs each check as a subtest. It calls open once for each, for two handles of one new
// and empty store, as two nodes would have them. They may be the same value. open can
// close them with t.Cleanup. The checks write values of up to 9 MiB. A later release may add
// checks, but only of what the contract says.
func Run(t *testing.T, open func(t *testing.T) (a, b host.Store)) {
	for _, c := range []struct {
		name  string
		check func(a, b handle)
	}{
		{"AValueIsReadAsItWasWritten", valuesRoundTrip},
		{"KeysAreKeptApart", keysAreDistinct},
		{"AWriteNeedsTheCurrentVersion", writesAreFenced},
		{"ADeleteNeedsTheCurrentVersion", deletesAreFenced},
		{"ListGivesOneFolder", listing},
		{"OneOfManyWritersWins", oneWinner},
		{"AReaderNeverSeesHalfAWrite", noTornReads},
	} {
		t.Run(c.name, func(t *testing.T) {
			a, b := open(t)
			c.check(handle{t, a}, handle{t, b})
		})
	}
}

// A handle is a store whose failures fail the test.
type handle struct {
	*testing.T
	store host.Store
}

func (h handle) put(key string, value []byte, version string) string {
	h.Helper()
	next, err := h.store.Put(h.Context(), key, value, version)
	if err != nil || next == "" {
		h.Fatalf("Put of %d bytes to %s on version %q gave version %q and %v", len(value), key, version, next, err)
	}
	return next
}

// has checks a key's value and version. No version means that it has none.
func (h handle) has(key string, value []byte, version string) {
	h.Helper()
	got, gotVersion, err := h.store.Get(h.Context(), key)
	switch {
	case version == "" && !errors.Is(err, fs.ErrNotExist):
		h.Fatalf("Get of the missing key %s gave %v, not fs.ErrNotExist", key, err)
	case version != "" && (err != nil || gotVersion != version || !bytes.Equal(got, value)):
		h.Fatalf("Get of %s gave %d bytes, version %q and %v; want the %d bytes of version %q", key, len(got), gotVersion, err, len(value), version)
	}
}

func (h handle) refusesPut(what, key, version string) {
	h.Helper()
	if _, err := h.store.Put(h.Context(), key, []byte("stale"), version); !errors.Is(err, host.ErrConflict) {
		h.Fatalf("Put %s gave %v, not ErrConflict", what, err)
	}
}

func (h handle) deletes(key, version string, want error) {
	h.Helper()
	if err := h.store.Delete(h.Context(), key, version); !errors.Is(err, want) {
		h.Fatalf("Delete of %s at version %q gave %v, want %v", key, version, err, want)
	}
}

func noise(seed byte, size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(b) // it never fails
	return b
}

const key = "rooms/a"

func valuesRoundTrip(a, b handle) {
	a.has(key, nil, "")
	version := ""
	for i, size := range []int{0, 1, 1000, 512 << 10, 512<<10 + 1, 9 << 20, 1<<20 + 100, 7} {
		value := noise(byte(i), size)
		given := bytes.Clone(value)
		version = a.put(key, given, version)
		clear(given)
		b.has(key, value, version)
		a, b = b, a
	}
}

func keysAreDistinct(a, b handle) {
	longest := "rooms/" + strings.Repeat("%C3", 81) // with one more byte, the 250 that a key may have
	keys := []string{"id", "rooms/id", "profiles/id", "rooms/a", "rooms/a.b", "rooms/a_b", "rooms/a-b", "rooms/a%2Eb", "rooms/" + longest + "a", longest + "b"}
	versions := map[string]string{}
	for _, key := range keys {
		versions[key] = a.put(key, []byte(key), "")
	}
	for _, key := range keys {
		b.has(key, []byte(key), versions[key])
	}
}

func writesAreFenced(a, b handle) {
	first := a.put(key, []byte("first"), "")
	b.refusesPut("of a new value to a key that has one", key, "")
	b.refusesPut("to a missing key on another key's version", "rooms/b", first)
	second := b.put(key, []byte("second"), first)
	a.refusesPut("on a version that has been replaced", key, first)
	a.refusesPut("on a version that never was", key, "x")
	a.has(key, []byte("second"), second)
	a.has("rooms/b", nil, "")
}

func deletesAreFenced(a, b handle) {
	first := a.put(key, noise(1, 2<<20), "")
	second := b.put(key, noise(2, 2<<20), first)
	a.deletes(key, first, host.ErrConflict)
	a.deletes(key, "", host.ErrConflict)
	a.has(key, noise(2, 2<<20), second)
	a.deletes(key, second, nil)
	b.has(key, nil, "")
	b.deletes(key, second, host.ErrConflict)
	b.refusesPut("on a version that has been deleted", key, second)
	third := b.put(key, []byte("third"), "")
	a.refusesPut("on a version from before a delete", key, first)
	a.refusesPut("on a version from before a delete", key, second)
	a.has(key, []byte("third"), third)
}

func listing(a, b handle) {
	want := map[string]int64{"rooms/empty": 0, "rooms/large": 3 << 20}
	for i := range 300 {
		want["rooms/"+strconv.Itoa(i)] = int64(i)
	}
	for key, size := range want {
		a.put(key, make([]byte, size), "")
	}
	for _, other := range []string{"id", "rooms2/a", "room/a", "profiles/rooms"} {
		a.put(other, nil, "")
	}
	a.deletes("rooms/gone", a.put("rooms/gone", nil, ""), nil)
	for folder, want := range map[string]map[string]int64{"rooms": want, "none": {}} {
		got := map[string]int64{}
		err := b.store.List(b.Context(), folder, func(key string, size int64, written time.Time) {
			if _, twice := got[key]; twice || time.Since(written).Abs() > time.Hour {
				b.Errorf("List gave %s as written at %v; it had given it before: %v", key, written, twice)
			}
			got[key] = size
		})
		if err != nil || !maps.Equal(got, want) {
			b.Fatalf("List of %s gave %v and %v, want %v", folder, got, err, want)
		}
	}
}

// oneWinner has writers count. Two that won on one version would make the count fall short.
func oneWinner(a, b handle) {
	const writers, each = 6, 15
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			s := []handle{a, b}[i%2].store
			for wins := 0; wins < each; {
				value, version, err := s.Get(a.Context(), key)
				if err == nil || errors.Is(err, fs.ErrNotExist) {
					_, err = s.Put(a.Context(), key, append(value, byte(i)), version)
				}
				if err == nil {
					wins++
				} else if !errors.Is(err, host.ErrConflict) {
					a.Error(err)
					return
				}
			}
		})
	}
	all.Wait()
	if value, _, err := a.store.Get(a.Context(), key); err != nil || len(value) != writers*each {
		a.Fatalf("%d writes succeeded, and %d are in the value: %v", writers*each, len(value), err)
	}
}

func noTornReads(a, b handle) {
	const size, writes = 1500 << 10, 6
	filled := func(n int) []byte { return bytes.Repeat([]byte{byte(n)}, size) }
	version := a.put(key, filled(0), "")
	var reading sync.WaitGroup
	defer reading.Wait()
	done := make(chan struct{})
	defer close(done)
	reading.Go(func() {
		for newest := 0; ; {
			value, _, err := b.store.Get(b.Context(), key)
			if err != nil || len(value) != size || int(value[0]) < newest || !bytes.Equal(value, filled(int(value[0]))) {
				b.Errorf("after write %d, Get gave %d bytes that are not a whole later value, and %v", newest, len(value), err)
				return
			}
			newest = int(value[0])
			select {
			case <-done:
				return
			default:
			}
		}
	})
	for n := range writes {
		version = a.put(key, filled(n+1), version)
	}
}
