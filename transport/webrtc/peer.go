//go:build !js

package webrtc

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/pion/datachannel"
	"github.com/pion/ice/v4"
	"github.com/pion/interceptor"
	pion "github.com/pion/webrtc/v4"

	"github.com/entrain/entrain/internal/net/dtls"
	"github.com/entrain/entrain/internal/net/pump"
	"github.com/entrain/entrain/transport"
)

const (
	// window is the most unacknowledged bytes. The engine adapts its own rate,
	// and SCTP's congestion control would only make fresh packets wait behind
	// lost ones, so its window is never allowed below this.
	window = 256 << 10
	// maxMessage is the size of the largest message that can be read.
	maxMessage = 2048
	// maxRetryWait is the longest that SCTP waits to send again. Its handshake gives
	// up after nine waits, which must outlast the time to open: Pion does not close an
	// association that gave up, and a late reply then blocks its goroutines for ever.
	maxRetryWait = pump.OpenTimeout * 3 / 20
)

// newAPI returns Pion set up for one data channel.
func newAPI() *pion.API {
	s := pion.SettingEngine{LoggerFactory: dtls.Silent}
	s.DetachDataChannels()
	s.SetNetworkTypes([]pion.NetworkType{pion.NetworkTypeUDP4, pion.NetworkTypeUDP6})
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetIncludeLoopbackCandidate(true)
	s.SetICETimeouts(pathSilence/2, pathSilence/2, 2*time.Second)
	s.SetICEMaxBindingRequests(uint16(pump.OpenTimeout / (200 * time.Millisecond)))
	s.SetPrflxAcceptanceMinWait(0)
	s.SetDTLSRetransmissionInterval(dtls.RetryInterval)
	s.SetDTLSInsecureSkipHelloVerify(true) // ICE has proven the address
	s.SetSCTPRTOMax(maxRetryWait)
	s.SetSCTPMinCwnd(window)
	s.SetSCTPMaxReceiveBufferSize(2 * window)
	s.SetSCTPMaxMessageSize(maxMessage)
	return pion.NewAPI(
		pion.WithSettingEngine(s),
		pion.WithMediaEngine(new(pion.MediaEngine)),
		pion.WithInterceptorRegistry(new(interceptor.Registry)),
	)
}

// A peer joins a native client's Pion connection to its Conn.
type peer struct {
	conn    *pump.Conn
	pc      *pion.PeerConnection
	channel *pion.DataChannel
	opened  chan struct{}
	stream  datachannel.ReadWriteCloser // set by start
}

// newPeer returns a peer that calls reached when ICE finds a path.
func newPeer(c *pump.Conn, reached func()) (*peer, error) {
	pc, err := newAPI().NewPeerConnection(pion.Configuration{})
	if err != nil {
		return nil, fmt.Errorf("webrtc: %w", err)
	}
	p := &peer{conn: c, pc: pc, opened: make(chan struct{})}
	p.channel, err = pc.CreateDataChannel("", &pion.DataChannelInit{
		Negotiated: new(true), ID: new(uint16(0)), Ordered: new(false), MaxRetransmits: new(uint16(0)),
	})
	if err != nil {
		err = fmt.Errorf("webrtc: %w", err)
		p.close(err)
		return nil, err
	}
	p.channel.OnOpen(func() { close(p.opened) })
	pc.OnDataChannel(func(*pion.DataChannel) { c.Fail(errors.New("webrtc: unexpected data channel")) })
	pc.OnConnectionStateChange(func(state pion.PeerConnectionState) {
		if state == pion.PeerConnectionStateFailed {
			c.Fail(errNoPath)
		} else if state == pion.PeerConnectionStateClosed && !p.isOpen() {
			c.Fail(transport.ErrClosed) // once open, the reader says so after the last packet
		}
	})
	pc.OnICEConnectionStateChange(func(state pion.ICEConnectionState) {
		if state == pion.ICEConnectionStateConnected {
			reached()
		}
	})
	return p, nil
}

func (p *peer) isOpen() bool {
	select {
	case <-p.opened:
		return true
	default:
		return false
	}
}

// start waits for the channel to open, and then reads it in the background. It
// calls received for each message, and sends pong if that returns true.
func (p *peer) start(received func(text bool) bool) (err error) {
	select {
	case <-p.opened:
	case <-p.conn.Context().Done():
		return transport.ErrClosed
	}
	p.stream, err = p.channel.Detach()
	if err != nil {
		return fmt.Errorf("webrtc: %w", err)
	}
	go func() { p.conn.Fail(p.read(received)) }()
	return nil
}

func (p *peer) read(received func(text bool) bool) error {
	buf := make([]byte, maxMessage)
	for {
		n, text, err := p.stream.ReadDataChannel(buf)
		if errors.Is(err, io.ErrShortBuffer) {
			return errors.New("webrtc: oversized message")
		} else if err != nil {
			return transport.ErrClosed // a path that fails has already said so
		}
		if !text {
			p.conn.Deliver(buf[:n])
		}
		if received(text) {
			p.sendPong()
		}
	}
}

func (p *peer) buffered() int { return int(p.channel.BufferedAmount()) }

// sendPong may lose the message, as the network may.
func (p *peer) sendPong() {
	if p.buffered() <= window {
		_, _ = p.stream.WriteDataChannel([]byte(pong), true)
	}
}

// drain sends packets until the connection ends.
func (p *peer) drain() {
	p.conn.LimitBuffer(window, p.buffered)
	_ = p.conn.Drain(0, func(packets [][]byte) error {
		for _, packet := range packets {
			_, _ = p.stream.WriteDataChannel(packet, false) // the reader reports a closed stream
		}
		return nil
	})
	awaitSent(p.conn, p.buffered)
}

// close ends the Conn with err first, or Pion's report of closing might be taken for the cause.
func (p *peer) close(err error) {
	p.conn.Fail(err)
	_ = p.pc.Close()
}
