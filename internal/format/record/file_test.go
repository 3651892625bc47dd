package record

import (
	"compress/flate"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/wire"
)

func TestACutFileOpensUpToItsLastWholeTick(t *testing.T) {
	s := record(t, session{ticks: 200})
	for n := range len(s.file) {
		f, err := Parse(s.file[:n])
		if n < s.sizes[0] {
			if !errors.Is(err, ErrFormat) {
				t.Fatalf("%d bytes: %v", n, err)
			}
			continue
		}
		must(t, err)
		// A tick's own record may be whole while a key frame or check after it is not.
		written, _ := slices.BinarySearch(s.sizes, n+1)
		if last := int(f.Last); f.Complete || last != written-1 && last != written {
			t.Fatalf("%d bytes hold %d ticks, and opened with %d", n, written-1, last)
		}
		if n%97 == 0 {
			p := open(t, s.file[:n], game())
			must(t, p.Verify())
			s.expect(t, p, f.Last)
		}
	}
	zeroed := append(slices.Clone(s.file[:s.sizes[123]]), make([]byte, 4096)...)
	if p := open(t, zeroed, game()); p.Last != 123 {
		t.Errorf("with zeros after tick 123, the last is %d", p.Last)
	}
}

func TestNoDamagedByteGoesUnnoticed(t *testing.T) {
	s := record(t, session{ticks: 70})
	for i := range s.file {
		bad := slices.Clone(s.file)
		bad[i] ^= 1 << (i % 8)
		if _, err := Parse(bad); !errors.Is(err, ErrFormat) {
			t.Fatalf("byte %d of %d: %v", i, len(bad), err)
		}
	}
	bad := slices.Clone(s.file)
	bad[s.sizes[45]+2]++
	want := fmt.Sprintf("damaged after tick 30; its first %d bytes are sound", s.sizes[30])
	if _, err := Parse(bad); !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestOtherFilesAreNamed(t *testing.T) {
	for data, want := range map[string]string{
		"": "empty", "ENTRSAVE....": "saved match", "<html>": "not an Entrain replay", "ENTR": "cut short",
		"ENTRPLAY\x03\x00\x00\x00": "format 3", "ENTRPLAY\x01\x00\x00\x00\xf9\xff\xff\xff\x3f": "cut short",
	} {
		if _, err := Parse([]byte(data)); !errors.Is(err, ErrFormat) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}

func FuzzReplay(f *testing.F) {
	s, plan := record(f, session{ticks: 190}), compile(f, game())
	f.Add(s.file[s.sizes[0]:s.sizes[29]], uint16(0))
	f.Add(s.file[s.sizes[30]:s.sizes[59]], uint16(30))
	f.Add(s.file[s.sizes[149]:s.sizes[150]-5], uint16(149))
	f.Add(s.file[:s.sizes[10]], uint16(999))
	// Checksums stop nearly every change, so this one follows sound ticks, as in a cut file.
	f.Fuzz(func(t *testing.T, tail []byte, ticks uint16) {
		if int(ticks) < len(s.sizes) {
			tail = slices.Concat(s.file[:s.sizes[ticks]], tail)
		}
		file, err := Parse(tail)
		if err != nil {
			return
		}
		p, err := Open(file, plan, flate.NewReader)
		if err != nil {
			return
		}
		for _, tick := range []uint64{p.Last, (p.First + p.Last) / 2} {
			if err := p.Seek(tick); errors.Is(err, wire.Rules) || usable(err) && p.Tick() != tick {
				t.Fatalf("seeking %d led to %d: %v", tick, p.Tick(), err)
			}
		}
	})
}
