package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/dtls/v3/pkg/crypto/selfsign"
	"github.com/pion/sdp/v3"
	"github.com/pion/stun/v4"

	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

// checkInterval is Pion's. Browsers check less often.
const checkInterval = 2 * time.Second

// The SCTP chunks that a light channel reads or writes.
const (
	sctpData, sctpInit, sctpInitAck, sctpSack, sctpCookieEcho = 0, 1, 2, 3, 10

	wholeUnordered = 7
	binaryMessage  = 53
	textMessage    = 51
)

// A lightDialer makes WebRTC clients for a load with too many for Pion's whole stack to leave
// the server a core. They send what Pion does: a datagram for each packet, one more with a SACK
// for every second that arrives, and consent checks. They use Pion's STUN and DTLS and none of
// the server's code, and need a link that loses nothing.
type lightDialer struct{ url web.URL }

// A lightChannel is the data channel of such a client.
type lightChannel struct {
	*pump.Conn

	mu       sync.Mutex
	dtls     *dtls.Conn
	tag, tsn uint32 // the server's tag, and the next TSN to send
	open     bool
}

func (d lightDialer) Dial(hello []byte) transport.Conn {
	c := &lightChannel{Conn: pump.New(transport.Info{Name: "webrtc", MaxPacket: 1120})}
	c.OnFlush(func(packets [][]byte) func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, p := range packets {
			c.writeData(binaryMessage, p)
		}
		return nil
	})
	hello = slices.Clone(hello)
	go func() { die(c.run(d.url, hello)) }()
	return c
}

// run lasts as long as the process, unless the server ends the connection.
func (c *lightChannel) run(u web.URL, hello []byte) (err error) {
	c.dtls, err = secureChannel(u, hello)
	if err != nil {
		return err
	}
	const ownTag, window, oneStream, canSkip = 1, 1 << 20, 1<<16 | 1, 0xc000<<16 | 4
	c.write(sctpInit, 0, nil, ownTag, window, oneStream, c.tsn, canSkip)
	for buf, received := make([]byte, 1500), 0; ; {
		n, err := c.dtls.Read(buf)
		if err != nil {
			c.Fail(err)
			return nil
		}
		c.mu.Lock()
		for chunks := buf[12:n]; len(chunks) > 0; {
			length := int(binary.BigEndian.Uint16(chunks[2:]))
			switch value := chunks[4:length]; chunks[0] {
			case sctpInitAck: // the server's first parameter is its cookie
				c.tag = binary.BigEndian.Uint32(value)
				c.write(sctpCookieEcho, 0, value[20:16+binary.BigEndian.Uint16(value[18:])])
			case sctpData:
				c.open = true
				if binary.BigEndian.Uint32(value[8:]) == textMessage {
					c.writeData(textMessage, []byte("!"))
				} else {
					c.Deliver(value[12:])
				}
				received++
				if received%2 == 0 {
					c.write(sctpSack, 0, nil, binary.BigEndian.Uint32(value), window, 0)
				}
			}
			chunks = chunks[(length+3)&^3:]
		}
		c.mu.Unlock()
	}
}

func (c *lightChannel) writeData(protocol uint32, message []byte) {
	if c.open {
		c.write(sctpData, wholeUnordered, message, c.tsn, 0, protocol)
		c.tsn++
	}
}

// write sends a packet of one chunk, whose value is words and then tail.
func (c *lightChannel) write(kind, flags byte, tail []byte, words ...uint32) {
	length := 4 + 4*len(words) + len(tail)
	packet := make([]byte, 12+(length+3)&^3)
	for i, w := range append([]uint32{5000<<16 | 5000, c.tag, 0, uint32(kind)<<24 | uint32(flags)<<16 | uint32(length)}, words...) {
		binary.BigEndian.PutUint32(packet[4*i:], w)
	}
	copy(packet[16+4*len(words):], tail)
	binary.LittleEndian.PutUint32(packet[8:], crc32.Checksum(packet, crc32.MakeTable(crc32.Castagnoli)))
	_, _ = c.dtls.Write(packet) // Read reports a failure
}

// secureChannel posts an offer, starts checking the answer's first candidate, and runs the DTLS handshake.
func secureChannel(u web.URL, hello []byte) (*dtls.Conn, error) {
	certificate, err := selfsign.GenerateSelfSigned()
	if err != nil {
		return nil, err
	}
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(certificate.Certificate[0])), " ", ":")
	offer := "v=0\no=- 1 1 IN IP4 0.0.0.0\ns=-\nt=0 0\nm=application 9 UDP/DTLS/SCTP webrtc-datachannel\na=mid:0\n" +
		"a=ice-ufrag:load\na=ice-pwd:nobodychecksthisclient\na=setup:actpass\na=fingerprint:sha-256 " + fingerprint + "\n"
	form, err := web.Client{}.Post(context.Background(), u, url.Values{"hello": {string(hello)}, "sdp": {offer}})
	var answer sdp.SessionDescription
	if err := errors.Join(err, answer.UnmarshalString(form.Get("sdp"))); err != nil {
		return nil, err
	}
	attribute := func(key string) string {
		value, _ := answer.MediaDescriptions[0].Attribute(key)
		return value
	}
	candidate := strings.Fields(attribute("candidate"))
	socket, err := net.Dial("udp", net.JoinHostPort(candidate[4], candidate[5]))
	if err != nil {
		return nil, err
	}
	go func() {
		for ; ; time.Sleep(checkInterval) {
			_, _ = stun.MustBuild(stun.TransactionID, stun.BindingRequest, stun.NewUsername(attribute("ice-ufrag")+":load"),
				stun.RawAttribute{Type: stun.AttrUseCandidate}, stun.NewShortTermIntegrity(attribute("ice-pwd")), stun.Fingerprint).WriteTo(socket)
		}
	}()
	conn, err := dtls.ServerWithOptions(withoutSTUN{socket}, socket.RemoteAddr(), dtls.WithCertificates(certificate),
		dtls.WithInsecureSkipVerifyHello(true), dtls.WithSRTPProtectionProfiles(dtls.SRTP_AEAD_AES_128_GCM))
	if err != nil {
		return nil, err
	}
	return conn, conn.Handshake()
}

// withoutSTUN is a connected socket as a net.PacketConn that skips the responses to checks.
type withoutSTUN struct{ net.Conn }

func (s withoutSTUN) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		if n, err := s.Read(b); err != nil || !stun.IsMessage(b[:n]) {
			return n, s.RemoteAddr(), err
		}
	}
}

func (s withoutSTUN) WriteTo(b []byte, _ net.Addr) (int, error) { return s.Write(b) }
