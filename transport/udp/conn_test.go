package udp

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/net/packetcipher"
	"github.com/entrain/entrain/transport"
)

func (n *network) expect(c transport.Conn, want ...string) {
	n.Helper()
	if got, err := receive(c); err != nil || !slices.Equal(got, want) {
		n.Fatalf("received %.40q, %v; want %.40q", got, err, want)
	}
}

// checkAlive passes a packet each way.
func (n *network) checkAlive(client, server transport.Conn) {
	n.Helper()
	send(n, client, "up")
	send(n, server, "down")
	n.pass(2 * oneWay)
	n.expect(server, "up")
	n.expect(client, "down")
}

func isData(f flight) bool {
	h, encrypted := packetcipher.Peek(f.data)
	return encrypted && !h.Control
}

func TestNothingTravelsInTheClearAndOverheadIs24Bytes(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		secret := func(size int) string { return strings.Repeat("secret", 200)[:size] }
		client := n.dial(DialConfig{Key: l.Key(), Route: secret(transport.MaxRoute)}, secret(transport.MaxHello), serverAddr.Addr())
		send(n, client, secret(transport.MaxPacket)) // while opening
		server := n.accept(l, time.Second)
		n.pass(oneWay)
		n.expect(server, secret(transport.MaxPacket))
		if info := server.Info(); info.Route != secret(transport.MaxRoute) || string(info.Hello) != secret(transport.MaxHello) {
			n.Errorf("route %q and hello %q", info.Route, info.Hello)
		}
		if clear := n.sent(func(f flight) bool { return bytes.Contains(f.data, []byte("secret")) }); clear != nil {
			n.Errorf("%d datagrams can be read", len(clear))
		}
		if size := len(n.sent(isData)[0].data); size != transport.MaxPacket+24 {
			n.Errorf("the largest packet takes %d bytes", size)
		}
	})
}

func TestAddressChangeKeepsTheConnectionAndEachPacketComesOnce(t *testing.T) {
	simulate(t, func(n *network) {
		client, server := n.connect(n.listen(serverAddr, ListenConfig{}))
		var want []string
		for i := range 20 {
			if i == 10 {
				n.move(server.Info().Remote, movedAddr)
			}
			want = append(want, fmt.Sprintf("command %2d", i))
			send(n, client, want[i])
		}
		n.pass(4 * oneWay)
		n.expect(server, want...)
		if got := server.Info().Remote; got != movedAddr {
			n.Fatalf("the server talks to %v after two round trips", got)
		}
		n.checkAlive(client, server)
	})
}

func TestAQuietClientIsFoundAtItsNewAddress(t *testing.T) {
	for packet, within := range map[string]time.Duration{"": 1500 * time.Millisecond, "x": 700 * time.Millisecond} {
		simulate(t, func(n *network) {
			client, server := n.connect(n.listen(serverAddr, ListenConfig{}))
			n.move(server.Info().Remote, movedAddr)
			if packet != "" {
				send(n, client, packet)
			}
			n.pass(2*oneWay + time.Millisecond)
			if early := n.sent(sentTo(movedAddr)); early != nil {
				n.Errorf("%d bytes went to an unproven address that had sent fewer", len(early[0].data))
			}
			n.pass(within)
			_, _ = receive(server)
			n.checkAlive(client, server)
		})
	}
}

func TestReplayFromAThirdAddressMovesNothing(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		client, server := n.connect(l)
		home := server.Info().Remote
		send(n, client, "a long enough packet")
		n.pass(2 * oneWay)
		n.expect(server, "a long enough packet")
		for _, f := range n.sent(sentFrom(home)) {
			f.from = strangerAddr
			n.inject(f)
		}
		n.pass(2 * oneWay)
		n.expect(server)
		if replies := n.sent(sentTo(strangerAddr)); len(replies) != 2 || replies[0].data[0] != kindCookie || replies[1].data[0] != kindCookie {
			n.Errorf("the stranger got %d replies, want only cookies for the probe and the init", len(replies))
		}
		if server.Info().Remote != home || n.accept(l, time.Second) != nil {
			n.Error("a replay moved or opened a connection")
		}
		n.checkAlive(client, server)
	})
}

func TestACopyThatOutrunsThePacketMovesNothing(t *testing.T) {
	simulate(t, func(n *network) {
		client, server := n.connect(n.listen(serverAddr, ListenConfig{}))
		home := server.Info().Remote
		send(n, client, "a long enough packet")
		stolen := n.sent(isData)[0]
		stolen.from = strangerAddr
		n.inject(stolen)
		n.pass(time.Millisecond)
		// Passing the test on to the client gets a pong from the wrong address.
		for _, f := range n.sent(sentTo(strangerAddr)) {
			f.to = home
			n.inject(f)
		}
		n.pass(2 * oneWay)
		n.expect(server, "a long enough packet")
		n.checkAlive(client, server)
		if got := n.sent(sentTo(strangerAddr)); len(got) != 1 || len(got[0].data) > len(stolen.data) || server.Info().Remote != home {
			n.Errorf("the stranger got %d datagrams, and the server talks to %v", len(got), server.Info().Remote)
		}
	})
}

func TestAClientCannotAimItsPacketsAtAVictim(t *testing.T) {
	simulate(t, func(n *network) {
		dialled, server := n.connect(n.listen(serverAddr, ListenConfig{}))
		home, c := server.Info().Remote, dialled.(*client)
		n.setMeddler(func(f *flight) {
			if f.from == home {
				f.from = strangerAddr
			}
		})
		for i := range 20 {
			c.mu.Lock()
			c.writeToken(c.path, framePong, token{byte(i)})
			c.mu.Unlock()
			_ = c.Flush()
			n.pass(100 * time.Millisecond)
		}
		if got := server.Info().Remote; got != home {
			n.Errorf("guessed tokens moved the connection to %v", got)
		}
	})
}

func TestForgedSequenceNumbersAndCloseFramesChangeNothing(t *testing.T) {
	simulate(t, func(n *network) {
		client, server := n.connect(n.listen(serverAddr, ListenConfig{}))
		n.checkAlive(client, server)
		for _, f := range n.sent(isData) {
			f.data = bytes.Clone(f.data)
			f.data[0] |= 0x40
			f.data[8] = frameClose
			binary.BigEndian.PutUint32(f.data[4:], math.MaxUint32)
			n.inject(f)
		}
		n.checkAlive(client, server)
	})
}

func TestQuickReconnectsShowNoOldData(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		n.setMeddler(func(f *flight) { // everything comes again half a second later
			late := *f
			time.AfterFunc(500*time.Millisecond, func() { n.inject(late) })
		})
		for i := range 100 {
			n.bound = 0 // and to the same port
			client, server := n.connect(l)
			packet := fmt.Sprint("round ", i)
			send(n, client, packet)
			send(n, server, packet)
			n.pass(2 * oneWay)
			n.expect(server, packet)
			n.expect(client, packet)
			_ = client.Close()
		}
		if n.accept(l, time.Second) != nil {
			n.Error("old datagrams opened a connection")
		}
	})
}

func TestRestartedServerReusesNoNonce(t *testing.T) {
	simulate(t, func(n *network) {
		config := ListenConfig{Key: GenerateKey()}
		l := n.listen(serverAddr, config)
		client, server := n.connect(l)
		n.checkAlive(client, server)
		recording := n.sent(sentTo(serverAddr))
		_ = l.Close()
		n.pass(2 * oneWay)

		l = n.listen(serverAddr, config)
		for _, f := range recording {
			n.inject(f)
			n.pass(time.Millisecond)
		}
		if n.accept(l, time.Second) != nil {
			n.Fatal("a recording from before the restart opened a connection")
		}
		n.checkAlive(n.connect(l))
		down := n.sent(func(f flight) bool { return f.from == serverAddr && isData(f) })
		if len(down) != 2 || !bytes.Equal(down[0].data[4:8], down[1].data[4:8]) {
			n.Fatal("want one packet with one sequence number from each run")
		}
		if bytes.Equal(down[0].data[8:12], down[1].data[8:12]) {
			n.Error("both runs used the same key stream")
		}
	})
}

func TestDataThatOvertakesTheHandshakeArrivesAtMostOnce(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		n.setMeddler(func(f *flight) {
			if h, encrypted := packetcipher.Peek(f.data); encrypted && h.Control { // the hello, and its answer
				f.delay = 5 * oneWay
			}
		})
		client := n.dial(DialConfig{Key: l.Key()}, "", serverAddr.Addr())
		send(n, client, "before the hello")
		server := n.accept(l, time.Second)
		send(n, server, "before the answer")
		n.pass(2 * oneWay)
		n.expect(client, "before the answer")
		if _, open := client.Progress(); !open {
			n.Error("data from the server did not open the connection")
		}
		// What came before its hello was lost, not spent: a copy is delivered, once.
		early := n.sent(isData)[0]
		n.inject(early)
		n.inject(early)
		n.pass(time.Second)
		n.expect(server, "before the hello")
		n.expect(client)
	})
}

func TestResetErrorsAndRefusedSendsDropNobody(t *testing.T) {
	simulate(t, func(n *network) {
		client, server := n.connect(n.listen(serverAddr, ListenConfig{}))
		for _, addr := range []netip.AddrPort{serverAddr, server.Info().Remote} {
			for range 10 {
				for range 100 {
					n.inject(flight{to: addr, err: syscall.ECONNRESET})
				}
				n.checkAlive(client, server)
			}
			n.pass(idleTime) // the worst moment: the silence has already begun
			n.refuseSends(addr, true)
			n.pass(3 * time.Second)
			n.refuseSends(addr, false)
			n.pass(time.Second)
			n.checkAlive(client, server)
		}
	})
}

func TestKeepAlivesNeedNoCallsAndSurviveLoss(t *testing.T) {
	simulate(t, func(n *network) {
		client, server := n.connect(n.listen(serverAddr, ListenConfig{}))
		n.pass(time.Minute)
		if count := len(n.sent(sentTo(serverAddr))); count > 130 {
			n.Errorf("an idle client sent %d datagrams in a minute", count)
		}
		r := rand.New(rand.NewPCG(1, 1))
		n.setMeddler(func(f *flight) {
			if r.IntN(100) < 15 {
				f.delay = -1
			}
		})
		n.pass(10 * time.Minute)
		n.setMeddler(nil)
		n.checkAlive(client, server)
	})
}

func TestSilenceEndsBothEndsInTime(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		client, server := n.connect(l)
		n.setMeddler(func(f *flight) { f.delay = -1 })
		for _, c := range []transport.Conn{client, server} { // after 5 s, and 10 s
			n.pass(4500 * time.Millisecond)
			n.expect(c)
			n.pass(750 * time.Millisecond)
			if _, err := receive(c); !errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, transport.ErrClosed) {
				n.Errorf("got %v, want a timeout", err)
			}
		}
		if peers, timers := (endpoint{l}).Load(); peers != 0 || timers {
			n.Errorf("the listener has %d peers and timers=%v, want it idle", peers, timers)
		}
	})
}

func TestClosingTheListenerTellsEveryClient(t *testing.T) {
	simulate(t, func(n *network) {
		l := n.listen(serverAddr, ListenConfig{})
		client, server := n.connect(l)
		unaccepted := n.dial(DialConfig{Key: l.Key()}, "", serverAddr.Addr())
		n.pass(time.Second)
		_ = server.Send(time.Now(), [][]byte{[]byte("last words")})
		_ = l.Close()
		n.pass(2 * oneWay)
		if got, err := receive(client); !slices.Equal(got, []string{"last words"}) || !errors.Is(err, transport.ErrClosed) {
			n.Errorf("received %q, %v", got, err)
		}
		if _, err := receive(unaccepted); !errors.Is(err, transport.ErrClosed) {
			n.Errorf("the unaccepted client got %v", err)
		}
	})
}

func TestAPacketOfIllegalSizeIsAFinalError(t *testing.T) {
	for _, size := range []int{0, transport.MaxPacket + 1} {
		simulate(t, func(n *network) {
			client, _ := n.connect(n.listen(serverAddr, ListenConfig{}))
			err := client.Send(time.Now(), [][]byte{make([]byte, size)})
			if _, again := receive(client); err == nil || !strings.Contains(err.Error(), fmt.Sprint(size, " bytes")) || !errors.Is(again, err) {
				n.Errorf("Send: %v; Receive: %v", err, again)
			}
		})
	}
}
