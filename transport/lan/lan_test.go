package lan

import (
	"bytes"
	"encoding/hex"
	"math/rand/v2"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/entrain/entrain/transport/udp"
)

// A launch is one copy of a game in a simulated election.
type launch struct {
	answer
	election election
	start    time.Duration
	heard    answers
	joined   bool
}

// elect runs launches to the end, a millisecond at a time.
func elect(launches []*launch, r *rand.Rand, loss float64) (hosts []*launch) {
	for now, left := time.Duration(0), len(launches); left > 0; now += time.Millisecond {
		for _, l := range launches {
			if now < l.start || (now-l.start)%roundTime != 0 || l.joined || l.hosting() {
				continue
			}
			if now > l.start {
				l.election.count(l.heard, true)
			}
			l.joined = l.heard.matches(Config{}) != nil
			if l.joined {
				left--
			} else if l.election.won() {
				l.port, hosts = 1, append(hosts, l)
				left--
			}
			l.heard = nil
			for _, other := range launches {
				if now >= other.start && !other.joined && r.Float64() >= loss {
					l.heard.add(other.answer)
				}
			}
		}
	}
	return hosts
}

func TestLaunchesAtAnyMomentsEndInOneMatch(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for trial := range 1000 {
		clocksAgree := trial%2 == 0
		launches := make([]*launch, 2+r.IntN(6))
		spread, start := 1<<r.IntN(11), time.Duration(0)
		for i := range launches {
			start += time.Duration(r.IntN(spread)) * time.Millisecond
			l := &launch{start: start}
			l.rank[1] = byte(i)
			if !clocksAgree {
				l.rank[0] = byte(r.Uint32())
			}
			l.election.rank, launches[i] = l.rank, l
		}
		hosts := elect(launches, r, 0.2)
		if len(hosts) != 1 || clocksAgree && hosts[0] != launches[0] {
			t.Fatalf("trial %d: %d hosts, the first launched at %v", trial, len(hosts), hosts[0].start)
		}
	}
}

func TestACandidateTakesOverFromOneThatVanishes(t *testing.T) {
	e := election{rank: rank{5}}
	for range 3 * electionRounds {
		e.count(answers{{rank: rank{4}}}, true)
		if e.won() {
			t.Fatal("won against a better candidate")
		}
	}
	for range electionRounds {
		e.count(answers{{rank: rank{5}}, {rank: rank{6}}}, true)
	}
	if !e.won() {
		t.Fatal("did not win when the better one was gone")
	}
}

func TestEachMatchIsListedOnceOldestFirst(t *testing.T) {
	far := netip.MustParseAddr("192.168.1.2")
	var heard answers
	heard.add(answer{rank: rank{2}, from: far, name: "young"})
	heard.add(answer{rank: rank{2}, from: far, name: "young", port: 2})
	heard.add(answer{rank: rank{2}, from: loopback, name: "young"}) // a late word from its candidacy
	for _, from := range []netip.Addr{far, loopback, far} {
		heard.add(answer{rank: rank{1}, from: from, name: "old", port: 1})
	}
	for i := range 1000 {
		heard.add(answer{rank: rank{0, byte(i), byte(i >> 8)}})
	}
	got := heard.matches(Config{})
	if len(heard) > maxAnswers || len(got) != 2 || got[0].Addr.String() != "127.0.0.1:1" || got[1].Addr.String() != "192.168.1.2:2" {
		t.Fatalf("%d answers give %v", len(heard), got)
	}
}

func TestBadConfigsAreNamed(t *testing.T) {
	for cause, c := range map[string]Config{
		"printable": {Name: "\x1b[2J"},
		"64 bytes":  {Name: strings.Repeat("n", 65)},
		"-1":        {Port: -1},
		"65530":     {Port: 65530},
	} {
		if err := c.complete(); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error with %q", err, cause)
		}
	}
}

func TestBroadcastAddressOfANetwork(t *testing.T) {
	for network, want := range map[string]string{"10.1.2.3/8": "10.255.255.255", "192.168.5.9/22": "192.168.7.255"} {
		if got := lastAddr(netip.MustParsePrefix(network)); got.String() != want {
			t.Errorf("%s: %v, want %s", network, got, want)
		}
	}
}

var example = answer{game: gameIDOf("dots"), rank: rank{15: 1}, port: 28778, key: udp.PublicKey{0: 0xaa, 31: 0xbb}, name: "den"}

func TestTheDocHoldsTheBytesOnTheWire(t *testing.T) {
	doc, err := os.ReadFile("../../docs/protocol-udp.md")
	if err != nil {
		t.Fatal(err)
	}
	q := query(example.game)
	for _, want := range []string{"query" + hex.EncodeToString(bytes.TrimRight(q, "\x00")) + "and116zeros", "answer" + hex.EncodeToString(example.encode())} {
		if len(q) != 128 || !strings.Contains(strings.Join(strings.Fields(string(doc)), ""), want) {
			t.Errorf("the wire format and docs/protocol-udp.md differ; the code gives %s", want)
		}
	}
}

func FuzzAnswer(f *testing.F) {
	f.Add(example.encode())
	f.Add(example.encode()[:nameAt-1])
	f.Add(append(example.encode(), strings.Repeat("n", maxName-len(example.name))...))
	f.Add(append(example.encode(), "\n\xff"...))
	f.Add(query(example.game))
	f.Fuzz(func(t *testing.T, b []byte) {
		if a, ok := parseAnswer(b); ok && (!bytes.Equal(a.encode(), b) || len(b) > querySize || strings.ContainsAny(a.name, "\n\x1b")) {
			t.Fatalf("%x parses as %+v", b, a)
		}
	})
}
