package udp

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/entrain/entrain/internal/net/packetcipher"
)

// golden is the example in docs/protocol-udp.md.
type golden struct {
	client       initiator
	server       PrivateKey
	init, accept message
	up, down     session
}

func counting(first byte) (b [32]byte) {
	for i := range b {
		b[i] = first + byte(i)
	}
	return b
}

func newGolden(t testing.TB) (g golden) {
	n, c, e := counting(0xa0), counting(0xc0), counting(0x40)
	g.client, g.server = initiator{nonce(n[:]), counting(0x20)}, counting(0)
	var errs [3]error
	var key PublicKey
	g.init, _, errs[0] = g.client.start(cookie(c[:]))
	g.accept, g.down, errs[1] = respond(g.init, g.server.pair(), 0x01020304, bytes.NewReader(e[:]))
	g.up, key, errs[2] = g.client.finish(g.init, g.accept)
	if err := errors.Join(errs[:]...); err != nil || key != g.server.Public() {
		t.Fatalf("the handshake proved %v: %v", key, err)
	}
	return g
}

// datagrams returns the example's datagrams, and their listing in the doc.
func (g golden) datagrams() (all [][]byte, listing string) {
	up, down := packetcipher.NewEncrypter(g.up.send), packetcipher.NewEncrypter(g.down.send)
	control, data := packetcipher.Header{ID: g.up.id, Control: true}, packetcipher.Header{ID: g.up.id}
	add := func(label string, datagram []byte) {
		all = append(all, datagram)
		for line := range slices.Chunk(datagram, 32) {
			listing += fmt.Sprintf("%-8s%s\n", label, hex.EncodeToString(line))
			label = ""
		}
	}
	add("probe", g.client.probe())
	add("cookie", appendShort(nil, kindCookie, g.init.nonce(), g.init.cookie()))
	add("init", g.init)
	add("accept", g.accept)
	add("hello", up.Encrypt(nil, control, helloFrame("room", []byte("hi"))))
	add("pong", down.Encrypt(nil, control, append([]byte{framePong}, make([]byte, 8)...)))
	add("packet", up.Encrypt(nil, data, []byte("play")))
	add("ping", up.Encrypt(nil, control, append([]byte{framePing}, make([]byte, 8)...)))
	add("close", down.Encrypt(nil, control, []byte{frameClose}))
	return all, listing
}

func TestTheDocHoldsTheBytesOnTheWire(t *testing.T) {
	doc, err := os.ReadFile("../../docs/protocol-udp.md")
	if err != nil {
		t.Fatal(err)
	}
	g := newGolden(t)
	_, listing := g.datagrams()
	for _, want := range []string{"```\n" + listing + "```", g.server.Public().String()} {
		if !strings.Contains(strings.ReplaceAll(string(doc), "\r", ""), want) {
			t.Errorf("the wire format and docs/protocol-udp.md differ; the code gives\n%s", want)
		}
	}
}

func addGolden(f *testing.F) golden {
	g := newGolden(f)
	all, _ := g.datagrams()
	for _, d := range all {
		f.Add(d)
		f.Add(d[:len(d)-1])
	}
	return g
}

func FuzzHandshakeDatagram(f *testing.F) {
	g := addGolden(f)
	static := g.server.pair()
	f.Fuzz(func(t *testing.T, datagram []byte) {
		m, ok := parseMessage(datagram)
		switch {
		case ok && m.kind() == kindInit:
			accept, _, err := respond(m, static, 1, bytes.NewReader(make([]byte, 32)))
			if err == nil && len(accept) != len(m) {
				t.Fatalf("%d bytes answer %d", len(accept), len(m))
			}
		case ok && m.kind() == kindAccept:
			_, key, err := g.client.finish(g.init, m)
			if err == nil && key == g.server.Public() && !bytes.Equal(m[headerSize:], g.accept[headerSize:]) {
				t.Fatalf("%x passes for the server's", m)
			}
		}
	})
}

func FuzzListenerAndClient(f *testing.F) {
	addGolden(f)
	f.Fuzz(func(t *testing.T, datagram []byte) {
		simulate(t, func(n *network) {
			client, server := n.connect(n.listen(serverAddr, ListenConfig{}))
			n.inject(flight{from: strangerAddr, to: serverAddr, data: datagram})
			n.inject(flight{from: serverAddr, to: server.Info().Remote, data: datagram})
			n.checkAlive(client, server)
			if got := n.sent(sentTo(strangerAddr)); len(got) > 1 || len(got) == 1 && len(got[0].data) > len(datagram) {
				n.Fatalf("%d bytes were answered with %v", len(datagram), got)
			}
		})
	})
}

// A peer that has the keys can send any control frame.
func FuzzControlFrame(f *testing.F) {
	for _, frame := range [][]byte{helloFrame("room", []byte("hi")), {frameHello, 200, 1}, {framePing}, {framePong, 1, 2, 3, 4, 5, 6, 7, 8}, {99}, {}} {
		f.Add(frame)
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		if route, hello, ok := parseHello(frame); ok && !bytes.Equal(helloFrame(route, hello), frame) {
			t.Fatalf("%x parses as %q and %x", frame, route, hello)
		}
		if len(frame) > 1176 || len(frame) > 0 && frame[0] == frameClose {
			return
		}
		simulate(t, func(n *network) {
			dialled, server := n.connect(n.listen(serverAddr, ListenConfig{}))
			for _, c := range []*conn{&dialled.(*client).conn, server.(*conn)} {
				c.mu.Lock()
				c.write(c.path, true, frame)
				c.mu.Unlock()
			}
			n.checkAlive(dialled, server)
		})
	})
}

func FuzzURL(f *testing.F) {
	f.Add("udp://[::1]:7/room?key=" + PrivateKey{1}.Public().String())
	f.Add("host:7?key=%")
	f.Fuzz(func(t *testing.T, url string) {
		d := Dialer(url).(*dialer)
		if d.err == nil && (d.host == "" || d.port == 0 || d.key == PublicKey{}) {
			t.Fatalf("%q was accepted as %+v", url, d)
		}
	})
}

func BenchmarkServersKeyExchange(b *testing.B) {
	g := newGolden(b)
	static := g.server.pair()
	for b.Loop() {
		if _, _, err := respond(g.init, static, 1, rand.Reader); err != nil {
			b.Fatal(err)
		}
	}
}
