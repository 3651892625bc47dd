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
	"github.com/pion/logging"
	pion "github.com/pion/webrtc/v4"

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
	// pathSilence is how long ICE may hear nothing. A browser checks the path
	// every few seconds without running the page, so a hidden tab stays.
	pathSilence = 12 * time.Second
	// maxRetryWait is the longest that SCTP waits to send again. Its handshake gives
	// up after nine waits, which must outlast the time to open: Pion does not close an
	// association that gave up, and a late reply then blocks its goroutines for ever.
	maxRetryWait = pump.OpenTimeout * 3 / 20
)

var silent = &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled}

// newAPI returns Pion set up for one data channel, after adjust.
func newAPI(adjust func(*pion.SettingEngine)) *pion.API {
	s := pion.SettingEngine{LoggerFactory: silent}
	s.DetachDataChannels()
	s.SetNetworkTypes([]pion.NetworkType{pion.NetworkTypeUDP4, pion.NetworkTypeUDP6})
	s.SetICEMulticastDNSMode(ice.MulticastDNSModeDisabled)
	s.SetIncludeLoopbackCandidate(true)
	s.SetICETimeouts(pathSilence/2, pathSilence/2, 2*time.Second)
	s.SetPrflxAcceptanceMinWait(0)
	s.SetDTLSRetransmissionInterval(100 * time.Millisecond)
	s.SetDTLSInsecureSkipHelloVerify(true) // ICE has proven the address
	s.SetSCTPRTOMax(maxRetryWait)
	s.SetSCTPMinCwnd(window)
	s.SetSCTPMaxReceiveBufferSize(2 * window)
	s.SetSCTPMaxMessageSize(maxMessage)
	adjust(&s)
	return pion.NewAPI(
		pion.WithSettingEngine(s),
		pion.WithMediaEngine(new(pion.MediaEngine)),
		pion.WithInterceptorRegistry(new(interceptor.Registry)),
	)
}

// A peer joins a Pion connection to its Conn, at either end.
type peer struct {
	conn    *pump.Conn
	pc      *pion.PeerConnection
	channel *pion.DataChannel
	opened  chan struct{}
	stream  datachannel.ReadWriteCloser // set by start
}

// newPeer returns a peer that calls reached when ICE finds a path.
func newPeer(c *pump.Conn, api *pion.API, config pion.Configuration, reached func()) (*peer, error) {
	pc, err := api.NewPeerConnection(config)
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
			p.sendText(pong)
		}
	}
}

func (p *peer) buffered() int { return int(p.channel.BufferedAmount()) }

// sendText may lose the message, as the network may.
func (p *peer) sendText(text string) {
	if p.buffered() <= window {
		_, _ = p.stream.WriteDataChannel([]byte(text), true)
	}
}

// drain sends packets, and pings if heartbeat is not 0, until the connection ends.
func (p *peer) drain(heartbeat time.Duration) {
	p.conn.LimitBuffer(window, p.buffered)
	_ = p.conn.Drain(heartbeat, func(packets [][]byte) error {
		if len(packets) == 0 {
			p.sendText(ping)
		}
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
