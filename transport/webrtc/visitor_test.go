//go:build !js

package webrtc

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	piondtls "github.com/pion/dtls/v3"
	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	pionsctp "github.com/pion/sctp"
	"github.com/pion/sdp/v3"
	"github.com/pion/stun/v4"

	"github.com/entrain/entrain/internal/net/dtls"
	"github.com/entrain/entrain/internal/net/mempipe"
	"github.com/entrain/entrain/internal/net/udpsock"
	"github.com/entrain/entrain/transport"
)

const oneWay = 20 * time.Millisecond

var (
	home      = netip.MustParseAddrPort("198.51.100.1:4000")
	elsewhere = netip.MustParseAddrPort("[2001:db8::2]:5000")
)

// A site is a listener on the virtual clock, and the socket that it has.
type site struct {
	*testing.T
	*Listener
	ready chan struct{}

	mu       sync.Mutex
	arrived  []udpsock.Datagram
	visitors map[netip.AddrPort]*visitor
	sent     map[netip.AddrPort][][]byte
	count    int
	lose     int // the number of a datagram, from 1, in either direction
	// While offline is set, what is sent to the listener is kept in held, and what it sends is dropped.
	offline bool
	held    []udpsock.Datagram
}

// simulate runs f, and checks that no goroutine outlives the listener.
func simulate(t *testing.T, f func(s *site)) {
	synctest.Test(t, func(t *testing.T) {
		s := &site{T: t, ready: make(chan struct{}, 1), visitors: map[netip.AddrPort]*visitor{}, sent: map[netip.AddrPort][][]byte{}}
		var err error
		s.Listener, err = ListenConfig{}.listen(socket{s})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { pass(time.Second) })
		defer s.Close()
		f(s)
	})
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// carry calls deliver later, with mu held. The caller holds it too.
func (s *site) carry(deliver func()) {
	s.count++ // the extra nanoseconds keep datagrams of one instant in order
	if s.count != s.lose {
		time.AfterFunc(oneWay+time.Duration(s.count), func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			deliver()
		})
	}
}

func (s *site) sendFrom(from netip.AddrPort, datagram []byte) {
	d := udpsock.Datagram{Data: bytes.Clone(datagram), Path: udpsock.Path{Remote: from}, At: time.Now().Add(oneWay)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.offline {
		s.held = append(s.held, d)
		return
	}
	s.carry(func() {
		s.arrived = append(s.arrived, d)
		time.AfterFunc(time.Microsecond, socket{s}.Wake) // so that a burst is read as one batch
	})
}

// sentTo returns the datagrams for an address since this was last asked.
func (s *site) sentTo(a netip.AddrPort) [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer delete(s.sent, a)
	return s.sent[a]
}

// accept returns nil if no connection comes in time.
func (s *site) accept(within time.Duration) transport.Conn {
	ctx, cancel := context.WithTimeout(s.Context(), within)
	defer cancel()
	c, _ := s.Accept(ctx)
	return c
}

// A socket is a site as a udpsock.Socket.
type socket struct{ *site }

func (s socket) Read() (batch []udpsock.Datagram, more bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	batch, s.arrived = s.arrived, nil
	return batch, false
}

func (s socket) Write(batch []udpsock.Datagram) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.offline {
		return len(batch)
	}
	for _, d := range batch {
		if len(d.Data) > 1200 {
			s.Errorf("a datagram has %d bytes", len(d.Data))
		}
		data, to := bytes.Clone(d.Data), d.Path.Remote
		s.sent[to] = append(s.sent[to], data)
		s.carry(func() {
			if v := s.visitors[to]; v != nil && !stun.IsMessage(data) {
				v.pipe.Deliver(data)
			}
		})
	}
	return len(batch)
}

func (s socket) Wait(deadline time.Time) {
	var timeout <-chan time.Time
	if !deadline.IsZero() {
		timeout = time.After(time.Until(deadline))
	}
	select {
	case <-s.ready:
	case <-timeout:
	}
}

func (s socket) Wake() {
	select {
	case s.ready <- struct{}{}:
	default:
	}
}

func (socket) Addr() netip.AddrPort { return netip.MustParseAddrPort("192.0.2.1:7000") }
func (socket) Capacity() int        { return 1 }
func (socket) Close() error         { return nil }

// A visitor is a client made of Pion's STUN, DTLS and SCTP, which a test works one at a time.
type visitor struct {
	*site
	certificate     tls.Certificate
	ufrag, password string
	pipe            *mempipe.Conn
	from            netip.AddrPort // guarded by site.mu
	association     *pionsctp.Association
	stream          *pionsctp.Stream
}

// post returns the HTTP reply to an offer.
func (s *site) post(from netip.AddrPort, offer string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodPost, "/", strings.NewReader("entrain=1&sdp="+url.QueryEscape(offer)))
	r.RemoteAddr = from.String()
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

// offer returns a visitor that has the server's answer.
func (s *site) offer(from netip.AddrPort) *visitor {
	certificate, err := selfsign.GenerateSelfSigned()
	s.must(err)
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(certificate.Certificate[0])), " ", ":")
	form, err := url.ParseQuery(s.post(from, strings.Replace(sampleOffer, sampleFingerprint, fingerprint, 1)).Body.String())
	s.must(err)
	var answer sdp.SessionDescription
	s.must(answer.UnmarshalString(form.Get("sdp")))
	v := &visitor{site: s, certificate: certificate}
	v.ufrag, _ = answer.MediaDescriptions[0].Attribute("ice-ufrag")
	v.password, _ = answer.MediaDescriptions[0].Attribute("ice-pwd")
	v.pipe = mempipe.New(func(datagram []byte) {
		s.mu.Lock()
		from := v.from
		s.mu.Unlock()
		s.sendFrom(from, datagram)
	})
	s.Cleanup(func() { v.pipe.Close() })
	v.moveTo(from)
	return v
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (v *visitor) moveTo(a netip.AddrPort) {
	v.mu.Lock()
	defer v.mu.Unlock()
	delete(v.visitors, v.from)
	v.visitors[a], v.from = v, a
}

// check sends a check that nominates its path, and returns its size.
func (v *visitor) check(from netip.AddrPort) int {
	m := stun.MustBuild(stun.TransactionID, stun.BindingRequest, stun.NewUsername(v.ufrag+":abcd"),
		stun.RawAttribute{Type: stun.AttrUseCandidate}, stun.NewShortTermIntegrity(v.password), stun.Fingerprint)
	v.sendFrom(from, m.Raw)
	return len(m.Raw)
}

// secure runs the DTLS handshake.
func (v *visitor) secure() (*piondtls.Conn, error) {
	v.check(v.from)
	v.check(v.from) // one may be lost
	conn, err := piondtls.ServerWithOptions(v.pipe, v.pipe.RemoteAddr(), piondtls.WithCertificates(v.certificate),
		piondtls.WithClientAuth(piondtls.RequireAnyClientCert), piondtls.WithInsecureSkipVerifyHello(true),
		piondtls.WithSRTPProtectionProfiles(piondtls.SRTP_AEAD_AES_128_GCM), piondtls.WithLoggerFactory(dtls.Silent))
	v.must(err)
	v.Cleanup(func() { conn.Close() })
	ctx, cancel := context.WithTimeout(v.Context(), 5*time.Second)
	defer cancel()
	return conn, conn.HandshakeContext(ctx)
}

// associate runs both handshakes.
func (v *visitor) associate() {
	conn, err := v.secure()
	v.must(err)
	v.association, err = pionsctp.ClientWithOptions(pionsctp.WithNetConn(conn), pionsctp.WithLoggerFactory(dtls.Silent))
	v.must(err)
	v.stream, err = v.association.OpenStream(0, pionsctp.PayloadTypeWebRTCBinary)
	v.must(err)
	v.stream.SetReliabilityParams(true, pionsctp.ReliabilityTypeRexmit, 0)
}

func (v *visitor) write(text string) {
	_, err := v.stream.WriteSCTP([]byte(text), pionsctp.PayloadTypeWebRTCBinary)
	v.must(err)
}

// read returns the messages that are waiting.
func (v *visitor) read() (messages []string) {
	v.must(v.stream.SetReadDeadline(time.Now().Add(time.Nanosecond)))
	for buf := make([]byte, 2000); ; {
		n, err := v.stream.Read(buf)
		if err != nil {
			return messages
		}
		messages = append(messages, string(buf[:n]))
	}
}

func (s *site) connect(from netip.AddrPort) (*visitor, transport.Conn) {
	s.Helper()
	v := s.offer(from)
	v.associate()
	for range 2 { // one may be lost
		_, err := v.stream.WriteSCTP([]byte(pong), pionsctp.PayloadTypeWebRTCString)
		s.must(err)
		synctest.Wait()
	}
	server := s.accept(time.Second)
	if server == nil {
		s.Fatal("no connection within 1 s")
	}
	return v, server
}
