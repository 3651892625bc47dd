//go:build !js

package webrtc

import (
	"errors"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	pionsctp "github.com/pion/sctp"

	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/transport"
)

// exchange checks that a packet crosses each way.
func (v *visitor) exchange(server transport.Conn) {
	v.Helper()
	v.read()
	conntest.Send(server, []byte("down"))
	v.write("up")
	pass(2 * oneWay)
	got, err := conntest.Receive(server)
	if read := v.read(); !slices.Contains(read, "down") || len(got) != 1 || string(got[0].Data) != "up" {
		v.Fatalf("the client read %.20q, and the server %d packets and %v", read, len(got), err)
	}
}

func (s *site) wantEmptyTable() {
	s.Helper()
	t := s.conns
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.byUfrag)+len(t.byPath)+t.opening.Taken() > 0 {
		s.Errorf("%d connections, %d paths and %d handshakes are left", len(t.byUfrag), len(t.byPath), t.opening.Taken())
	}
}

func TestAChannelOpensWithNothingSentTwice(t *testing.T) {
	simulate(t, func(s *site) {
		start := time.Now()
		v, server := s.connect(home)
		// A check, DTLS twice, SCTP twice, and one way for the first message.
		if took := time.Since(start); took > 9*oneWay+oneWay/2 {
			s.Errorf("it took %v", took)
		}
		v.exchange(server)
	})
}

func TestAChannelOpensDespiteTheLossOfAnyDatagram(t *testing.T) {
	for lose := 1; lose <= 16; lose++ {
		simulate(t, func(s *site) {
			s.lose = lose
			v, server := s.connect(home)
			pass(time.Second)
			v.exchange(server)
		})
	}
}

func TestPacketsAllocateNothing(t *testing.T) {
	simulate(t, func(s *site) {
		const runs = 100
		v, server := s.connect(home)
		pass(time.Second)
		s.offline = true
		for range runs + 1 {
			v.write("up")
			pass(0)
		}
		e, held, received := &endpoint{conns: s.conns}, s.held, 0
		down, into := [][]byte{make([]byte, transport.MaxPacket)}, []transport.Packet{{Data: make([]byte, transport.MaxPacket)}}
		allocs := testing.AllocsPerRun(runs, func() {
			now := time.Now()
			e.Handle(now, &held[0])
			held = held[1:]
			n, _ := server.Receive(now, into)
			received += n
			_ = server.Send(now, down)
			_ = server.Flush()
			e.OnBeat(now)
		})
		if allocs != 0 || received != runs+1 {
			s.Errorf("%v allocations for each of %d packets", allocs, received)
		}
	})
}

func TestAClientThatSendsNoMessageIsPingedButNeverAccepted(t *testing.T) {
	simulate(t, func(s *site) {
		v := s.offer(home)
		v.associate()
		pass(time.Second)
		if got := strings.Join(v.read(), ""); got != "?????" {
			s.Errorf("the client read %q in a second", got)
		}
		for range 10 {
			v.check(home)
			if s.accept(time.Second) != nil {
				s.Fatal("it was accepted")
			}
		}
		s.wantEmptyTable()
	})
}

func TestAHandshakeAbandonedAtAnyStageLeavesNothing(t *testing.T) {
	for _, stage := range []func(*visitor){
		func(*visitor) {}, func(v *visitor) { v.check(home) }, func(v *visitor) { _, _ = v.secure() }, (*visitor).associate,
	} {
		simulate(t, func(s *site) {
			pass(time.Minute) // the loop is waiting with no timer
			stage(s.offer(home))
			pass(10*time.Second + 300*time.Millisecond)
			s.wantEmptyTable()
		})
	}
}

func TestOnlyTheCertificateOfTheOfferIsTaken(t *testing.T) {
	simulate(t, func(s *site) {
		v := s.offer(home)
		v.certificate = s.offer(elsewhere).certificate
		if _, err := v.secure(); err == nil {
			s.Error("the handshake succeeded")
		}
	})
}

func TestOneAddressCannotTakeEveryHandshake(t *testing.T) {
	simulate(t, func(s *site) {
		s.connect(home) // it no longer counts
		answered := func(from netip.AddrPort, tries int) (n int) {
			for range tries {
				if s.post(from, sampleOffer).Code == http.StatusOK {
					n++
				}
			}
			return n
		}
		if one, rest := answered(home, 20), answered(netip.MustParseAddrPort("127.0.0.1:1"), 300); one != 16 || rest != 240 {
			s.Errorf("%d and %d offers were answered, want 16 and 240", one, rest)
		}
	})
}

func TestStrangersAreSentNothing(t *testing.T) {
	simulate(t, func(s *site) {
		v, server := s.connect(home)
		for _, forger := range []visitor{{site: s, ufrag: v.ufrag, password: "guess"}, {site: s, ufrag: "guess", password: v.password}} {
			forger.check(elsewhere)
		}
		for _, datagram := range s.sentTo(home) {
			s.sendFrom(elsewhere, datagram)
			s.sendFrom(home, datagram)
		}
		pass(time.Second)
		if sent := s.sentTo(elsewhere); len(sent) > 0 {
			s.Errorf("a stranger was sent %x", sent)
		}
		v.exchange(server)
	})
}

func TestAConnectionFollowsItsClient(t *testing.T) {
	simulate(t, func(s *site) {
		v, server := s.connect(home)
		for port := range uint16(3 * maxPaths) {
			to := netip.AddrPortFrom(elsewhere.Addr(), 1+port)
			v.moveTo(to)
			v.check(to)
			pass(4 * oneWay)
			v.exchange(server)
		}
		if n := len(s.conns.byPath); n != maxPaths {
			s.Errorf("%d paths are remembered", n)
		}
	})
}

func TestAConnectionFollowsDataToAPathThatWasCheckedBefore(t *testing.T) {
	simulate(t, func(s *site) {
		v, server := s.connect(home)
		v.check(elsewhere)
		pass(time.Second)
		v.moveTo(elsewhere)
		v.write("moved")
		pass(4 * oneWay)
		_, _ = conntest.Receive(server)
		v.exchange(server)
	})
}

func TestAClientCannotAimItsPacketsAtAnotherAddress(t *testing.T) {
	simulate(t, func(s *site) {
		v, server := s.connect(home)
		size := v.check(elsewhere)
		for range 50 {
			conntest.Send(server, make([]byte, 1000))
			pass(oneWay)
		}
		if n := len(slices.Concat(s.sentTo(elsewhere)...)); n > 2*size {
			s.Errorf("a check of %d bytes drew %d", size, n)
		}
		v.exchange(server)
	})
}

func TestAPathIsTakenOnlyFromAClientThatHasGone(t *testing.T) {
	simulate(t, func(s *site) {
		v, server := s.connect(home)
		s.offer(elsewhere).check(home)
		pass(time.Second)
		v.exchange(server)
		v.moveTo(netip.AddrPort{})
		pass(6 * time.Second)
		next, server := s.connect(home)
		next.exchange(server)
	})
}

func TestChecksAloneKeepAConnectionAndSilenceEndsIt(t *testing.T) {
	simulate(t, func(s *site) {
		v, server := s.connect(home)
		v.pipe.Close()
		for range 10 {
			v.check(home)
			pass(11 * time.Second)
		}
		if _, err := conntest.Receive(server); err != nil {
			s.Fatal(err)
		}
		pass(1500 * time.Millisecond)
		if _, err := conntest.Receive(server); !errors.Is(err, os.ErrDeadlineExceeded) {
			s.Errorf("got %v", err)
		}
		s.wantEmptyTable()
	})
}

func TestAClientThatBreaksTheRulesIsToldAndDropped(t *testing.T) {
	for want, act := range map[string]func(v *visitor){
		"oversized message":       func(v *visitor) { v.write(strings.Repeat("x", transport.MaxPacket+1)) },
		"unexpected data channel": func(v *visitor) { _, _ = v.stream.WriteSCTP([]byte{3}, pionsctp.PayloadTypeWebRTCDCEP) },
	} {
		simulate(t, func(s *site) {
			v, server := s.connect(home)
			v.read()
			act(v)
			pass(3 * oneWay)
			if _, err := conntest.Receive(server); err == nil || !strings.Contains(err.Error(), want) {
				s.Errorf("got %v, want %s", err, want)
			}
			if _, err := v.stream.Write([]byte("x")); err == nil {
				s.Errorf("%s: the client's channel is still open", want)
			}
			s.wantEmptyTable()
		})
	}
}

func TestNoAlertCanOvertakeTheLastPackets(t *testing.T) {
	const alert = 21 // the first byte of such a record
	simulate(t, func(s *site) {
		v, server := s.connect(home)
		s.must(server.Send(time.Now(), [][]byte{[]byte("goodbye")}))
		s.must(server.Close())
		pass(2 * oneWay)
		for _, datagram := range s.sentTo(home) {
			if datagram[0] == alert {
				s.Fatal("an alert was sent")
			}
		}
		if _, err := v.stream.Write([]byte("x")); err == nil {
			s.Error("the client's channel is still open")
		}
	})
}

func TestClosingTheListenerEndsHandshakesAndRefusesOffers(t *testing.T) {
	simulate(t, func(s *site) {
		s.offer(home).check(home)
		pass(2 * oneWay)
		s.Close()
		if code := s.post(home, sampleOffer).Code; code != http.StatusServiceUnavailable {
			s.Errorf("an offer got %d", code)
		}
		s.wantEmptyTable()
	})
}
